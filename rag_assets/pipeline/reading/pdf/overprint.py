"""Find what is printed over or beside the text and is no part of it: watermarks and line numbers."""

from collections import defaultdict
from itertools import pairwise

from rag_assets.pipeline.reading.pdf.geometry import Box, Page, Word, enclosing, group_into_rows
from rag_assets.pipeline.reading.pdf.text_layer import Line

MIN_SLANT = 0.17  # the sine of ten degrees
LARGE_TYPE = 20  # points
HUGE_TYPE = 36
PALE = 0.6  # of white
MIN_NUMBERED_LINES = 4
MIN_LINE_WORDS = 5
HEADER_REACH = 4  # type sizes


def is_watermark(line: Line, lines: list[Line]) -> bool:
    """Return whether the line is slanted and pale, or lies across other lines and is slanted and large or pale and huge.

    A chart's slanted labels are small and dark, and white letters are on a dark ground.
    """
    if not line["spans"]:
        return False
    span = line["spans"][0]
    grey = sum(span["color"] >> shift & 255 for shift in (0, 8, 16)) / 765
    is_pale = 1 - (1 - grey) * span["alpha"] / 255 >= PALE and (grey < 1 or span["alpha"] < 255)
    if min(map(abs, line["dir"])) > MIN_SLANT:
        return bool(is_pale or (span["size"] >= LARGE_TYPE and _count_crossed(line, lines) > 0))
    return bool(is_pale and span["size"] >= HUGE_TYPE and _count_crossed(line, lines) > 1)


def _count_crossed(line: Line, lines: list[Line]) -> int:
    box = Box(*line["bbox"]).expanded(-line["spans"][0]["size"] / 4)
    return sum(box.touches(Box(*other["bbox"])) for other in lines if other is not line)


def line_numbers(page: Page) -> list[Word]:
    """Return the numbers that count the page's lines in a margin, as in a manuscript or a legal paper."""
    numbers = [word for word in page.words if word.text.isascii() and word.text.isdigit() and len(word.text) <= 5]
    if len(numbers) < MIN_NUMBERED_LINES:
        return []
    columns = defaultdict(list)
    for word in numbers:
        columns["left", round(word.box.x0)].append(word)
        columns["right", round(word.box.x1)].append(word)
    found: list[Word] = []
    for column in sorted(columns.values(), key=len, reverse=True):
        column = _with_neighbours(column, numbers)
        if len(column) >= MIN_NUMBERED_LINES and column[0] not in found and _counts_lines(column, page):
            found += column
    return found


def _with_neighbours(column: list[Word], numbers: list[Word]) -> list[Word]:
    """Return all the numbers above and below those of the column, however they are aligned, from top to bottom."""
    if len(column) < 2:
        return column
    box = enclosing(word.box for word in column)
    return sorted((word for word in numbers if word.box.x_overlap(box) > 0), key=lambda word: word.box.y0)


def _counts_lines(column: list[Word], page: Page) -> bool:
    """Return whether the numbers rise evenly, stand clear of all other text, and number lines of running text.

    The numbers of a list or a table begin items. These also stand beside lines that go on with a sentence.
    """
    steps = {int(below.text) - int(above.text) for above, below in pairwise(column)}
    if len(steps) > 1 or not steps <= {1, 2, 5, 10}:
        return False
    box, size = enclosing(word.box for word in column), column[0].size
    others = [word for word in page.words if word not in column]
    # A table's first column has a header above it, or rules between its numbers.
    near = [word for word in others if box.y0 - HEADER_REACH * size < word.box.y_mid < box.y1 + size]
    if any(word.box.x_overlap(box) > -0.4 * size for word in near) or sum(map(box.touches, page.h_rules)) > 1:
        return False
    rows = group_into_rows(word for word in near if word.box.y_mid > box.y0 - size)
    running = [
        above
        for above, below in pairwise(rows)
        if len(above) >= MIN_LINE_WORDS
        and above[-1].text[-1] not in ".:;"
        and below[0].text[0].islower()
        and all(second.box.x0 - first.box.x1 < 1.5 * size for first, second in pairwise(above))
    ]
    numbered = sum(any(abs(number.box.y_mid - row[0].box.y_mid) < size / 2 for number in column) for row in rows)
    return len(running) >= max(1, len(rows) / 8) and numbered * max(steps) >= 0.8 * len(rows)
