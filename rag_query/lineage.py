"""Traces a document, or one of its chunks, tables or cells, back to its source."""

import json
from datetime import datetime
from pathlib import Path
from typing import Any

from rag_query.filters import one_document
from rag_store.catalog.reader import Catalog
from rag_store.errors import UsageError
from rag_store.records import Check, Document, Event, Record, StageRun
from rag_store.workspace.versions import VersionFiles

STAGES = ("source_file", "parsed_document", "tables", "figures", "chunks", "case_facts", "indexed_chunks")


class Stage(Record):
    """One processing stage of a document version: what it ran with, what it counted, and its checks."""

    stage: str
    code_version: str
    settings: dict[str, Any]
    tools: dict[str, str]
    counts: dict[str, int]
    started: datetime
    seconds: float
    checks: list[Check]
    run_id: str


class Part(Record):
    """The chunk, table or cell that was asked about, and its place in the original."""

    pages: list[int]
    locator: str
    box: list[float] | None = None
    text: str


class Attempt(Record):
    """The last run on a file, which failed or was blocked: the stages that it got through, and the one that stopped it."""

    version: str | None
    run_id: str | None
    stages: list[Stage]
    stopped_at: str


class Lineage(Document):
    """A document with its history and processing stages.

    `source` is the file that was read, and `original` is the workspace's copy of the version that answers questions.
    `stages` made that version, and a failed `attempt` has its own.
    """

    source: str
    original: str | None
    history: list[Event]
    stages: list[Stage]
    part: Part | None = None
    attempt: Attempt | None = None


def lineage_of(name: str, catalog: Catalog, cell: tuple[int, int] | None = None) -> Lineage:
    """Return the lineage of the document, chunk_id or table_id in `name`. `cell` is a row and column of that table."""
    doc_id, part = _find_part(name, catalog, cell) or (name, None)
    document = one_document(doc_id, catalog.documents)
    root = next(root for root in catalog.roots if root.name == document.root)
    # After a failed update, the checks belong to the failed attempt, not to the version that still answers.
    checks = document.checks if document.status == "indexed" else []
    return Lineage(
        **dict(document),
        source=str(Path(root.path, document.file)),
        original=str(VersionFiles(catalog.workspace, document.version).original) if document.version else None,
        history=catalog.history(document.doc_id),
        stages=[_stage(run, checks) for run in catalog.stages(document.version)],
        part=part,
        attempt=_attempt(document, catalog) if document.status in ("failed", "blocked") else None,
    )


def _attempt(document: Document, catalog: Catalog) -> Attempt:
    files = VersionFiles(catalog.workspace, document.attempted or "")
    runs = files.read(StageRun) if document.attempted and files.has(StageRun) else []
    stages = [_stage(run, document.checks) for run in runs]
    blocked = [stage.stage for stage in stages if any(check.blocking and not check.passed for check in stage.checks)]
    not_reached = [name for name in STAGES if name not in {stage.stage for stage in stages}]
    stopped_at = [*blocked, *not_reached, STAGES[-1]][0]
    return Attempt(version=document.attempted, run_id=document.run_id, stages=stages, stopped_at=stopped_at)


def _stage(run: StageRun, checks: list[Check]) -> Stage:
    parsed = {
        "settings": json.loads(run.settings),
        "tools": json.loads(run.tools or "{}"),
        "counts": json.loads(run.counts),
    }
    return Stage(**dict(run) | parsed, checks=[check for check in checks if check.name in run.check_names])


def _find_part(name: str, catalog: Catalog, cell: tuple[int, int] | None) -> tuple[str, Part] | None:
    """Return the doc_id and the part for a table_id (or its cell) or a chunk_id, or None if `name` is neither."""
    for table in catalog.tables_by_id([name]):
        if cell is None:
            return table.doc_id, Part(pages=table.pages, locator=table.locator, text=table.summary)
        for candidate in table.cells:
            if (
                candidate.row <= cell[0] < candidate.row + candidate.row_span
                and candidate.col <= cell[1] < candidate.col + candidate.col_span
            ):
                pages = [candidate.page] if candidate.page else []
                return table.doc_id, Part(
                    pages=pages, locator=table.label or table.locator, box=candidate.box, text=candidate.text
                )
    if cell:
        raise UsageError(f"There is no table {name!r} with a cell at row {cell[0]}, column {cell[1]}.")
    for chunk in catalog.passages([name]):
        return chunk.doc_id, Part(pages=chunk.pages, locator=chunk.locator, text=chunk.text)
    return None
