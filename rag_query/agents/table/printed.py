"""A table as it is printed, for an LLM: lines of text to show it, and sheets whose rows and columns it can name."""

from rag_query.agents.table.entries import Entry, read_entry
from rag_query.agents.table.sheets import Column, Sheet
from rag_store.language.dates import DateOrder
from rag_store.records import Cell, PlacedTable

MAX_CELL_CHARACTERS = 300


def printed_lines(table: PlacedTable) -> list[str]:
    """Return a line for each row, which begins with its name, r0 onwards. The first also names the columns, c0 onwards."""
    lines = []
    for row, cells in enumerate(_grid(table)):
        texts = [" ".join(cell.text.replace("|", "/").split())[:MAX_CELL_CHARACTERS] if cell else "" for cell in cells]
        lines.append(" | ".join([f"r{row}", *(f"c{col}: " * (row == 0) + text for col, text in enumerate(texts))]))
    return lines


def printed_sheet(table: PlacedTable, date_order: DateOrder | None, *, is_swapped: bool) -> Sheet:
    """Return the table as a sheet with the same numbering. If `is_swapped`, its rows are the sheet's columns."""
    grid = _grid(table)
    entries = {id(cell): _entry(cell, date_order) for cell in table.cells if cell.text}
    if is_swapped:
        names = [next((cell.row_label for cell in cells if cell and cell.row_label), "") for cells in grid]
    else:
        grid, names = [list(cells) for cells in zip(*grid, strict=True)], table.column_names
    columns = [
        Column(names[place] if place < len(names) else "", [entries.get(id(cell)) for cell in cells])
        for place, cells in enumerate(grid)
    ]
    roles = [{cell.role for cell in cells if cell and cell.text} for cells in zip(*grid, strict=True)]
    has_values = {"data"} if is_swapped else {"data", "label"}
    return Sheet("printed", columns, frozenset(row for row, own in enumerate(roles) if not own & has_values))


def _entry(cell: Cell, date_order: DateOrder | None) -> Entry:
    """Return the cell's entry. A header's year or date is a name, and must not join its column's numbers."""
    return Entry(cell, cell.text) if cell.role in ("header", "band") else read_entry(cell, date_order)


def _grid(table: PlacedTable) -> list[list[Cell | None]]:
    """Return the cell at each row and column. A merged cell stands at every place that it covers."""
    grid: list[list[Cell | None]] = [[None] * table.col_count for _ in range(table.row_count)]
    for cell in table.cells:
        for row in grid[cell.row : cell.row + cell.row_span]:
            for col in range(cell.col, min(table.col_count, cell.col + cell.col_span)):
                row[col] = cell
    return grid
