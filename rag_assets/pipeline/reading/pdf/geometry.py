"""Boxes, words and phrases on an upright page, measured in points from its top left corner."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from statistics import median
from typing import NamedTuple, Protocol, TypeVar

from rag_assets.pipeline.parsed.blocks import Block


class Box(NamedTuple):
    """A rectangle given by its top left (x0, y0) and bottom right (x1, y1) corners."""

    x0: float
    y0: float
    x1: float
    y1: float

    @property
    def width(self) -> float:
        return self.x1 - self.x0

    @property
    def height(self) -> float:
        return self.y1 - self.y0

    @property
    def area(self) -> float:
        return self.width * self.height

    @property
    def x_mid(self) -> float:
        return (self.x0 + self.x1) / 2

    @property
    def y_mid(self) -> float:
        return (self.y0 + self.y1) / 2

    def contains_centre(self, other: "Box") -> bool:
        """Return whether the other box's centre is inside this box."""
        return self.x0 <= other.x_mid <= self.x1 and self.y0 <= other.y_mid <= self.y1

    def x_overlap(self, other: "Box") -> float:
        """Return the width that the two boxes share, which is negative if there is a gap between them."""
        return min(self.x1, other.x1) - max(self.x0, other.x0)

    def y_overlap(self, other: "Box") -> float:
        """Return the height that the two boxes share, which is negative if there is a gap between them."""
        return min(self.y1, other.y1) - max(self.y0, other.y0)

    def touches(self, other: "Box") -> bool:
        """Return whether the two boxes touch or overlap."""
        return self.x_overlap(other) >= 0 and self.y_overlap(other) >= 0

    def moved(self, right: float, down: float) -> "Box":
        return Box(self.x0 + right, self.y0 + down, self.x1 + right, self.y1 + down)

    def expanded(self, margin: float) -> "Box":
        """Return the box with `margin` added on every side."""
        return Box(self.x0 - margin, self.y0 - margin, self.x1 + margin, self.y1 + margin)


def enclosing(boxes: Iterable[Box]) -> Box:
    """Return the smallest box that contains all the boxes."""
    x0, y0, x1, y1 = zip(*boxes, strict=True)
    return Box(min(x0), min(y0), max(x1), max(y1))


@dataclass(slots=True, eq=False)
class Word:
    """A word on a page, with its box and font. `size` is the type size in points.

    `run` is shared by words that the file wrote as one line. `turned` words run across the page's main direction.
    """

    text: str
    box: Box
    size: float
    bold: bool = False
    italic: bool = False
    run: int = 0
    turned: bool = False
    set_apart: bool = False  # positioned by a jump, on a page whose other words follow a typed space


@dataclass(slots=True, eq=False)
class Phrase:
    """A sequence of words that follow one another on a line."""

    words: list[Word]
    box: Box = field(init=False)

    def __post_init__(self) -> None:
        self.box = enclosing(word.box for word in self.words)

    @property
    def text(self) -> str:
        return " ".join(word.text for word in self.words)

    @property
    def size(self) -> float:
        """The median type size of the words, in points."""
        return median(word.size for word in self.words)

    @property
    def bold(self) -> bool:
        return all(word.bold for word in self.words if any(c.isalpha() for c in word.text)) and self.words[-1].bold

    @property
    def italic(self) -> bool:
        return all(word.italic for word in self.words if word.text.isalpha()) and self.words[-1].italic


class Boxed(Protocol):
    """Anything that has a box on the page."""

    @property
    def box(self) -> Box: ...


B = TypeVar("B", bound=Boxed)


def group_into_rows(items: Iterable[B]) -> list[list[B]]:
    """Return rows of the items that are level with one another, top to bottom, each row from left to right."""
    rows: list[list[B]] = []
    for item in sorted(items, key=lambda item: item.box.y_mid):
        first = rows[-1][0].box if rows else None
        if first and item.box.y_mid - first.y_mid <= 0.45 * min(first.height, item.box.height):
            rows[-1].append(item)
        else:
            rows.append([item])
    return [sorted(row, key=lambda item: item.box.x0) for row in rows]


def text_by_rows(words: Iterable[Word]) -> str:
    """Return the words as text, with a line for each row."""
    return "\n".join(" ".join(word.text for word in row) for row in group_into_rows(words))


def phrases_of(words: Sequence[Word]) -> list[Phrase]:
    """Return the words as phrases: the file's lines, cut at wide gaps and joined where only a space separates them."""
    runs: dict[int, list[Word]] = {}
    for word in words:
        runs.setdefault(word.run, []).append(word)
    turned, pieces = [], []
    for run in runs.values():
        if run[0].turned:
            turned.append(Phrase(run))
            continue
        start = 0
        for end in range(1, len(run) + 1):
            if end == len(run) or not -run[end].size < run[end].box.x0 - run[end - 1].box.x1 < 1.5 * run[end].size:
                pieces.append(Phrase(run[start:end]))
                start = end
    joined: list[Phrase] = []
    for row in group_into_rows(pieces):
        for position, piece in enumerate(row):
            if position and piece.box.x0 - joined[-1].box.x1 < 0.6 * piece.words[0].size:
                joined[-1] = Phrase(joined[-1].words + piece.words)
            else:
                joined.append(piece)
    return joined + turned


@dataclass
class Page:
    """An upright PDF page, with its words and what is drawn on it. `number` counts from 1.

    `h_rules` and `v_rules` are horizontal and vertical lines, and `shades` are filled areas. `turn` is the degrees
    clockwise from the page as a viewer shows it to upright, and `to_viewer` is the matrix that maps coordinates back.
    """

    number: int
    box: Box
    words: list[Word] = field(default_factory=list)
    h_rules: list[Box] = field(default_factory=list)
    v_rules: list[Box] = field(default_factory=list)
    shades: list[Box] = field(default_factory=list)
    squares: list[Box] = field(default_factory=list)  # outlines of the size of a tick box
    curves: list[Box] = field(default_factory=list)
    images: list[Box] = field(default_factory=list)
    turn: int = 0
    to_viewer: tuple[float, ...] = (1, 0, 0, 1, 0, 0)
    ocr: bool = False
    notes: list[Block] = field(default_factory=list)  # its annotations

    def viewer_box(self, box: Box) -> list[float]:
        """Return the box as [x0, y0, x1, y1] on the page as a viewer shows it."""
        a, b, c, d, e, f = self.to_viewer
        xs, ys = zip(*((a * x + c * y + e, b * x + d * y + f) for x, y in (box[:2], box[2:])), strict=True)
        return [round(value, 1) for value in (min(xs), min(ys), max(xs), max(ys))]
