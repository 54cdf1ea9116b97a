"""Finding a grid's header: whether the grid is a form, where the header ends, and each column's label."""

import re

from rag_assets.pipeline.parsed.blocks import Grid, GridCell
from rag_assets.pipeline.tables.values import is_measurement, is_value
from rag_store.language.identifiers import is_id
from rag_store.language.units import parse_unit

MAX_HEADER_ROWS = 4
_GENERIC_HEADER = re.compile(r"(?i)values?|results?|data|details?|description|specification|amount|event")

Matrix = list[list[GridCell | None]]


def matrix_of(grid: Grid) -> Matrix:
    """Return the cell that covers each position of the grid, or None, row by row. A merged cell is repeated."""
    width = grid.col_count
    matrix: Matrix = [[None] * width for _ in range(grid.row_count)]
    for cell in grid.cells:
        for row in matrix[cell.row : cell.row + cell.row_span]:
            row[cell.col : cell.col + cell.col_span] = [cell] * cell.col_span
    return matrix


def has_colon_keys(grid: Grid) -> bool:
    """Return whether most rows of several cells have a key that ends in a colon."""
    rows = [row for row in grid.rows() if len(row) > 1]
    return sum(any(cell.text.endswith(":") for cell in row[:-1]) for row in rows) >= 0.6 * len(rows) > 0


def is_form(grid: Grid) -> bool:
    """Return whether the grid is a form: keys with their values beside them, and no header."""
    rows = [row for row in grid.rows() if len(row) > 1]
    if not rows or grid.col_count > 6 or grid.header_rows:
        return False
    if has_colon_keys(grid):
        return any(cell.text.endswith(":") for cell in rows[0]) or grid.col_count == 2
    keys = [cell for row in rows for cell in row if cell.col % 2 == 0]
    values = [cell for row in rows for cell in row if cell.col % 2]
    if grid.col_count % 2 or any(is_value(key.text) for key in keys) or any(value.bold for value in values):
        return False
    if all(key.bold for key in keys):
        return True
    is_mixed = 0 < sum(is_value(value.text) for value in values[1:]) < 0.7 * (len(values) - 1)
    is_headed = rows[0][0].bold or _GENERIC_HEADER.fullmatch(rows[0][1].text)
    return grid.col_count == 2 and not is_headed and (is_mixed or not _could_head_a_column(rows[0][1].text))


def _could_head_a_column(text: str) -> bool:
    return not (is_measurement(text) or is_id(text) or text[0].islower() or (len(text.split()) > 3 and "(" not in text))


def count_header_rows(grid: Grid) -> int:
    """Return the number of header rows: the count that the source gave, or else one inferred from the cells."""
    if grid.header_rows is not None:
        return grid.header_rows
    rows = grid.rows()
    if len(rows) < 2 or is_form(grid):
        return 0
    if is_data_row(rows[0]) and not all(cell.bold for cell in rows[0]) and is_value(rows[0][0].text):
        return 0
    return header_end(rows, 0, grid.col_count)


def is_data_row(row: list[GridCell]) -> bool:
    """Return whether the row has a measurement after its first column, or only cells with inline labels."""
    return any(is_measurement(cell.text) for cell in row if cell.col) or (
        len(row) > 1 and all(split_inline_label(cell.text) for cell in row)
    )


def header_end(rows: list[list[GridCell]], start: int, width: int) -> int:
    """Return the index of the first row after the header that begins at row `start`, in a grid of `width` columns.

    A header goes on below a cell that spans columns or rows, and through a row of units.
    """
    end = start + 1
    while end < min(len(rows) - 1, start + MAX_HEADER_ROWS):
        above, row = [cell for cells in rows[start:end] for cell in cells], rows[end]
        reaches_down = any(cell.row + cell.row_span > end for cell in above)
        is_group = any(cell.col_span > 1 and cell.row == end - 1 for cell in above) and len(row) > 1
        is_unlabelled = bool(row) and row[0].col > 0 and len(row) > 1
        is_unlabelled |= sum(bool(parse_unit(cell.text.strip("()[]"))) for cell in row[1:]) > (len(row) - 1) / 2 > 0
        is_title = len(above) == 1 and width > 2
        is_group |= end == start + 1 and _heads_repeated_columns(rows[start], row, width)
        if not (
            reaches_down or ((is_group or is_unlabelled or is_title) and not (is_data_row(row) and row[0].col == 0))
        ):
            break
        if not reaches_down and not is_group and is_data_row(row):
            break
        end += 1
    return end


def _heads_repeated_columns(top: list[GridCell], below: list[GridCell], width: int) -> bool:
    """Return whether each cell of the top row stands over one repeat of the same columns, without spanning them."""
    size, texts = group_width([cell.text for cell in below]), [cell.text for cell in below]
    is_repeated = len(texts) == width > size and not any(map(is_value, texts))
    return is_repeated and [cell.col // size for cell in top] == list(range(width // size))


def column_labels(matrix: Matrix, rows: range) -> list[str]:
    """Return each column's label: its distinct texts in the header `rows`, from the top down, joined by " / "."""
    width = len(matrix[0])
    levels = [[cell.text if cell else "" for cell in matrix[row]] for row in rows]
    if len(levels) == 2 and (size := group_width(levels[1])) < width:
        groups = [[text for text in levels[0][start : start + size] if text] for start in range(0, width, size)]
        if all(len(group) == 1 for group in groups):
            levels[0] = [groups[col // size][0] for col in range(width)]
    return [" / ".join(dict.fromkeys(level[col] for level in levels if level[col])) for col in range(width)]


def split_inline_label(text: str) -> tuple[str, str] | None:
    """Return the label and the value of a cell that holds both, such as "Pad 2 0.35", or else None."""
    label, _, value = text.rpartition(" ")
    return (label.rstrip(":"), value) if label[:1].isalpha() and re.fullmatch(r"[-−]?\d+[.,]\d+", value) else None


def group_width(labels: list[str]) -> int:
    """Return the number of columns after which the labels repeat, or the full width if they do not.

    A long list may be set as the same columns twice or more, side by side.
    """
    width = len(labels)
    repeats = (size for size in range(2, width // 2 + 1) if labels == labels[:size] * (width // size))
    return next(repeats, width) if all(labels) else width
