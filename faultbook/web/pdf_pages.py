"""Rendering a PDF's page as an image, and finding where on it a quote stands."""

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
MIN_MATCHED_SHARE = 0.7
_MUPDF_LOCK = Lock()  # MuPDF is not safe in threads

Box = tuple[float, float, float, float]


@contextmanager
def _open_page(path: Path, number: int) -> Iterator[pymupdf.Page]:
    """Yield the PDF's page of this number, counted from 1, while holding the MuPDF lock.

    Raise FaultbookError if MuPDF cannot read the page, or the number is past the last page.
    """
    try:
        with _MUPDF_LOCK, pymupdf.open(path) as pdf:
            yield pdf[number - 1]
    except (RuntimeError, IndexError, pymupdf.mupdf.FzErrorBase) as error:
        raise FaultbookError(f"Page {number} cannot be shown: {error}") from error


def page_png(path: Path, number: int) -> bytes:
    """Return the PDF's page of this number, counted from 1, as a PNG."""
    with _open_page(path, number) as page:
        scale = LONG_SIDE_PIXELS / max(page.rect.width, page.rect.height)
        return bytes(page.get_pixmap(matrix=pymupdf.Matrix(scale, scale)).tobytes("png"))


def size_and_boxes(path: Path, number: int, quotes: list[str]) -> tuple[tuple[float, float], list[list[Box]]]:
    """Return the (width, height) of a page, counted from 1, and for each quote an (x0, y0, x1, y1) box of each line.

    Both are in points, with the page rotated as a viewer shows it. A quote that is not found, as on a scan, has no box.
    """
    with _open_page(path, number) as page:
        page_words = [
            (word, pymupdf.Rect(entry[:4]), entry[5:7]) for entry in page.get_text("words") for word in words(entry[4])
        ]
        boxes = []
        for quote in quotes:
            lines: dict[object, pymupdf.Rect] = defaultdict(pymupdf.Rect)
            for position in _quote_positions(words(quote), [word for word, _, _ in page_words]):
                lines[page_words[position][2]] |= page_words[position][1]
            boxes.append([tuple(line * page.rotation_matrix) for line in lines.values()])
        return (page.rect.width, page.rect.height), boxes


def _quote_positions(quote: list[str], page: list[str]) -> list[int]:
    """Return the indexes in `page` of the words that match `quote`, and of the words in short gaps between them.

    The list is empty if less than MIN_MATCHED_SHARE of the quote matches, since a mark on wrong words would mislead.
    """
    blocks = SequenceMatcher(None, page, quote, autojunk=False).get_matching_blocks()
    longest = max(blocks, key=lambda block: block.size)
    near = [block for block in blocks if block.size > 2 or abs((block.a - block.b) - (longest.a - longest.b)) <= 4]
    positions = [position for block in near for position in range(block.a, block.a + block.size)]
    if len(positions) < MIN_MATCHED_SHARE * len(quote):
        return []
    # A word that is hyphenated over two lines matches nothing, and lies in a short gap.
    gaps = [
        position
        for first, second in pairwise(positions)
        if second - first <= 4
        for position in range(first + 1, second)
    ]
    return sorted([*positions, *gaps])
