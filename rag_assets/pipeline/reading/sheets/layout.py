"""Find the tables, titles and notes on a sheet."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby

from openpyxl.utils import get_column_letter, quote_sheetname

from rag_assets.pipeline.parsed.blocks import Block, Grid, GridCell
from rag_assets.pipeline.parsed.captions import caption_kind
from rag_assets.pipeline.tables.values import is_value

Position = tuple[int, int]


@dataclass
class Sheet:
    """A sheet's texts, row by row, counted from 0. `merges` has the (rows, columns) of each merged range, by its corner."""

    name: str
    rows: list[list[str]]
    merges: dict[Position, Position] = field(default_factory=dict)
    bold: set[Position] = field(default_factory=set)

    def address(self, row: int, col: int) -> str:
        """Return a cell's address as a formula would write it: Oil!C7, or C7 in a CSV file."""
        name = self.name if self.name.isidentifier() or not self.name else quote_sheetname(self.name)
        return f"{name}{'!' if name else ''}{get_column_letter(col + 1)}{row + 1}"

    def filled(self, row: int) -> list[int]:
        """Return the columns in which the row has text."""
        return [col for col, text in enumerate(self.rows[row]) if text]


def sheet_blocks(sheet: Sheet) -> list[Block]:
    """Return the sheet's tables and lines of text. The line above a table is also its title."""
    blocks = [block for rows in _bands(sheet) for block in _band_blocks(sheet, rows)]
    title = None
    for block in blocks:
        if block.grid:
            block.title, title = title or sheet.name or None, None
        elif block.kind == "paragraph" and not title and ": " not in block.text and not block.text.endswith("."):
            title = block.text
    return blocks


def _bands(sheet: Sheet) -> list[list[int]]:
    """Return the filled rows in groups, each of which is a table with the lines around it, or lines alone.

    An empty row ends a group, unless the rows after it only go on with the table's values.
    """
    merged_rows = {row + i for (row, _), (down, _) in sheet.merges.items() for i in range(min(down, len(sheet.rows)))}
    bands: list[list[int]] = []
    for is_filled, run in groupby(range(len(sheet.rows)), lambda row: any(sheet.rows[row]) or row in merged_rows):
        if is_filled and (rows := [row for row in run if any(sheet.rows[row])]):
            if bands and _goes_on(sheet, bands[-1], rows[0]):
                bands[-1] += rows
            else:
                bands.append(rows)
    return bands


def _goes_on(sheet: Sheet, above: list[int], row: int) -> bool:
    columns, used = sheet.filled(row), {col for other in above[-20:] for col in sheet.filled(other)}
    values = sum(is_value(sheet.rows[row][col]) for col in columns[1:])
    is_as_wide = len(columns) > len(used) / 2 and set(columns) <= used
    return is_as_wide and values > 0 and 2 * values >= len(columns) - 1 and (row, columns[-1]) not in sheet.bold


def _band_blocks(sheet: Sheet, rows: list[int]) -> Iterator[Block]:
    """Yield the lines above a group's table, the table or those side by side, and the lines below."""
    widths = [len(sheet.filled(row)) for row in rows]
    wide = _table_rows(sheet, rows)
    if len(wide) < 2 and len(rows) > 3 and max(widths) == 1 and all(is_value(max(sheet.rows[row])) for row in rows[1:]):
        wide = list(range(len(rows)))  # one column of values under its header
    start, stop = (wide[0], wide[-1] + 1) if len(wide) > 1 else (len(rows), len(rows))
    while start and start < stop and _heads_columns(sheet, rows[start - 1], rows[start]):
        start -= 1
    yield from (_line(sheet, row) for row in rows[:start])
    yield from (
        Block(kind="table", grid=_grid(sheet, rows[start:stop], cols))
        for cols in _column_groups(sheet, rows[start:stop])
    )
    yield from (_line(sheet, row) for row in rows[stop:])


def _table_rows(sheet: Sheet, rows: list[int]) -> list[int]:
    """Return the places in `rows` of those with several cells, but for labels with their values around a wider table."""
    columns = [sheet.filled(row) for row in rows]
    widest = max(map(len, columns))
    first_wide = next((i for i, cols in enumerate(columns) if len(cols) > 2), 0)

    # A row of values with a remark beside it is wider than the others, but is no header below a list of fields.
    values = [is_value(sheet.rows[rows[first_wide]][col]) for col in columns[first_wide]]
    if values[1:] == [True, False] and columns[first_wide][:2] == columns[first_wide - 1]:
        first_wide = 0

    def is_field(i: int) -> bool:
        heads_a_group = (rows[i], columns[i][-1]) in sheet.merges and (rows[i], columns[i][0]) in sheet.merges
        return sheet.rows[rows[i]][columns[i][0]].endswith(":") or (i < first_wide and not heads_a_group)

    return [i for i, cols in enumerate(columns) if len(cols) > 1 and not (len(cols) == 2 < widest and is_field(i))]


def _heads_columns(sheet: Sheet, row: int, below: int) -> bool:
    """Return whether the row belongs to the header below it, by starting to the right of that row's first column."""
    return row + 1 == below and sheet.filled(row)[0] > sheet.filled(below)[0]


def _column_groups(sheet: Sheet, rows: list[int]) -> list[list[int]]:
    """Return the used columns, cut at an empty one where both sides are wide enough to be tables."""
    used = sorted({col for row in rows for col in sheet.filled(row)})
    groups = [[col for _, col in run] for _, run in groupby(enumerate(used), lambda pair: pair[1] - pair[0])]
    spans = [
        range(col, col + across)
        for (row, col), (_, across) in sheet.merges.items()
        if rows and rows[0] <= row <= rows[-1]
    ]
    is_bridged = any(group[-1] + 1 in span for group in groups[:-1] for span in spans)
    return groups if not is_bridged and all(len(group) > 1 for group in groups) else [used]


def _line(sheet: Sheet, row: int) -> Block:
    texts = [text for text in sheet.rows[row] if text]
    text = f"{texts[0].rstrip(':')}: {texts[1]}" if len(texts) == 2 else " ".join(texts)
    return Block(kind="caption" if caption_kind(text) else "paragraph", text=text, line=row + 1)


def _grid(sheet: Sheet, rows: list[int], cols: list[int]) -> Grid:
    rows = [row for row in rows if set(sheet.filled(row)) & set(cols)]
    cells: list[GridCell] = []
    covered: set[Position] = set()
    for r, row in enumerate(rows):
        for c, col in enumerate(cols):
            if (r, c) in covered:
                continue
            down, across = sheet.merges.get((row, col), (1, 1))
            row_span = sum(other < row + down for other in rows[r : r + down])
            col_span = sum(other < col + across for other in cols[c : c + across])
            covered.update((r + i, c + j) for i in range(row_span) for j in range(col_span))
            text = sheet.rows[row][col] if col < len(sheet.rows[row]) else ""
            place = {"row": r, "col": c, "row_span": row_span, "col_span": col_span}
            cells.append(GridCell(**place, text=text, bold=(row, col) in sheet.bold, address=sheet.address(row, col)))
    return Grid(cells=cells)
