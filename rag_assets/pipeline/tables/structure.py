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
    is_form,
    is_record,
    matrix_of,
    own_label,
)
from rag_assets.pipeline.tables.values import is_measurement, is_value
from rag_store.records import CellRole


@dataclass(frozen=True)
class Meaning:
    """Cells of one `record` belong together: a row, or its share in one of several column groups."""

    role: CellRole
    record: int | None = None
    row_label: str | None = None
    col_label: str | None = None
    band: str | None = None


def meanings(grid: Grid) -> dict[tuple[int, int], Meaning]:
    """By each cell's (row, column)."""
    if is_form(grid):
        return _form_meanings(grid)
    matrix, rows, width = matrix_of(grid), grid.rows(), grid.col_count
    header = range(count_header_rows(grid))
    labels = column_labels(matrix, header)
    group = group_width([label.rpartition(" / ")[2] for label in labels])
    label_columns = _label_columns(rows[header.stop :], matrix, group)
    body = [cell for row in rows[header.stop :] for cell in row]
    if len(body) > 3 and all(own_label(cell.text) for cell in body):
        return _self_labelled_meanings(grid, header, labels)
    by_place = {}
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
    by_colon = has_colon_keys(grid)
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
    return not is_record(row) and [cell.col_span for cell in row] == [cell.col_span for cell in first]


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
