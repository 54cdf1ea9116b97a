"""What each cell of a grid is: header, band, label or data, and which labels it stands under."""

import re
from dataclasses import dataclass
from itertools import takewhile

from rag_assets.reading.blocks import Grid, GridCell
from rag_assets.tables.values import is_measurement, is_value
from rag_store.identifiers import is_id
from rag_store.records import CellRole
from rag_store.units import parse_unit

MAX_HEADER_ROWS = 4
_GENERIC_HEADER = re.compile(r"(?i)values?|results?|data|details?|description|specification|amount|event")

Matrix = list[list[GridCell | None]]


@dataclass(frozen=True)
class Meaning:
    """Cells of one `record` belong together: a row, or its share in one of several column groups."""

    role: CellRole
    record: int | None = None
    row_label: str | None = None
    col_label: str | None = None
    band: str | None = None


def matrix_of(grid: Grid) -> Matrix:
    """The cell that covers each position."""
    matrix: Matrix = [[None] * grid.col_count for _ in range(grid.row_count)] if grid.cells else []
    for cell in grid.cells:
        for row in matrix[cell.row : cell.row + cell.row_span]:
            row[cell.col : cell.col + cell.col_span] = [cell] * cell.col_span
    return matrix


def _has_colon_keys(grid: Grid) -> bool:
    rows = [row for row in grid.rows() if len(row) > 1]
    return sum(any(cell.text.endswith(":") for cell in row[:-1]) for row in rows) >= 0.6 * len(rows) > 0


def is_form(grid: Grid) -> bool:
    """Keys with their values beside them, and no header."""
    rows = [row for row in grid.rows() if len(row) > 1]
    if not rows or grid.col_count > 6 or grid.header_rows:
        return False
    if _has_colon_keys(grid):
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
    if grid.header_rows is not None:
        return grid.header_rows
    rows = grid.rows()
    if len(rows) < 2 or is_form(grid):
        return 0
    if _is_record(rows[0]) and not all(cell.bold for cell in rows[0]) and is_value(rows[0][0].text):
        return 0
    return _header_end(rows, 0, grid.col_count)


def _is_record(row: list[GridCell]) -> bool:
    return any(is_measurement(cell.text) for cell in row if cell.col) or (
        len(row) > 1 and all(own_label(cell.text) for cell in row)
    )


def _header_end(rows: list[list[GridCell]], start: int, width: int) -> int:
    """A header goes on below a cell that spans columns or rows, and through a row of units."""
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
            reaches_down or ((is_group or is_unlabelled or is_title) and not (_is_record(row) and row[0].col == 0))
        ):
            break
        if not reaches_down and not is_group and _is_record(row):
            break
        end += 1
    return end


