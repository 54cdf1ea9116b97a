"""Whether a grid is a table, and not prose, a list, a contents page or a chart."""

import re

from rag_assets.pipeline.parsed.blocks import GridCell
from rag_assets.pipeline.reading.pdf.geometry import Page
from rag_assets.pipeline.reading.pdf.tables.fill import FoundTable
from rag_assets.pipeline.reading.pdf.tables.regions import LIST_MARKER


def is_table(found: FoundTable, page: Page, *, ruled: bool) -> bool:
    rows = [row for row in found.grid.rows() if row]
    filled = [cell for row in rows for cell in row]
    if sum(len(row) > 1 for row in rows) < 2 or _is_chart(found, page, filled):
        return False
    lengths = [len(cell.text.split()) for cell in filled]
    if max(lengths) > max(100, 0.6 * sum(lengths)):
        return False  # a frame around a page of text
    return ruled or not (_is_prose(rows, lengths) or _is_contents(rows, found))


def _is_chart(found: FoundTable, page: Page, filled: list[GridCell]) -> bool:
    box = found.box
    covered = sum(cell.row_span * cell.col_span for cell in filled) / (found.grid.row_count * found.grid.col_count)
    marks = [mark for mark in (*page.curves, *page.images) if box.holds(mark) and mark.area < 1.2 * box.area]
    is_drawn_on = any(max(mark.width, mark.height) > 25 and min(mark.width, mark.height) > 6 for mark in marks)
    inked = sum(word.box.area for word in found.words) / box.area
    is_sparse = len(filled) < 0.6 * len(found.grid.cells)
    return covered < 0.25 or inked < 0.025 or (inked < 0.12 and is_sparse and (is_drawn_on or inked < 0.05))


def _is_prose(rows: list[list[GridCell]], lengths: list[int]) -> bool:
    if all(length > 5 for length in lengths) or sum(length <= 4 for length in lengths) < 0.15 * len(lengths):
        return True
    pairs = [row for row in rows if len(row) > 1]
    listed = sum(
        len(row) == 2 and bool(LIST_MARKER.fullmatch(row[0].text)) and len(row[1].text.split()) > 6 for row in pairs
    )
    return listed > 0.6 * len(pairs)


def _is_contents(rows: list[list[GridCell]], found: FoundTable) -> bool:
    """Titles, each followed by a page number that never goes down."""
    entries = [row for row in rows if len(row) > 1]
    numbers = [int(row[-1].text) for row in entries if re.fullmatch(r"\d{1,3}", row[-1].text)]
    worded = sum(len(row) <= 3 and len(row[-2].text.split()) > 1 for row in entries)
    has_leaders = sum("...." in word.text or word.text == "." for word in found.words) >= len(entries)
    has_header = not re.fullmatch(r"(?i)\d{1,3}|[ivx]+|page(?: no\.?)?", entries[0][-1].text)
    return (
        not has_header
        and len(numbers) > 0.8 * len(entries) > 2
        and numbers == sorted(numbers)
        and (has_leaders or worded > len(entries) / 2)
    )
