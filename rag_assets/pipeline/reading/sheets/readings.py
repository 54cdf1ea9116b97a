"""Keep a sheet that is too large to embed, such as a sensor's log, for SQL, and describe it for the search."""

from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from openpyxl.utils import get_column_letter

from rag_assets.pipeline.parsed.blocks import Block
from rag_assets.pipeline.parsed.texts import grid_of
from rag_assets.pipeline.reading.sheets.layout import Sheet, sheet_blocks
from rag_assets.pipeline.tables.headers import column_labels, count_header_rows, matrix_of
from rag_store.language.quantities import decimal_mark

MAX_EMBEDDED_CELLS = 20_000
HEAD_ROWS = 60  # enough to hold a logger's preamble, the header and some values
MAX_DESCRIBED_COLUMNS = 500
_NUMBER = r"^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$"


def is_large(sheet: Sheet) -> bool:
    return sum(len(row) - row.count("") for row in sheet.rows) > MAX_EMBEDDED_CELLS


def read_large_sheet(sheet: Sheet) -> tuple[list[Block], Any]:
    """Return the lines above the sheet's table with that table's statistics, and its cells as an Arrow table.

    No rows are given as a table, since a count or a highest value over some of them would be wrong.
    """
    head = sheet_blocks(Sheet(sheet.name, sheet.rows[:HEAD_ROWS], sheet.merges, sheet.bold))
    position = max((i for i, block in enumerate(head) if block.grid), default=len(head))
    labels, first_row = _header(sheet, head[position] if position < len(head) else None)
    body = sheet.rows[first_row:]
    row_numbers = pa.array(range(first_row + 1, len(sheet.rows) + 1), pa.int64())
    columns, statistics = [], [["Column", "Number of values", "Minimum", "Maximum", "Mean", "Sum"]]
    ranges = [""]  # for each row of statistics, the cells that it is of
    for col in range(max(map(len, body), default=0)):
        texts = pa.array([row[col] if col < len(row) else "" for row in body], pa.string())
        label, numbers = labels.get(col) or get_column_letter(col + 1), _numbers(texts)
        same = {"sheet": sheet.name, "col": col + 1, "col_label": label}
        column = pa.table(
            {"row": row_numbers, "text": texts, "number": numbers}
            | {name: pa.repeat(value, len(body)) for name, value in same.items()}
        )
        columns.append(column.filter(pc.not_equal(texts, "")))
        if (count := len(numbers) - numbers.null_count) > len(columns[-1]) / 2 and col < MAX_DESCRIBED_COLUMNS:
            figures = (function(numbers).as_py() for function in (pc.min, pc.max, pc.mean, pc.sum))
            statistics.append([label, str(count), *(f"{figure:.10g}" for figure in figures)])
            ranges.append(f"{sheet.address(first_row, col)}:{get_column_letter(col + 1)}{len(sheet.rows)}")
    rows = sum(map(any, body))
    names = "; ".join(list(filter(None, labels.values()))[:MAX_DESCRIBED_COLUMNS])
    description = (
        f"This sheet has {rows:,} rows of values, which are in the SQL table readings. Its columns are: {names}."
    )
    blocks = [*(head[:position] if first_row else []), Block(kind="paragraph", text=description)]
    if len(statistics) > 1:
        caption = f"Statistics that Faultbook computed over rows {first_row + 1} to {len(sheet.rows)}"
        grid = grid_of(statistics, header_rows=1)
        for cell in grid.cells:
            cell.address = ranges[cell.row] or None
        blocks.append(Block(kind="table", grid=grid, title=caption))
    return blocks, pa.concat_tables(columns)


def _header(sheet: Sheet, table: Block | None) -> tuple[dict[int, str], int]:
    """Return the table's labels by the sheet's columns, and the sheet's first row of values, counted from 0."""
    if not table or not table.grid:
        return {}, 0
    positions = {
        sheet.address(row, col): (row, col)
        for row in range(min(HEAD_ROWS, len(sheet.rows)))
        for col in sheet.filled(row)
    }
    placed = [(cell, positions[cell.address]) for cell in table.grid.cells if cell.address in positions]
    header_rows = count_header_rows(table.grid)
    labels = column_labels(matrix_of(table.grid), range(header_rows))
    first_row = min(row for cell, (row, _) in placed if cell.row >= header_rows)
    return {col: labels[cell.col] for cell, (_, col) in sorted(placed, key=lambda pair: pair[1][1])}, first_row


def _numbers(texts: Any) -> Any:
    """Return the column's plain numbers, and null for any other text. Its first values settle the decimal mark."""
    has_commas = decimal_mark(texts[:1000].to_pylist()) == ","
    plain = pc.replace_substring(texts, ",", ".") if has_commas else texts
    return pc.cast(pc.if_else(pc.match_substring_regex(plain, _NUMBER), plain, None), pa.float64())
