"""Running the product from tests."""

import io
import json
import logging
import os
import subprocess
import tempfile
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from unittest.mock import patch

import pytest

from faultbook.cli.main import main
from rag_assets.pipeline import stages
from rag_assets.pipeline.parsed.blocks import ReadOptions
from rag_query import Library
from rag_store.files.checksums import file_sha256
from rag_store.records import Cell, Chunk, Fact, Figure, Table
from rag_store.workspace import Workspace
from rag_store.workspace.seals import SEAL_FILE
from rag_store.workspace.versions import VersionFiles
from support.processes import program

PROJECT = Path(__file__).parents[2]
PROGRAM = program("faultbook")
SMALL_LLM = os.environ.get("FAULTBOOK_TEST_LLM", "HuggingFaceTB/SmolLM2-360M-Instruct")


def variables_for(**settings):
    return {f"FAULTBOOK_{name.upper()}": str(value) for name, value in settings.items()}


def invoke(*arguments, home, typed="", **settings):
    """Run the command's entry point in this process, and return what `faultbook` below would."""
    command, stdout, stderr = ["faultbook", *map(str, arguments)], io.StringIO(), io.StringIO()
    with (
        patch.dict(os.environ, variables_for(home=home, **settings)),
        patch.multiple("sys", argv=command, stdin=io.StringIO(typed)),
        patch.multiple(logging.getLogger("faultbook"), handlers=[], propagate=True),
        redirect_stdout(stdout),
        redirect_stderr(stderr),
        pytest.raises(SystemExit) as ended,
    ):
        main()
    return subprocess.CompletedProcess(command, ended.value.code, stdout.getvalue(), stderr.getvalue())


def faultbook(*arguments, home, **settings):
    """Run the installed command in a process of its own."""
    environment = os.environ | variables_for(home=home, **settings)
    return subprocess.run([PROGRAM, *map(str, arguments)], env=environment, capture_output=True, text=True, timeout=600)


def json_lines(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def changes(report):
    return {result.file: result.change for result in report.files}


def stored_files(home):
    """Return when each file of each version was last written."""
    return {path: path.stat().st_mtime_ns for path in home.glob("versions/**/*.*") if path.name != SEAL_FILE}


def contents(home):
    """All that is live, without what tells one run from another."""
    with Library(home) as library:
        return (
            [document.model_dump(exclude={"run_id", "stamp"}) for document in library.documents()],
            library.chunks(),
            library.tables(),
        )


@dataclass
class Reading:
    files: VersionFiles
    checks: dict

    def __post_init__(self):
        self.chunks, self.tables = self.files.read(Chunk), self.files.read(Table)
        self.cells, self.figures = self.files.read(Cell), self.files.read(Figure)
        self.facts = self.files.read(Fact)
        self.profile = self.files.read_profile()
        self.prose = "\n".join(chunk.text for chunk in self.chunks if chunk.section_type not in ("Table", "Figure"))

    def rows(self, number=0):
        table = self.tables[number]
        cells = [cell for cell in self.cells if cell.table_id == table.table_id]
        return [[cell.text for cell in cells if cell.row == row] for row in range(table.row_count)]

    def cell(self, text):
        [found] = [cell for cell in self.cells if cell.text == text]
        return found


def read(path, skip_pages=(), **settings):
    """The real stages up to chunks, without Dagster or an index."""
    files = VersionFiles(Workspace.open(tempfile.mkdtemp(prefix=".home", dir=path.parent), **settings), "v1")
    done = [
        stages.store_source(files, path, file_sha256(path)),
        stages.parse(files, ReadOptions(files.workspace.settings, skip_pages), strict=False),
        stages.extract_tables(files),
        stages.extract_figures(files, lambda: None),
        stages.cut_chunks(files),
        stages.find_facts(files),
    ]
    return Reading(files, {check.name: check for stage in done for check in stage.checks})
