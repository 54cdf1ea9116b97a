"""Decide whether a grid is a table, and not prose, a list, a contents page or a chart."""

import re

from rag_assets.pipeline.parsed.blocks import GridCell
from rag_assets.pipeline.reading.pdf.geometry import Page
from rag_assets.pipeline.reading.pdf.tables.fill import FoundTable
from rag_assets.pipeline.reading.pdf.tables.regions import LIST_MARKER


def is_table(table: FoundTable, page: Page, *, ruled: bool) -> bool:
    """Return whether the grid is a real table. A ruled grid is not tested for being prose or a contents page."""
    rows = [row for row in table.grid.rows() if row]
    filled_cells = [cell for row in rows for cell in row]
    if sum(len(row) > 1 for row in rows) < 2 or _is_chart(table, page, filled_cells):
        return False
    word_counts = [len(cell.text.split()) for cell in filled_cells]
    if max(word_counts) > max(100, 0.6 * sum(word_counts)):
        return False  # a frame around a page of text
    return ruled or not (_is_prose(rows, word_counts) or _is_contents(rows, table))


def _is_chart(table: FoundTable, page: Page, filled_cells: list[GridCell]) -> bool:
    """Return whether the grid holds so little text that it is probably a chart's gridlines."""
    box = table.box
    filled_share = sum(cell.row_span * cell.col_span for cell in filled_cells) / (
        table.grid.row_count * table.grid.col_count
    )
    marks = [mark for mark in (*page.curves, *page.images) if box.contains_centre(mark) and mark.area < 1.2 * box.area]
    is_drawn_on = any(max(mark.width, mark.height) > 25 and min(mark.width, mark.height) > 6 for mark in marks)
    text_share = sum(word.box.area for word in table.words) / box.area
    is_sparse = len(filled_cells) < 0.6 * len(table.grid.cells)
    return (
        filled_share < 0.25
        or text_share < 0.025
        or (text_share < 0.12 and is_sparse and (is_drawn_on or text_share < 0.05))
    )


def _is_prose(rows: list[list[GridCell]], word_counts: list[int]) -> bool:
    """Return whether the cells are running text or the items of a list."""
    if all(count > 5 for count in word_counts) or sum(count <= 4 for count in word_counts) < 0.15 * len(word_counts):
        return True
    multi_cell_rows = [row for row in rows if len(row) > 1]
    list_items = sum(
        len(row) == 2 and bool(LIST_MARKER.fullmatch(row[0].text)) and len(row[1].text.split()) > 6
        for row in multi_cell_rows
    )
    return list_items > 0.6 * len(multi_cell_rows)


def _is_contents(rows: list[list[GridCell]], table: FoundTable) -> bool:
    """Return whether the rows are a table of contents: titles, each with a page number that never goes down."""
    entries = [row for row in rows if len(row) > 1]
    numbers = [int(row[-1].text) for row in entries if re.fullmatch(r"\d{1,3}", row[-1].text)]
    titled_entries = sum(len(row) <= 3 and len(row[-2].text.split()) > 1 for row in entries)
    has_leaders = sum("...." in word.text or word.text == "." for word in table.words) >= len(entries)
    has_header = not re.fullmatch(r"(?i)\d{1,3}|[ivx]+|page(?: no\.?)?", entries[0][-1].text)
    return (
        not has_header
        and len(numbers) > 0.8 * len(entries) > 2
        and numbers == sorted(numbers)
        and (has_leaders or titled_entries > len(entries) / 2)
    )
