"""A PDF's page as a picture, and where on it a quote stands."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from difflib import SequenceMatcher
from itertools import pairwise
from pathlib import Path
from threading import Lock

import pymupdf

from rag_store.errors import FaultbookError
from rag_store.language.text import words

LONG_SIDE_PIXELS = 1800
MIN_FOUND = 0.7
_ONE_AT_A_TIME = Lock()  # MuPDF is not safe in threads

Box = tuple[float, float, float, float]


@contextmanager
def _opened(path: Path, number: int) -> Iterator[pymupdf.Page]:
    try:
        with _ONE_AT_A_TIME, pymupdf.open(path) as pdf:
            yield pdf[number - 1]
    except (RuntimeError, IndexError, pymupdf.mupdf.FzErrorBase) as error:
        raise FaultbookError(f"Page {number} cannot be shown: {error}") from error


def picture(path: Path, number: int) -> bytes:
    with _opened(path, number) as page:
        scale = LONG_SIDE_PIXELS / max(page.rect.width, page.rect.height)
        return bytes(page.get_pixmap(matrix=pymupdf.Matrix(scale, scale)).tobytes("png"))


def size_and_boxes(path: Path, number: int, quotes: list[str]) -> tuple[tuple[float, float], list[Box]]:
    """A box for each line of each quote, as a viewer shows the page. A scan has no words, and so no boxes."""
    with _opened(path, number) as page:
        placed = [(word, pymupdf.Rect(one[:4]), one[5:7]) for one in page.get_text("words") for word in words(one[4])]
        boxes = []
        for quote in quotes:
            lines: dict[object, pymupdf.Rect] = defaultdict(pymupdf.Rect)
            for place in _places_of(words(quote), [word for word, _, _ in placed]):
                lines[placed[place][2]] |= placed[place][1]
            boxes += [tuple(line * page.rotation_matrix) for line in lines.values()]
        return (page.rect.width, page.rect.height), boxes


def _places_of(quote: list[str], page: list[str]) -> list[int]:
    """None at all if most of it is not found: a mark on the wrong words would mislead."""
    blocks = SequenceMatcher(None, page, quote, autojunk=False).get_matching_blocks()
    longest = max(blocks, key=lambda block: block.size)
    near = [one for one in blocks if one.size > 2 or abs((one.a - one.b) - (longest.a - longest.b)) <= 4]
    places = [place for block in near for place in range(block.a, block.a + block.size)]
    if len(places) < MIN_FOUND * len(quote):
        return []
    # A word that is hyphenated over two lines matches nothing, and lies in a short gap.
    gaps = [place for first, second in pairwise(places) if second - first <= 4 for place in range(first + 1, second)]
    return sorted([*places, *gaps])
