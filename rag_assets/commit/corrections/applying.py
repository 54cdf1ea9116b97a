"""Applying corrections to their versions' records, and flagging those whose file or cell has changed."""

from collections import defaultdict
from collections.abc import Sequence
from typing import get_args

from rag_assets.commit.corrections.facts import corrected_facts
from rag_store.catalog.writer import Parts
from rag_store.records import Cell, Correction, Document, Fact, FactKind, Record, Table
from rag_store.workspace import Workspace
from rag_store.workspace.versions import VersionFiles

NO_DOCUMENT = "its document is not in the library"
SOURCE_CHANGED = "the file has changed since"
CELL_CHANGED = "the table no longer has the cell that it put right"


def apply_corrections(
    corrections: list[Correction], documents: list[Document], workspace: Workspace
) -> tuple[list[Correction], Parts]:
    """Return the corrections with `in_use` and `review` set, and the corrected facts, tables and cells by version.

    A fact's correction bears on all documents of its case. Also writes new CSV and Markdown files for a corrected table.
    """
    live = {document.doc_id: document for document in documents if document.version}
    by_case: dict[str, list[Correction]] = defaultdict(list)
    with_status = []
    for correction in corrections:
        if correction.doc_id in live:
            by_case[live[correction.doc_id].case].append(correction)
        else:
            with_status.append(correction.model_copy(update={"in_use": False, "review": NO_DOCUMENT}))
    parts: dict[type[Record], dict[str, Sequence[Record]]] = defaultdict(dict)
    for document in (document for document in live.values() if document.case in by_case):
        files, of_case = VersionFiles(workspace, document.version or "", document.read_by), by_case[document.case]
        if of_facts := [correction for correction in of_case if correction.field in get_args(FactKind)]:
            parts[Fact][files.version] = corrected_facts(files, document.doc_id, of_facts)
        own = [correction for correction in of_case if correction.doc_id == document.doc_id]
        cells: list[Cell] = []
        if of_cells := [correction for correction in own if correction.field == "cell"]:
            # Imported late, because an ingest that changes nothing does not need it.
            from rag_assets.commit.corrections.cells import corrected_tables

            parts[Table][files.version], cells = corrected_tables(files, of_cells)
            parts[Cell][files.version] = cells
        with_status += [_with_status(correction, cells) for correction in own]
    return sorted(with_status, key=lambda correction: correction.correction), parts


def _with_status(correction: Correction, cells: list[Cell]) -> Correction:
    """Return the correction with `in_use` and `review` set and, for a cell, the cell's present position.

    `cells` are the version's cells after correction. `review` is the reason why a user should look again, or None.
    """
    if correction.field != "cell":
        position = {}
    elif cell := next((cell for cell in cells if cell.correction == correction.correction), None):
        position = {"table_ordinal": int(cell.table_id.rpartition("-t")[2]), "row": cell.row, "col": cell.col}
    else:
        return correction.model_copy(update={"in_use": False, "review": CELL_CHANGED})
    review = SOURCE_CHANGED if correction.sha256 != correction.last_sha256 else None
    return correction.model_copy(update={**position, "in_use": True, "review": review})
