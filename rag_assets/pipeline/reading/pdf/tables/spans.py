"""Which columns each phrase of a line stands over."""

from bisect import bisect
from collections.abc import Sequence
from dataclasses import dataclass

from rag_assets.pipeline.reading.pdf.geometry import Box, Phrase, enclosing
from rag_assets.pipeline.reading.pdf.tables.lines import Line
from rag_assets.pipeline.tables.values import is_measurement


@dataclass
class Placed:
    phrase: Phrase
    first: int
    last: int

    @property
    def columns(self) -> range:
        return range(self.first, self.last + 1)


@dataclass
class PlacedLine:
    items: list[Placed]

    @property
    def box(self) -> Box:
        return enclosing(item.phrase.box for item in self.items)

    @property
    def size(self) -> float:
        return self.items[0].phrase.size

    def texts(self) -> dict[int, str]:
        texts: dict[int, str] = {}
        for item in self.items:
            texts[item.first] = f"{texts.get(item.first, '')} {item.phrase.text}".strip()
        return texts

    @property
    def is_record(self) -> bool:
        """A label, and a measurement beside it."""
        texts = self.texts()
        return 0 in texts and any(is_measurement(text) for column, text in texts.items() if column)


def place(lines: list[Line], edges: list[float]) -> list[PlacedLine]:
    inner = edges[1:-1]
    placed = []
    for line in lines:
        items: list[Placed] = []
        for phrase in line:
            slack = min(0.5 * phrase.size, phrase.box.width / 2)
            items.append(Placed(phrase, bisect(inner, phrase.box.x0 + slack), bisect(inner, phrase.box.x1 - slack)))
        placed.append(PlacedLine(items))
    return placed


def widen_group_headers(line: PlacedLine, below: PlacedLine, extents: list[Box], underlines: Sequence[Box]) -> None:
    """A header over a group of columns is narrower than the group. `extents` is the text of each column."""
    heads = [item for item in line.items if item.first > 0]
    if not heads or (any(is_measurement(item.phrase.text) for item in heads) and len(heads) > len(extents) / 2):
        return
    for item in heads:
        for rule in underlines:
            under = [column for column, extent in enumerate(extents) if rule.x0 <= extent.x_mid <= rule.x1]
            alone = sum(rule.x0 <= other.phrase.box.x_mid <= rule.x1 for other in line.items) == 1
            if alone and rule.x0 <= item.phrase.box.x_mid <= rule.x1 and under and under[0] > 0:
                item.first, item.last = min(item.first, under[0]), max(item.last, under[-1])
    if _share_equally(heads, 1, below, extents) or (
        len(line.items) > 1 and _share_equally(line.items, 0, below, extents)
    ):
        return
    for item in (item for item in heads if item.last > item.first):
        taken = {0} | {column for other in line.items if other is not item for column in other.columns}
        while (
            item.last + 1 < len(extents)
            and not {item.first - 1, item.last + 1} & taken
            and _is_centred(item, item.first - 1, item.last + 1, extents)
        ):
            item.first, item.last = item.first - 1, item.last + 1


def _share_equally(heads: list[Placed], start: int, below: PlacedLine, extents: list[Box]) -> bool:
    """Gives each head as many of the columns from `start` on, if each stands in the middle of its share."""
    share, left_over = divmod(len(extents) - start, len(heads))
    if (
        share < 2
        or left_over
        or len(below.items) <= len(heads)
        or (len(heads) == 1 and heads[0].first == heads[0].last)
    ):
        return False
    groups = [(start + i * share, start + (i + 1) * share - 1) for i in range(len(heads))]
    if not all(_is_centred(item, *group, extents) for item, group in zip(heads, groups, strict=True)):
        return False
    for item, group in zip(heads, groups, strict=True):
        item.first, item.last = group
    return True


def _is_centred(item: Placed, first: int, last: int, extents: list[Box]) -> bool:
    group = enclosing(extents[first : last + 1])
    within = first <= item.first and item.last <= last
    return within and abs(item.phrase.box.x_mid - group.x_mid) < 0.35 * group.width / (last - first + 1)


def column_extents(lines: list[PlacedLine], edges: list[float]) -> list[Box]:
    boxes: list[list[Box]] = [[] for _ in edges[1:]]
    for item in (item for line in lines for item in line.items if item.first == item.last):
        boxes[item.first].append(item.phrase.box)
    return [enclosing(own) if own else Box(edges[i], 0, edges[i + 1], 0) for i, own in enumerate(boxes)]
