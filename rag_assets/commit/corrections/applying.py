"""Laying corrections over their versions' records, and flagging those whose ground has moved."""

from collections import defaultdict
from collections.abc import Sequence
from typing import get_args

from rag_assets.commit.corrections.facts import corrected_facts
from rag_store.catalog.writer import Corrected
from rag_store.records import Cell, Chunk, Correction, Document, Fact, FactKind, Record, Table
from rag_store.workspace import Workspace
from rag_store.workspace.versions import VersionFiles

NO_DOCUMENT = "its document is not in the library"
SOURCE_CHANGED = "the file has changed since"
CELL_CHANGED = "the table no longer has the cell that it put right"


def applied(corrections: list[Correction], documents: list[Document], workspace: Workspace) -> Corrected:
    versions = {document.doc_id: document.version for document in documents if document.version}
    by_version: dict[str, list[Correction]] = defaultdict(list)
    judged = []
    for correction in corrections:
        if correction.doc_id in versions:
            by_version[versions[correction.doc_id]].append(correction)
        else:
            judged.append(correction.model_copy(update={"in_use": False, "review": NO_DOCUMENT}))
    parts: dict[type[Record], dict[str, Sequence[Record]]] = defaultdict(dict)
    for version, own in by_version.items():
        files = VersionFiles(workspace, version)
        if of_facts := [one for one in own if one.field in get_args(FactKind)]:
            stored = files.read(Fact) if files.has(Fact) else []
            parts[Fact][files.version] = corrected_facts(stored, of_facts, files.read(Chunk), files.version)
        cells: list[Cell] = []
        if of_cells := [one for one in own if one.field == "cell"]:
            from rag_assets.commit.corrections.cells import (
                corrected_tables,  # an ingest of no changes has no use for it
            )

            parts[Table][files.version], cells = corrected_tables(files, of_cells)
            parts[Cell][files.version] = cells
        judged += [_judged(one, cells) for one in own]
    return Corrected(sorted(judged, key=lambda one: one.correction), parts)


def _judged(correction: Correction, cells: list[Cell]) -> Correction:
    if correction.field != "cell":
        place = {}
    elif cell := next((cell for cell in cells if cell.correction == correction.correction), None):
        place = {"table_ordinal": int(cell.table_id.rpartition("-t")[2]), "row": cell.row, "col": cell.col}
    else:
        return correction.model_copy(update={"in_use": False, "review": CELL_CHANGED})
    review = SOURCE_CHANGED if correction.sha256 != correction.last_sha256 else None
    return correction.model_copy(update={**place, "in_use": True, "review": review})
