"""Rebuilding tables with their corrected cells, as if the report had printed the corrected text."""

import hashlib

from rag_assets.pipeline.parsed.stored import load_parsed
from rag_assets.pipeline.tables.storage import document_decimal_mark, write_table
from rag_store.records import Cell, Correction, Table
from rag_store.workspace.seals import seal
from rag_store.workspace.versions import VersionFiles


def corrected_tables(files: VersionFiles, corrections: list[Correction]) -> tuple[list[Table], list[Cell]]:
    """Return all of the version's tables and cells, with the corrections applied.

    Each corrected table gets new CSV and Markdown files. A corrected header gives its column a new label and unit.
    """
    tables, cells, parsed = files.read(Table), files.read(Cell), load_parsed(files)
    blocks = [block for block in parsed.blocks if block.grid]
    targets = [(cell, correction) for correction in corrections if (cell := find_corrected_cell(correction, cells))]
    for index, (table, block) in enumerate(zip(tables, blocks, strict=True)):
        by_position = {
            (cell.row, cell.col): (cell, correction) for cell, correction in targets if cell.table_id == table.table_id
        }
        if not by_position or not block.grid:
            continue
        for grid_cell in (grid_cell for grid_cell in block.grid.cells if (grid_cell.row, grid_cell.col) in by_position):
            grid_cell.text = by_position[grid_cell.row, grid_cell.col][1].value
        digest = hashlib.sha256(block.grid.model_dump_json().encode()).hexdigest()[:8]
        tables[index], new_cells = write_table(
            block,
            block.grid,
            table.ordinal,
            table.locator,
            document_decimal_mark(parsed),
            files,
            f"-corrected-{digest}",
        )
        correction_fields = {
            position: {"correction": correction.correction, "printed": cell.text}
            for position, (cell, correction) in by_position.items()
        }
        cells = [cell for cell in cells if cell.table_id != table.table_id]
        cells += [cell.model_copy(update=correction_fields.get((cell.row, cell.col))) for cell in new_cells]
    seal(files)
    return tables, cells


def find_corrected_cell(correction: Correction, cells: list[Cell]) -> Cell | None:
    """Return the cell that still has the correction's original text under the same labels, or None.

    The cell at the old position is preferred. Otherwise the match must be the only one, and have a label.
    """
    wanted = (correction.original, correction.row_label, correction.col_label)
    matches = [cell for cell in cells if (cell.text, cell.row_label, cell.col_label) == wanted]
    position = (f"t{correction.table_ordinal}", correction.row, correction.col)
    in_place = [cell for cell in matches if (cell.table_id.rpartition("-")[2], cell.row, cell.col) == position]
    is_unique_by_labels = len(matches) == 1 and (correction.row_label or correction.col_label)
    return in_place[0] if in_place else matches[0] if is_unique_by_labels else None
