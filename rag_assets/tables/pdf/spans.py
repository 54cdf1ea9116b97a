"""Which columns each phrase of a line stands over."""

from bisect import bisect
from collections.abc import Sequence
from dataclasses import dataclass

from rag_assets.reading.pdf.geometry import Box, Phrase, enclosing
from rag_assets.tables.pdf.lines import Line
from rag_assets.tables.values import is_measurement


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
        placed.append(PlacedLine([part for item in items for part in _split_at_edges(item, inner, len(items))]))
    return placed


def _split_at_edges(item: Placed, inner: list[float], neighbours: int) -> list[Placed]:
    """Cells set so close that they read as one phrase part again where each edge falls in a wide space."""
    words = item.phrase.words
    spaces = sorted(b.box.x0 - a.box.x1 for a, b in zip(words, words[1:], strict=False))
    for cut in range(1, len(words)):
        before, after = words[cut - 1].box, words[cut].box
        is_wide = (
            after.x0 - before.x1 > max(1.35 * spaces[0], 0.3 * words[cut].size)
            or len(spaces) == 1
            and neighbours > len(inner) - 1 > 0
        )
        edge = bisect(inner, before.x_mid)
        if item.first <= edge < item.last and before.x1 - 2 < inner[edge] < after.x0 + 2 and is_wide and neighbours > 1:
            rest = Placed(Phrase(words[cut:]), edge + 1, item.last)
            return [Placed(Phrase(words[:cut]), item.first, edge), *_split_at_edges(rest, inner, neighbours)]
    return [item]


def widen_group_headers(line: PlacedLine, below: PlacedLine, extents: list[Box], underlines: Sequence[Box]) -> None:
    """A header over a group of columns is narrower than the group. `extents` is the text of each column."""
    heads = [item for item in line.items if item.first > 0]
    if not heads or any(is_measurement(item.phrase.text) for item in heads) and len(heads) > len(extents) / 2:
        return
    for item in heads:
        for rule in underlines:
            under = [column for column, extent in enumerate(extents) if rule.x0 <= extent.x_mid <= rule.x1]
            alone = sum(rule.x0 <= other.phrase.box.x_mid <= rule.x1 for other in line.items) == 1
            if alone and rule.x0 <= item.phrase.box.x_mid <= rule.x1 and under and under[0] > 0:
                item.first, item.last = min(item.first, under[0]), max(item.last, under[-1])
    share, left_over = divmod(len(extents) - 1, len(heads))
    groups = [(1 + i * share, (i + 1) * share) for i in range(len(heads))]
    is_crossing = any(item.last > item.first for item in heads)
    if share > 1 and not left_over and (is_crossing or len(heads) > 1) and len(below.items) > len(heads):
        if all(_is_centred(item, first, last, extents) for item, (first, last) in zip(heads, groups, strict=True)):
            for item, (first, last) in zip(heads, groups, strict=True):
                item.first, item.last = first, last
            return
    for item in (item for item in heads if item.last > item.first):
        taken = {0} | {column for other in line.items if other is not item for column in other.columns}
        while (
            item.last + 1 < len(extents)
            and not {item.first - 1, item.last + 1} & taken
            and _is_centred(item, item.first - 1, item.last + 1, extents)
        ):
            item.first, item.last = item.first - 1, item.last + 1


def _is_centred(item: Placed, first: int, last: int, extents: list[Box]) -> bool:
    group = enclosing(extents[first : last + 1])
    within = first <= item.first and item.last <= last
    return within and abs(item.phrase.box.x_mid - group.x_mid) < 0.35 * group.width / (last - first + 1)


def column_extents(lines: list[PlacedLine], edges: list[float]) -> list[Box]:
    boxes: list[list[Box]] = [[] for _ in edges[1:]]
    for item in (item for line in lines for item in line.items if item.first == item.last):
        boxes[item.first].append(item.phrase.box)
    return [enclosing(own) if own else Box(edges[i], 0, edges[i + 1], 0) for i, own in enumerate(boxes)]
