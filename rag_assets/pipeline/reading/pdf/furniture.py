"""Running headers, footers and page numbers."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from rag_assets.pipeline.parsed.captions import caption_kind
from rag_assets.pipeline.reading.pdf.geometry import Page, Phrase, enclosing, in_rows, phrases_of

EDGE_SHARE = 0.14
EDGE_ROWS = 4
_BARE_NUMBER = re.compile(r"(?<![\w/])(?<!\d[.,])(?<![A-Z]{2}-)\d{1,4}(?![\w/]|[.,]\d)")
_PAGE_NUMBER = re.compile(r"(?i)(?:page\s+)?[-–—]?\s?(?:\d{1,4}|[ivx]{1,5})\s?[-–—]?(?:\s*(?:of|/)\s*\d{1,4})?")

Key = tuple[str, tuple[int, ...], int | None]


def remove_furniture(pages: list[Page], body_size: float) -> dict[int, list[str]]:
    """Takes the furniture out of the pages' words, and returns it by page number."""
    rows = {page.number: in_rows(p for p in phrases_of(page.words) if not p.words[0].turned) for page in pages}
    places: dict[Key, list[tuple[int, float]]] = defaultdict(list)
    for page in pages:
        for edge in _edges(page, rows[page.number]):
            for phrase in (phrase for row in edge for phrase in row):
                for key in _keys(phrase, page):
                    places[key].append((page.number, _inset(phrase, page)))

    def repeats(phrase: Phrase, page: Page) -> bool:
        needed = 2.0 if len(pages) <= 6 else 3.0
        if phrase.size > 1.15 * body_size:
            needed = max(needed, 0.6 * len(pages))  # a heading may well stand at the top of a few pages
        inset = _inset(phrase, page)
        return not caption_kind(phrase.text) and any(
            len({number for number, other in places[key] if abs(other - inset) < 6}) >= needed
            for key in _keys(phrase, page)
        )

    found = {}
    for page in pages:
        furniture = list(_side_tabs(page))
        for edge in _edges(page, rows[page.number]):
            for depth, (row, inner) in enumerate(pairwise([*edge, []])):
                running = [p for p in row if repeats(p, page) or (depth == 0 and _is_page_number(p, row, inner))]
                if not running or (_is_table_row(row, rows[page.number]) and not all(repeats(p, page) for p in inner)):
                    break
                if len(running) < len(row) and (depth or len(row) > 3):
                    break
                furniture += running
        gone = {word for phrase in furniture for word in phrase.words}
        page.words = [word for word in page.words if word not in gone]
        found[page.number] = [phrase.text for phrase in dict.fromkeys(furniture)]
    return found


def _edges(page: Page, rows: list[list[Phrase]]) -> list[list[list[Phrase]]]:
    """The rows in the top and in the bottom margin, each from the outside in."""
    reach = EDGE_SHARE * page.box.height
    return [
        [row for row in rows[:EDGE_ROWS] if row[0].box.y_mid < reach],
        [row for row in rows[: -EDGE_ROWS - 1 : -1] if row[0].box.y_mid > page.box.height - reach],
    ]


def _inset(phrase: Phrase, page: Page) -> float:
    middle = phrase.box.y_mid
    return middle if middle < page.box.y_mid else middle - page.box.height


def _keys(phrase: Phrase, page: Page) -> list[Key]:
    """Equal for phrases that are the same, or the same but for one number that counts with the pages."""
    numbers = [int(number) for number in _BARE_NUMBER.findall(phrase.text)]
    frame = _BARE_NUMBER.sub("#", phrase.text).casefold()
    counting = [(*numbers[:i], numbers[i] - page.number, *numbers[i + 1 :]) for i in range(len(numbers))]
    return [(frame, tuple(numbers), None), *((frame, shifted, i) for i, shifted in enumerate(counting))]


def _is_page_number(phrase: Phrase, row: list[Phrase], inner: list[Phrase]) -> bool:
    apart = not inner or abs(inner[0].box.y_mid - phrase.box.y_mid) > 2 * phrase.size
    return bool(_PAGE_NUMBER.fullmatch(phrase.text)) and (phrase.text[0] in "Pp" or (len(row) == 1 and apart))


def _is_table_row(row: list[Phrase], rows: list[list[Phrase]]) -> bool:
    """A continued table repeats its header at the top of each page, just as a running header does."""
    place = rows.index(row)
    box = enclosing(phrase.box for phrase in row)
    return len(row) > 1 and any(
        len(other) == len(row)
        and abs(other[0].box.y_mid - box.y_mid) < 2.8 * row[0].size
        and all(a.box.grown(20).x_overlap(b.box) > 0 for a, b in zip(row, other, strict=True))
        for other in rows[max(0, place - 1) : place + 2]
        if other is not row
    )


def _side_tabs(page: Page) -> Iterator[Phrase]:
    """Text that runs along the side margin: a thumb tab, or the header of a page whose body lies sideways."""
    for phrase in phrases_of([word for word in page.words if word.turned]):
        if not 0.07 * page.box.width < phrase.box.x_mid < 0.93 * page.box.width:
            yield phrase
