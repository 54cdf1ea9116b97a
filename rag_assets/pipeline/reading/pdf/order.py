"""Put a page's items in reading order: column by column, whatever order the file drew them in."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from rag_assets.pipeline.parsed.blocks import Block
from rag_assets.pipeline.reading.pdf.geometry import Box, Phrase

MIN_GUTTER = 7.0
LINE_GAP = 7.0  # points; more than this is not the next line of a paragraph
MIN_COLUMN_LINES = 3
MAX_TRIED_GUTTERS = 12


@dataclass(frozen=True, eq=False)
class Inset:
    """A table or a figure, which is read as one piece."""

    box: Box
    block: Block


Item = Phrase | Inset


def columns_in_order(items: Sequence[Item]) -> list[list[Item]]:
    """Return a page's items grouped into columns, with the columns in reading order.

    A full-width stretch counts as a column. The items within a column are not necessarily sorted from top to bottom.
    """
    strips = _strips(items)
    layouts = [_split_at_gutter(strips, gutter) for gutter in _gutters(items)]
    best = max(layouts, key=lambda parts: sum(len(left) + len(right) for left, right in parts if right), default=[])
    if not any(right for _, right in best):
        return [list(items)] if items else []
    return [column for part in best for side in part for column in columns_in_order(side)]


def _strips(items: Sequence[Item]) -> list[list[Item]]:
    """Return the items grouped into horizontal strips, with a new strip at each gap across the whole width."""
    strips: list[list[Item]] = []
    bottom = float("-inf")
    for item in sorted(items, key=lambda item: item.box.y0):
        if item.box.y0 >= bottom - 1:
            strips.append([])
        strips[-1].append(item)
        bottom = max(bottom, item.box.y1)
    return strips


def _gutters(items: Sequence[Item]) -> list[float]:
    """Return the likeliest x positions for the left edge of a second column."""
    leftmost = min((item.box.x0 for item in items), default=0)
    edges = sorted(round(item.box.x0) for item in items if _prose_weight(item) and item.box.x0 > leftmost + 60)
    edges_by_count = sorted(((len(list(equal_edges)), edge) for edge, equal_edges in groupby(edges)), reverse=True)
    return [edge - 1.5 for _, edge in edges_by_count[:MAX_TRIED_GUTTERS]]


def _split_at_gutter(strips: list[list[Item]], x: float) -> list[tuple[list[Item], list[Item]]]:
    """Return the items (left, right) of `x` for each stretch of the page. A full-width stretch is all in `left`."""

    def is_clear(strip: list[Item]) -> bool:
        return not any(item.box.x0 < x and item.box.x1 > x - MIN_GUTTER + 1.5 for item in strip)

    runs = [(clear, list(run)) for clear, run in groupby(strips, is_clear)]
    parts: list[tuple[list[Item], list[Item]]] = []

    def add_full_width(stretch: list[list[Item]]) -> None:
        """Add the strips as full-width text."""
        if not parts or parts[-1][1]:
            parts.append(([], []))
        parts[-1][0].extend(item for strip in stretch for item in strip)

    for index, (clear, stretch) in enumerate(runs):
        # A paragraph's short last line above the columns, and a heading below them, belong to the full-width text.
        start = int(index > 0 and len(stretch[0]) == 1 and _vertical_gap(runs[index - 1][1][-1], stretch[0]) < LINE_GAP)
        is_heading = index + 1 < len(runs) and len(stretch) > 1 and len(stretch[-1]) == 1
        end = len(stretch) - (
            is_heading and _vertical_gap(stretch[-2], stretch[-1]) > LINE_GAP and stretch[-1][0].box.x0 < x
        )
        items = [item for strip in stretch[start:end] for item in strip]
        left, right = [item for item in items if item.box.x0 < x], [item for item in items if item.box.x0 >= x]
        if clear and _is_column(left) and _is_column(right):
            add_full_width(stretch[:start])
            parts.append((left, right))
            add_full_width(stretch[end:])
        else:
            add_full_width(stretch)
    return parts


def _vertical_gap(above: list[Item], below: list[Item]) -> float:
    return below[0].box.y0 - max(item.box.y1 for item in above)


def _prose_weight(item: Item) -> int:
    """Return how many lines of prose the item counts as. A table or a figure counts as enough for a column."""
    return MIN_COLUMN_LINES if isinstance(item, Inset) else int(len(item.words) >= 4)


def _is_column(items: list[Item]) -> bool:
    """Return whether the items hold at least MIN_COLUMN_LINES lines of prose, and enough of it for their number.

    Terms beside their definitions and numbers beside their paragraphs are read across, not as columns.
    """
    prose_lines = sum(_prose_weight(item) for item in items)
    return prose_lines >= MIN_COLUMN_LINES and prose_lines >= 0.35 * len(items)
