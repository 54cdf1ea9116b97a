"""Where a document, or one chunk or cell of it, came from."""

import json
from datetime import datetime
from pathlib import Path
from typing import Any

from rag_query.filters import one_document
from rag_store.catalog.reader import Catalog
from rag_store.errors import UsageError
from rag_store.records import Check, Document, Event, Record, StageRun
from rag_store.workspace.versions import VersionFiles


class Stage(Record):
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


class Lineage(Document):
    """`source` is the file that was read, and `original` the workspace's copy of the version that answers."""

    source: str
    original: str | None
    history: list[Event]
    stages: list[Stage]
    part: Part | None = None


def lineage_of(name: str, catalog: Catalog, cell: tuple[int, int] | None = None) -> Lineage:
    """`name` is a document's, a chunk_id or a table_id; `cell` is a row and column of that table."""
    doc_id, part = _part(name, catalog, cell) or (name, None)
    document = one_document(doc_id, catalog.documents)
    root = next(root for root in catalog.roots if root.name == document.root)
    # After a failed update, the checks are of the attempt and not of the version that still answers.
    checks = document.checks if document.status == "indexed" else []
    return Lineage(
        **dict(document),
        source=str(Path(root.path, document.file)),
        original=str(VersionFiles(catalog.workspace, document.version).original) if document.version else None,
        history=catalog.history(document.doc_id),
        stages=[_stage(run, checks) for run in catalog.stages(document.version)],
        part=part,
    )


def _stage(run: StageRun, checks: list[Check]) -> Stage:
    parsed = {
        "settings": json.loads(run.settings),
        "tools": json.loads(run.tools or "{}"),
        "counts": json.loads(run.counts),
    }
    return Stage(**dict(run) | parsed, checks=[check for check in checks if check.name in run.check_names])


def _part(name: str, catalog: Catalog, cell: tuple[int, int] | None) -> tuple[str, Part] | None:
    for table in catalog.tables_by_id([name]):
        if cell is None:
            return table.doc_id, Part(pages=table.pages, locator=table.locator, text=table.summary)
        for one in table.cells:
            if one.row <= cell[0] < one.row + one.row_span and one.col <= cell[1] < one.col + one.col_span:
                pages = [one.page] if one.page else []
                return table.doc_id, Part(pages=pages, locator=table.label or table.locator, box=one.box, text=one.text)
    if cell:
        raise UsageError(f"There is no table {name!r} with a cell at row {cell[0]}, column {cell[1]}.")
    for chunk in catalog.passages([name]):
        return chunk.doc_id, Part(pages=chunk.pages, locator=chunk.locator, text=chunk.text)
    return None