def _heads_repeated_columns(top: list[GridCell], below: list[GridCell], width: int) -> bool:
    """Whether each cell of the top row stands over one repeat of the same columns, without spanning them."""
    size, texts = _group_width([cell.text for cell in below]), [cell.text for cell in below]
    is_repeated = len(texts) == width > size and not any(map(is_value, texts))
    return is_repeated and [cell.col // size for cell in top] == list(range(width // size))


def column_labels(matrix: Matrix, rows: range) -> list[str]:
    """Each column's header cells from the top down, as one label."""
    width = len(matrix[0])
    levels = [[cell.text if cell else "" for cell in matrix[row]] for row in rows]
    if len(levels) == 2 and (size := _group_width(levels[1])) < width:
        groups = [[text for text in levels[0][start : start + size] if text] for start in range(0, width, size)]
        if all(len(group) == 1 for group in groups):
            levels[0] = [groups[col // size][0] for col in range(width)]
    return [" / ".join(dict.fromkeys(level[col] for level in levels if level[col])) for col in range(width)]


def meanings(grid: Grid) -> dict[tuple[int, int], Meaning]:
    """By each cell's (row, column)."""
    if is_form(grid):
        return _form_meanings(grid)
    matrix, rows, width = matrix_of(grid), grid.rows(), grid.col_count
    header = range(count_header_rows(grid))
    labels = column_labels(matrix, header)
    group = _group_width([label.rpartition(" / ")[2] for label in labels])
    label_columns = _label_columns(rows[header.stop :], matrix, group)
    body = [cell for row in rows[header.stop :] for cell in row]
    if len(body) > 3 and all(own_label(cell.text) for cell in body):
        return _self_labelled_meanings(grid, header, labels)
    by_place = {}
    band, record = None, 0
    for r, row in enumerate(rows):
        if header and r >= header.stop and _repeats_header(row, rows[0]):
            header = range(r, _header_end(rows, r, width))
            labels, band = column_labels(matrix, header), None
        # A lone label that looks like any other is a row without values, unless the body opens with such a one.
        is_band = r not in header and _is_band(row, rows[r + 1 :], matrix[r])
        is_band = is_band and (r == header.stop or band is not None or row[0].bold or row[0].col_span > 1)
        if is_band:
            band = row[0].text
        for start in range(0, width, group):
            names = [cell.text for cell in matrix[r][start : start + label_columns] if cell and cell.text]
            for cell in {
                cell.col: cell for cell in matrix[r][start : start + group] if cell and cell.row == r
            }.values():
                if r in header or is_band:
                    by_place[r, cell.col] = Meaning("band" if is_band else "header")
                elif cell.col >= start:
                    role: CellRole = "label" if cell.col - start < label_columns else "data"
                    row_label = " / ".join(dict.fromkeys(names)) or None
                    by_place[r, cell.col] = Meaning(role, record, row_label, labels[cell.col] or None, band)
            record += r not in header and not is_band
    return by_place


def _self_labelled_meanings(grid: Grid, header: range, labels: list[str]) -> dict[tuple[int, int], Meaning]:
    names = {
        (cell.row, cell.col): (own_label(cell.text) or (None,))[0] for cell in grid.cells if cell.row not in header
    }
    records = list(dict.fromkeys(names.values()))
    return {(cell.row, cell.col): Meaning("header") for cell in grid.cells} | {
        place: Meaning("data", records.index(name), name, labels[place[1]] or None) for place, name in names.items()
    }


def _form_meanings(grid: Grid) -> dict[tuple[int, int], Meaning]:
    by_colon = _has_colon_keys(grid)
    key_columns = {0} | {cell.col for cell in grid.cells if cell.text.endswith(":")} if by_colon else {0, 2, 4}
    last_of_row = {row[-1].row: row[-1] for row in grid.rows() if len(row) > 1}
    titles = {row[0].row: row[0].text for row in grid.rows() if len(row) == 1 and row[0].col_span == grid.col_count}
    by_place = {}
    key, band, record = None, None, -1
    for cell in sorted(grid.cells, key=lambda cell: (cell.row, cell.col)):
        if cell.row in titles:
            band = titles[cell.row]
            by_place[cell.row, cell.col] = Meaning("band")
            continue
        is_key = cell.text.endswith(":") or (cell.col in key_columns and last_of_row.get(cell.row) is not cell)
        if is_key and cell.text:
            key, record = cell.text.rstrip(": "), record + 1
        by_place[cell.row, cell.col] = Meaning("label" if is_key else "data", max(record, 0), key, None, band)
    return by_place


def own_label(text: str) -> tuple[str, str] | None:
    """A cell such as "Pad 2 0.35" holds its own label above its value."""
    label, _, value = text.rpartition(" ")
    return (label.rstrip(":"), value) if label[:1].isalpha() and re.fullmatch(r"[-−]?\d+[.,]\d+", value) else None


def _group_width(labels: list[str]) -> int:
    """A long list may be set as the same columns twice or more, side by side."""
    width = len(labels)
    repeats = (size for size in range(2, width // 2 + 1) if labels == labels[:size] * (width // size))
    return next(repeats, width) if all(labels) else width


def _label_columns(body: list[list[GridCell]], matrix: Matrix, width: int) -> int:
    """The first column names the row; the next does too where the first repeats or spans and it holds no values."""

    def is_ambiguous(col: int) -> bool:
        names = [tuple(cell.text if cell else "" for cell in matrix[row[0].row][:col]) for row in body if len(row) > 1]
        texts = [cell.text for row in body for cell in row if cell.col == col]
        return len(set(names)) < len(names) and bool(texts) and not any(map(is_measurement, texts))

    return 1 + len(list(takewhile(is_ambiguous, range(1, min(3, width - 1)))))


def _repeats_header(row: list[GridCell], first: list[GridCell]) -> bool:
    if len(row) < 2 or len(row) != len(first) or row[0].text != first[0].text:
        return False
    return not _is_record(row) and [cell.col_span for cell in row] == [cell.col_span for cell in first]


def _is_band(row: list[GridCell], below: list[list[GridCell]], covering: list[GridCell | None]) -> bool:
    """One text alone in its row, which heads the rows that follow."""
    alone = len({id(cell) for cell in covering if cell and cell.text}) == 1
    return (
        len(row) == 1
        and alone
        and any(below)
        and not is_value(row[0].text)
        and (row[0].col == 0 or row[0].col_span > 1)
    )
