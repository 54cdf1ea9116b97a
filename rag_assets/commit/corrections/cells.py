"""Tables with their corrected cells, read again as if the report had said so."""

import hashlib

from rag_assets.pipeline.parsed.stored import load_parsed
from rag_assets.pipeline.tables.storage import document_mark, write_table
from rag_store.records import Cell, Correction, Table
from rag_store.workspace.versions import VersionFiles


def corrected_tables(files: VersionFiles, corrections: list[Correction]) -> tuple[list[Table], list[Cell]]:
    """All of the version's. A corrected header gives its column a new label and unit."""
    tables, cells, parsed = files.read(Table), files.read(Cell), load_parsed(files)
    blocks = [block for block in parsed.blocks if block.grid]
    found = [(cell, one) for one in corrections if (cell := cell_of(one, cells))]
    for place, (table, block) in enumerate(zip(tables, blocks, strict=True)):
        own = {(cell.row, cell.col): (cell, one) for cell, one in found if cell.table_id == table.table_id}
        if not own or not block.grid:
            continue
        for at in (at for at in block.grid.cells if (at.row, at.col) in own):
            at.text = own[at.row, at.col][1].value
        digest = hashlib.sha256(block.grid.model_dump_json().encode()).hexdigest()[:8]
        tables[place], fresh = write_table(
            block, block.grid, table.ordinal, table.locator, document_mark(parsed), files, f"-corrected-{digest}"
        )
        marks = {where: {"correction": one.correction, "printed": cell.text} for where, (cell, one) in own.items()}
        cells = [cell for cell in cells if cell.table_id != table.table_id]
        cells += [cell.model_copy(update=marks.get((cell.row, cell.col))) for cell in fresh]
    return tables, cells


def cell_of(correction: Correction, cells: list[Cell]) -> Cell | None:
    """The cell that still has the wrong text under the same labels: in its old place, or else the only one."""
    wanted = (correction.original, correction.row_label, correction.col_label)
    alike = [cell for cell in cells if (cell.text, cell.row_label, cell.col_label) == wanted]
    place = (f"t{correction.table_ordinal}", correction.row, correction.col)
    in_place = [cell for cell in alike if (cell.table_id.rpartition("-")[2], cell.row, cell.col) == place]
    is_told_by_its_labels = len(alike) == 1 and (correction.row_label or correction.col_label)
    return in_place[0] if in_place else alike[0] if is_told_by_its_labels else None
