"""Join the parts of a table that runs over several pages."""

import re
from itertools import pairwise

from rag_assets.pipeline.parsed.blocks import Block, Grid
from rag_assets.pipeline.parsed.captions import caption_label
from rag_assets.pipeline.tables.headers import count_header_rows, is_form
from rag_assets.pipeline.tables.values import is_value

_CONTINUED = re.compile(r"(?i)\bcont(?:inued|['’]?d|\.)")


def join_continued_tables(blocks: list[Block]) -> tuple[list[Block], list[tuple[int, str]]]:
    """Return the blocks with continued tables joined, and (page, text) of each repeated header or caption dropped."""
    joined: list[Block] = []
    left_out: list[tuple[int, str]] = []
    table: Block | None = None
    for block in blocks:
        repeated_rows = _repeated_rows(table, block) if table else None
        if table and table.grid and block.grid and repeated_rows is not None:
            header_texts = [cell.text for cell in block.grid.cells if cell.row < repeated_rows]
            left_out.append((block.page or 0, " ".join(header_texts)))
            if table.caption is None:
                table.caption, table.caption_page = block.caption, block.caption_page
            elif block.caption:
                left_out.append((block.caption_page or 0, block.caption))
            shift = table.grid.row_count - repeated_rows
            moved_cells = [
                cell.model_copy(update={"row": cell.row + shift})
                for cell in block.grid.cells
                if cell.row >= repeated_rows
            ]
            table.grid.cells = [*table.grid.cells, *moved_cells]
            continue
        joined.append(block)
        if block.kind == "table":
            table = block
        elif block.kind != "footnote" and not (len(block.text.split()) <= 6 and _CONTINUED.search(block.text)):
            table = None
    return joined, [(page, text) for page, text in left_out if text]


def _repeated_rows(table: Block, block: Block) -> int | None:
    """Return how many of the block's rows repeat the table's header, or None if it does not continue the table."""
    first, second = table.grid, block.grid
    if not first or not second or block.page != (first.cells[-1].page or 0) + 1 or first.col_count != second.col_count:
        return None
    if table.caption and block.caption and caption_label(table.caption) != caption_label(block.caption):
        return None
    header_rows = count_header_rows(first)
    if header_rows and _comparable_texts(first)[:header_rows] == _comparable_texts(second)[:header_rows]:
        return (
            header_rows
            if all(cell.row >= header_rows or cell.row + cell.row_span <= header_rows for cell in second.cells)
            else None
        )
    columns = zip(pairwise(first.col_edges), pairwise(second.col_edges), strict=True)
    aligned = all(
        min(upper[1], lower[1]) - max(upper[0], lower[0]) > 0.4 * min(upper[1] - upper[0], lower[1] - lower[0])
        for upper, lower in columns
    )
    if not aligned or is_form(first) != is_form(second):
        return None
    last_row, next_row = first.rows()[-1], second.rows()[0]
    value_columns = [{cell.col for cell in row if is_value(cell.text)} for row in (last_row, next_row)]
    looks_like_header = all(cell.bold for cell in next_row) and not all(cell.bold for cell in last_row)
    return None if looks_like_header or (value_columns[0] and not value_columns[0] & value_columns[1]) else 0


def _comparable_texts(grid: Grid) -> list[list[str]]:
    """Return the cell texts of each row in lower case and without spaces."""
    return [[cell.text.casefold().replace(" ", "") for cell in row] for row in grid.rows()]
