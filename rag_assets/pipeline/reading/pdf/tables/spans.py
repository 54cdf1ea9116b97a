"""Work out which columns each phrase of a table line spans."""

from bisect import bisect
from collections.abc import Sequence
from dataclasses import dataclass

from rag_assets.pipeline.reading.pdf.geometry import Box, Phrase, enclosing
from rag_assets.pipeline.reading.pdf.tables.lines import Line
from rag_assets.pipeline.tables.values import is_measurement


@dataclass
class PlacedPhrase:
    """A phrase with the first and last columns that it spans."""

    phrase: Phrase
    first: int
    last: int

    @property
    def columns(self) -> range:
        return range(self.first, self.last + 1)


@dataclass
class PlacedLine:
    """A table line whose phrases have been assigned to columns."""

    items: list[PlacedPhrase]

    @property
    def box(self) -> Box:
        return enclosing(item.phrase.box for item in self.items)

    @property
    def size(self) -> float:
        return self.items[0].phrase.size

    def texts(self) -> dict[int, str]:
        """Return the line's text by the column in which it begins."""
        texts: dict[int, str] = {}
        for item in self.items:
            texts[item.first] = f"{texts.get(item.first, '')} {item.phrase.text}".strip()
        return texts

    @property
    def is_record(self) -> bool:
        """Return whether the line has a label in the first column and a measurement beside it."""
        texts = self.texts()
        return 0 in texts and any(is_measurement(text) for column, text in texts.items() if column)


def assign_columns(lines: list[Line], edges: list[float]) -> list[PlacedLine]:
    """Return the lines with each phrase assigned to the columns that it spans. `edges` are from `column_edges`."""
    inner_edges = edges[1:-1]
    placed_lines = []
    for line in lines:
        items: list[PlacedPhrase] = []
        for phrase in line:
            slack = min(0.5 * phrase.size, phrase.box.width / 2)
            items.append(
                PlacedPhrase(
                    phrase, bisect(inner_edges, phrase.box.x0 + slack), bisect(inner_edges, phrase.box.x1 - slack)
                )
            )
        placed_lines.append(PlacedLine(items))
    return placed_lines


def widen_group_headers(line: PlacedLine, below: PlacedLine, extents: list[Box], underlines: Sequence[Box]) -> None:
    """Widen, in place, each header in `line` that stands over several columns so that it spans them all.

    `below` is the next line, `extents` the box of each column's text, and `underlines` the rules just under `line`.
    """
    headers = [item for item in line.items if item.first > 0]
    if not headers or (any(is_measurement(item.phrase.text) for item in headers) and len(headers) > len(extents) / 2):
        return
    for item in headers:
        for rule in underlines:
            underlined_columns = [column for column, extent in enumerate(extents) if rule.x0 <= extent.x_mid <= rule.x1]
            is_only_header = sum(rule.x0 <= other.phrase.box.x_mid <= rule.x1 for other in line.items) == 1
            if (
                is_only_header
                and rule.x0 <= item.phrase.box.x_mid <= rule.x1
                and underlined_columns
                and underlined_columns[0] > 0
            ):
                item.first, item.last = min(item.first, underlined_columns[0]), max(item.last, underlined_columns[-1])
    if _share_columns_equally(headers, 1, below, extents) or (
        len(line.items) > 1 and _share_columns_equally(line.items, 0, below, extents)
    ):
        return
    for item in (item for item in headers if item.last > item.first):
        taken_columns = {0} | {column for other in line.items if other is not item for column in other.columns}
        while (
            item.last + 1 < len(extents)
            and not {item.first - 1, item.last + 1} & taken_columns
            and _is_centred(item, item.first - 1, item.last + 1, extents)
        ):
            item.first, item.last = item.first - 1, item.last + 1


def _share_columns_equally(headers: list[PlacedPhrase], start: int, below: PlacedLine, extents: list[Box]) -> bool:
    """Give each header an equal share of the columns from `start` on, if each is centred over its share.

    Returns whether the columns were shared out.
    """
    share, left_over = divmod(len(extents) - start, len(headers))
    if (
        share < 2
        or left_over
        or len(below.items) <= len(headers)
        or (len(headers) == 1 and headers[0].first == headers[0].last)
    ):
        return False
    groups = [(start + i * share, start + (i + 1) * share - 1) for i in range(len(headers))]
    if not all(_is_centred(item, *group, extents) for item, group in zip(headers, groups, strict=True)):
        return False
    for item, group in zip(headers, groups, strict=True):
        item.first, item.last = group
    return True


def _is_centred(item: PlacedPhrase, first: int, last: int, extents: list[Box]) -> bool:
    """Return whether the phrase lies within the columns `first` to `last` and is centred over them."""
    group = enclosing(extents[first : last + 1])
    within = first <= item.first and item.last <= last
    return within and abs(item.phrase.box.x_mid - group.x_mid) < 0.35 * group.width / (last - first + 1)


def column_extents(lines: list[PlacedLine], edges: list[float]) -> list[Box]:
    """Return the box around each column's text, ignoring spanning phrases. An empty column gets its edges' width."""
    boxes: list[list[Box]] = [[] for _ in edges[1:]]
    for item in (item for line in lines for item in line.items if item.first == item.last):
        boxes[item.first].append(item.phrase.box)
    return [
        enclosing(column_boxes) if column_boxes else Box(edges[i], 0, edges[i + 1], 0)
        for i, column_boxes in enumerate(boxes)
    ]
