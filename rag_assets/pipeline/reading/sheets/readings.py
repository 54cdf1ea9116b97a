"""Keep a sheet that is too large to embed, such as a sensor's log, for SQL, and describe it for the search."""

from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from openpyxl.utils import get_column_letter

from rag_assets.pipeline.parsed.blocks import Block
from rag_assets.pipeline.parsed.texts import grid_of
from rag_assets.pipeline.reading.sheets.layout import Sheet, sheet_blocks
from rag_assets.pipeline.tables.headers import column_labels, count_header_rows, matrix_of
from rag_store.language.quantities import DecimalMark, decimal_mark
from rag_store.language.totals import SUMMARY_LABEL

MAX_EMBEDDED_CELLS = 20_000
HEAD_ROWS = 300  # enough to hold a logger's preamble, the header and some values
MAX_DESCRIBED_COLUMNS = 500
SAMPLED_ROWS = 500
_NUMBER_AND_UNIT = r"^(?P<number>[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?) ?(?P<unit>[^\d.,:/-]\D*|)$"


def is_large(sheet: Sheet) -> bool:
    return sum(len(row) - row.count("") for row in sheet.rows) > MAX_EMBEDDED_CELLS


def read_large_sheet(sheet: Sheet) -> tuple[list[Block], Any]:
    """Return the lines above the sheet's table with that table's statistics, and its cells as an Arrow table.

    No rows are given as a table, since a count or a highest value over some of them would be wrong.
    """
    head = sheet_blocks(Sheet(sheet.name, sheet.rows[:HEAD_ROWS], sheet.merges, sheet.bold))
    widths = {i: block.grid.col_count for i, block in enumerate(head) if block.grid}
    position = max(widths, default=len(head))
    while position in widths and widths.get(position - 1) == widths[position] > 2:  # an empty row cut the table in two
        position -= 1
    labels, first_row = _header(sheet, head[position] if position < len(head) else None)
    body = sheet.rows[first_row:]
    row_numbers = pa.array(range(first_row + 1, len(sheet.rows) + 1), pa.int64())
    end = _end_of_values(body)
    mark = decimal_mark(text for row in body[:: len(body) // SAMPLED_ROWS + 1] for text in row)
    columns, statistics = [], [["Column", "Number of values", "Minimum", "Maximum", "Mean", "Sum"]]
    ranges = [""]  # for each row of statistics, the cells that it is of
    for col in range(max(map(len, body), default=0)):
        texts = pa.array([row[col] if col < len(row) else "" for row in body], pa.string())
        label, (numbers, unit) = labels.get(col) or get_column_letter(col + 1), _numbers(texts, mark)
        same = {"sheet": sheet.name, "col": col + 1, "col_label": label}
        column = pa.table(
            {"row": row_numbers, "text": texts, "number": numbers}
            | {name: pa.repeat(value, len(body)) for name, value in same.items()}
        )
        columns.append(column.filter(pc.not_equal(texts, "")))
        if col < MAX_DESCRIBED_COLUMNS and (figures := _statistics(texts[:end], numbers[:end])):
            statistics.append([f"{label} ({unit})" if unit else label, *figures])
            ranges.append(f"{sheet.address(first_row, col)}:{get_column_letter(col + 1)}{first_row + end}")
    rows = sum(map(any, body))
    names = "; ".join(list(filter(None, labels.values()))[:MAX_DESCRIBED_COLUMNS])
    description = (
        f"This sheet has {rows:,} rows of values, which are in the SQL table readings. Its columns are: {names}."
    )
    blocks = [*(head[:position] if first_row else []), Block(kind="paragraph", text=description)]
    if len(statistics) > 1:
        caption = f"Statistics that Faultbook computed over rows {first_row + 1} to {first_row + end}"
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


def _end_of_values(rows: list[list[str]]) -> int:
    """Return the number of rows before any last ones that sum them up, such as a total or a mean."""
    end = len(rows)
    while end > 1 and (not any(rows[end - 1]) or any(map(SUMMARY_LABEL.fullmatch, rows[end - 1][:2]))):
        end -= 1
    return end


def _statistics(texts: Any, numbers: Any) -> list[str]:
    """Return the count, minimum, maximum, mean and sum, or nothing if a text with digits is not among the numbers."""
    count = len(numbers) - numbers.null_count
    if not count or count < pc.sum(pc.match_substring_regex(texts, r"\d")).as_py():
        return []
    return [str(count), *(f"{function(numbers).as_py():.10g}" for function in (pc.min, pc.max, pc.mean, pc.sum))]


def _numbers(texts: Any, mark: DecimalMark | None) -> tuple[Any, str]:
    """Return the column's numbers, with null for any other text, and the unit that they all have, if any.

    `mark` is the sheet's decimal mark, which the column's own numbers overrule. Without one, 1,234 is no number.
    """
    mark = decimal_mark(texts[:: len(texts) // SAMPLED_ROWS + 1].to_pylist()) or mark
    if mark:
        separators = "[ .]" if mark == "," else "[ ,]"
        is_grouped = pc.match_substring_regex(texts, rf"^[-+]?\d{{1,3}}({separators}\d{{3}})+(\D|$)")
        texts = pc.if_else(is_grouped, pc.replace_substring_regex(texts, rf"{separators}(\d)", r"\1"), texts)
    parts = pc.extract_regex(pc.replace_substring(texts, ",", ".") if mark == "," else texts, _NUMBER_AND_UNIT)
    units = pc.struct_field(parts, "unit")
    counts = pc.value_counts(units.drop_null()).to_pylist()
    unit = max(counts, key=lambda count: count["counts"])["values"] if counts else ""
    return pc.cast(pc.if_else(pc.equal(units, unit), pc.struct_field(parts, "number"), None), pa.float64()), unit
