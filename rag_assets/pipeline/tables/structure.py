"""What each cell of a grid is: header, band, label or data, and which labels it stands under."""

from dataclasses import dataclass
from itertools import takewhile

from rag_assets.pipeline.parsed.blocks import Grid, GridCell
from rag_assets.pipeline.tables.headers import (
    Matrix,
    column_labels,
    count_header_rows,
    group_width,
    has_colon_keys,
    header_end,
    is_data_row,
    is_form,
    matrix_of,
    split_inline_label,
)
from rag_assets.pipeline.tables.values import is_measurement, is_value
from rag_store.records import CellRole


@dataclass(frozen=True)
class CellMeaning:
    """A cell's role in its table, and the labels that it stands under. `band` is the subheading row above it.

    Cells of one `record` belong together: a row, or its share in one of several column groups.
    """

    role: CellRole
    record: int | None = None
    row_label: str | None = None
    col_label: str | None = None
    band: str | None = None


def cell_meanings(grid: Grid) -> dict[tuple[int, int], CellMeaning]:
    """Return the meaning of each cell of the grid, by (row, column)."""
    if is_form(grid):
        return _form_meanings(grid)
    matrix, rows, width = matrix_of(grid), grid.rows(), grid.col_count
    header = range(count_header_rows(grid))
    labels = column_labels(matrix, header)
    group_size = group_width([label.rpartition(" / ")[2] for label in labels])
    label_columns = _count_label_columns(rows[header.stop :], matrix, group_size)
    body = [cell for row in rows[header.stop :] for cell in row]
    if len(body) > 3 and all(split_inline_label(cell.text) for cell in body):
        return _inline_label_meanings(grid, header, labels)
    by_position = {}
    band, record = None, 0
    for r, row in enumerate(rows):
        if header and r >= header.stop and _repeats_header(row, rows[0]):
            header = range(r, header_end(rows, r, width))
            labels, band = column_labels(matrix, header), None
        # A lone label that looks like any other is a row without values, unless the body opens with such a one.
        is_band = r not in header and _is_band(row, rows[r + 1 :], matrix[r])
        is_band = is_band and (r == header.stop or band is not None or row[0].bold or row[0].col_span > 1)
        if is_band:
            band = row[0].text
        for start in range(0, width, group_size):
            names = [cell.text for cell in matrix[r][start : start + label_columns] if cell and cell.text]
            for cell in {
                cell.col: cell for cell in matrix[r][start : start + group_size] if cell and cell.row == r
            }.values():
                if r in header or is_band:
                    by_position[r, cell.col] = CellMeaning("band" if is_band else "header")
                elif cell.col >= start:
                    role: CellRole = "label" if cell.col - start < label_columns else "data"
                    row_label = " / ".join(dict.fromkeys(names)) or None
                    by_position[r, cell.col] = CellMeaning(role, record, row_label, labels[cell.col] or None, band)
            record += r not in header and not is_band
    return by_position


def _inline_label_meanings(grid: Grid, header: range, labels: list[str]) -> dict[tuple[int, int], CellMeaning]:
    """Return the meanings for a grid whose body cells each hold their own label, such as "Pad 2 0.35"."""
    names = {
        (cell.row, cell.col): (split_inline_label(cell.text) or (None,))[0]
        for cell in grid.cells
        if cell.row not in header
    }
    records = list(dict.fromkeys(names.values()))
    return {(cell.row, cell.col): CellMeaning("header") for cell in grid.cells} | {
        position: CellMeaning("data", records.index(name), name, labels[position[1]] or None)
        for position, name in names.items()
    }


def _form_meanings(grid: Grid) -> dict[tuple[int, int], CellMeaning]:
    """Return the meanings for a form, in which each key begins a record and labels the values after it."""
    by_colon = has_colon_keys(grid)
    key_columns = {0} | {cell.col for cell in grid.cells if cell.text.endswith(":")} if by_colon else {0, 2, 4}
    last_of_row = {row[-1].row: row[-1] for row in grid.rows() if len(row) > 1}
    width = grid.col_count
    titles = {row[0].row: row[0].text for row in grid.rows() if len(row) == 1 and row[0].col_span == width}
    by_position = {}
    key, band, record = None, None, -1
    for cell in sorted(grid.cells, key=lambda cell: (cell.row, cell.col)):
        if cell.row in titles:
            band = titles[cell.row]
            by_position[cell.row, cell.col] = CellMeaning("band")
            continue
        is_key = cell.text.endswith(":") or (cell.col in key_columns and last_of_row.get(cell.row) is not cell)
        if is_key and cell.text:
            key, record = cell.text.rstrip(": "), record + 1
        by_position[cell.row, cell.col] = CellMeaning("label" if is_key else "data", max(record, 0), key, None, band)
    return by_position


def _count_label_columns(body: list[list[GridCell]], matrix: Matrix, width: int) -> int:
    """Return how many leading columns name the row.

    The first always does. The next does too if the names so far repeat or span rows, and it holds no measurements.
    """

    def is_ambiguous(col: int) -> bool:
        names = [tuple(cell.text if cell else "" for cell in matrix[row[0].row][:col]) for row in body if len(row) > 1]
        texts = [cell.text for row in body for cell in row if cell.col == col]
        return len(set(names)) < len(names) and bool(texts) and not any(map(is_measurement, texts))

    return 1 + len(list(takewhile(is_ambiguous, range(1, min(3, width - 1)))))


def _repeats_header(row: list[GridCell], first: list[GridCell]) -> bool:
    """Return whether the row starts a new header: it has the first row's opening text and spans, and no data."""
    if len(row) < 2 or len(row) != len(first) or row[0].text != first[0].text:
        return False
    return not is_data_row(row) and [cell.col_span for cell in row] == [cell.col_span for cell in first]


def _is_band(row: list[GridCell], below: list[list[GridCell]], covering: list[GridCell | None]) -> bool:
    """Return whether the row is a band: one text alone in its row, which heads the rows that follow.

    `below` are the rows after it, and `covering` is its row of the matrix, which includes cells merged from above.
    """
    alone = len({id(cell) for cell in covering if cell and cell.text}) == 1
    return (
        len(row) == 1
        and alone
        and any(below)
        and not is_value(row[0].text)
        and (row[0].col == 0 or row[0].col_span > 1)
    )
