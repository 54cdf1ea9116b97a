"""Reading order: columns one after the other, whatever order the file drew them in."""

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
    """Groups that each read from top to bottom."""
    strips = _strips(items)
    layouts = [_cut_at(strips, gutter) for gutter in _gutters(items)]
    best = max(layouts, key=lambda parts: sum(len(left) + len(right) for left, right in parts if right), default=[])
    if not any(right for _, right in best):
        return [list(items)] if items else []
    return [column for part in best for side in part for column in columns_in_order(side)]


def _strips(items: Sequence[Item]) -> list[list[Item]]:
    """Runs of items with no clear horizontal line between them."""
    strips: list[list[Item]] = []
    bottom = float("-inf")
    for item in sorted(items, key=lambda item: item.box.y0):
        if item.box.y0 >= bottom - 1:
            strips.append([])
        strips[-1].append(item)
        bottom = max(bottom, item.box.y1)
    return strips


def _gutters(items: Sequence[Item]) -> list[float]:
    """The likeliest left edges of a second column."""
    leftmost = min((item.box.x0 for item in items), default=0)
    edges = sorted(round(item.box.x0) for item in items if _weight(item) and item.box.x0 > leftmost + 60)
    by_use = sorted(((len(list(same)), edge) for edge, same in groupby(edges)), reverse=True)
    return [edge - 1.5 for _, edge in by_use[:MAX_TRIED_GUTTERS]]


def _cut_at(strips: list[list[Item]], x: float) -> list[tuple[list[Item], list[Item]]]:
    """(left, right) for each stretch of the page; `right` is empty where it is not in two columns."""

    def is_clear(strip: list[Item]) -> bool:
        return not any(item.box.x0 < x and item.box.x1 > x - MIN_GUTTER + 1.5 for item in strip)

    runs = [(clear, list(run)) for clear, run in groupby(strips, is_clear)]
    parts: list[tuple[list[Item], list[Item]]] = []

    def across(stretch: list[list[Item]]) -> None:
        if not parts or parts[-1][1]:
            parts.append(([], []))
        parts[-1][0].extend(item for strip in stretch for item in strip)

    for place, (clear, stretch) in enumerate(runs):
        # A paragraph's short last line above the columns, and a heading below them, belong to the full-width text.
        start = int(place > 0 and len(stretch[0]) == 1 and _gap(runs[place - 1][1][-1], stretch[0]) < LINE_GAP)
        is_heading = place + 1 < len(runs) and len(stretch) > 1 and len(stretch[-1]) == 1
        end = len(stretch) - (is_heading and _gap(stretch[-2], stretch[-1]) > LINE_GAP and stretch[-1][0].box.x0 < x)
        items = [item for strip in stretch[start:end] for item in strip]
        left, right = [item for item in items if item.box.x0 < x], [item for item in items if item.box.x0 >= x]
        if clear and _is_column(left) and _is_column(right):
            across(stretch[:start])
            parts.append((left, right))
            across(stretch[end:])
        else:
            across(stretch)
    return parts


def _gap(above: list[Item], below: list[Item]) -> float:
    return below[0].box.y0 - max(item.box.y1 for item in above)


def _weight(item: Item) -> int:
    return MIN_COLUMN_LINES if isinstance(item, Inset) else int(len(item.words) >= 4)


def _is_column(items: list[Item]) -> bool:
    """Terms beside their definitions and numbers beside their paragraphs are read across, not as columns."""
    prose = sum(_weight(item) for item in items)
    return prose >= MIN_COLUMN_LINES and prose >= 0.35 * len(items)
