"""Find and remove page furniture: running headers, footers and page numbers."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from rag_assets.pipeline.parsed.captions import caption_kind
from rag_assets.pipeline.reading.pdf.geometry import Page, Phrase, enclosing, group_into_rows, phrases_of

EDGE_SHARE = 0.14
EDGE_ROWS = 4
_BARE_NUMBER = re.compile(r"(?<![\w/])(?<!\d[.,])(?<![A-Z]{2}-)\d{1,4}(?![\w/]|[.,]\d)")
_PAGE_NUMBER = re.compile(r"(?i)(?:page\s+)?[-–—]?\s?(?:\d{1,4}|[ivx]{1,5})\s?[-–—]?(?:\s*(?:of|/)\s*\d{1,4})?")

RepeatKey = tuple[str, tuple[int, ...], int | None]


def remove_furniture(pages: list[Page], body_size: float) -> dict[int, list[str]]:
    """Remove running headers, footers and page numbers from the pages' words, and return their texts by page number.

    `body_size` is the body text's type size, in points.
    """
    rows = {
        page.number: group_into_rows(phrase for phrase in phrases_of(page.words) if not phrase.words[0].turned)
        for page in pages
    }
    occurrences: dict[RepeatKey, list[tuple[int, float]]] = defaultdict(list)
    for page in pages:
        for margin_rows in _top_and_bottom_rows(page, rows[page.number]):
            for phrase in (phrase for row in margin_rows for phrase in row):
                for key in _repeat_keys(phrase, page):
                    occurrences[key].append((page.number, _offset_from_edge(phrase, page)))

    def repeats(phrase: Phrase, page: Page) -> bool:
        """Return whether the phrase recurs at the same height on enough pages to be a running header or footer."""
        needed = 2.0 if len(pages) <= 6 else 3.0
        if phrase.size > 1.15 * body_size:
            needed = max(needed, 0.6 * len(pages))  # a heading may well stand at the top of a few pages
        offset = _offset_from_edge(phrase, page)
        return not caption_kind(phrase.text) and any(
            len({number for number, other_offset in occurrences[key] if abs(other_offset - offset) < 6}) >= needed
            for key in _repeat_keys(phrase, page)
        )

    furniture_by_page = {}
    for page in pages:
        furniture = list(_side_tabs(page))
        for margin_rows in _top_and_bottom_rows(page, rows[page.number]):
            for depth, (row, inner_row) in enumerate(pairwise([*margin_rows, []])):
                running = [
                    phrase
                    for phrase in row
                    if repeats(phrase, page) or (depth == 0 and _is_page_number(phrase, row, inner_row))
                ]
                if not running or (
                    _is_table_row(row, rows[page.number]) and not all(repeats(phrase, page) for phrase in inner_row)
                ):
                    break
                if len(running) < len(row) and (depth or len(row) > 3):
                    break
                furniture += running
        furniture_words = {word for phrase in furniture for word in phrase.words}
        page.words = [word for word in page.words if word not in furniture_words]
        furniture_by_page[page.number] = [phrase.text for phrase in dict.fromkeys(furniture)]
    return furniture_by_page


def _top_and_bottom_rows(page: Page, rows: list[list[Phrase]]) -> list[list[list[Phrase]]]:
    """Return the rows in the top margin and the rows in the bottom margin, each from the outside in."""
    reach = EDGE_SHARE * page.box.height
    return [
        [row for row in rows[:EDGE_ROWS] if row[0].box.y_mid < reach],
        [row for row in rows[: -EDGE_ROWS - 1 : -1] if row[0].box.y_mid > page.box.height - reach],
    ]


def _offset_from_edge(phrase: Phrase, page: Page) -> float:
    """Return the phrase's distance from the top of the page or, as a negative number, from the bottom if nearer."""
    middle = phrase.box.y_mid
    return middle if middle < page.box.y_mid else middle - page.box.height


def _repeat_keys(phrase: Phrase, page: Page) -> list[RepeatKey]:
    """Return keys shared by phrases that are the same, or differ only in one number that rises with the page."""
    numbers = [int(number) for number in _BARE_NUMBER.findall(phrase.text)]
    template = _BARE_NUMBER.sub("#", phrase.text).casefold()
    relative_to_page = [(*numbers[:i], numbers[i] - page.number, *numbers[i + 1 :]) for i in range(len(numbers))]
    return [(template, tuple(numbers), None), *((template, shifted, i) for i, shifted in enumerate(relative_to_page))]


def _is_page_number(phrase: Phrase, row: list[Phrase], inner_row: list[Phrase]) -> bool:
    """Return whether the phrase is a page number. `inner_row` is the next row towards the middle of the page."""
    stands_apart = not inner_row or abs(inner_row[0].box.y_mid - phrase.box.y_mid) > 2 * phrase.size
    return bool(_PAGE_NUMBER.fullmatch(phrase.text)) and (phrase.text[0] in "Pp" or (len(row) == 1 and stands_apart))


def _is_table_row(row: list[Phrase], rows: list[list[Phrase]]) -> bool:
    """Return whether the row lines up with a row next to it, as in a table.

    A continued table repeats its header at the top of each page, just as a running header does.
    """
    index = rows.index(row)
    box = enclosing(phrase.box for phrase in row)
    return len(row) > 1 and any(
        len(other) == len(row)
        and abs(other[0].box.y_mid - box.y_mid) < 2.8 * row[0].size
        and all(
            cell.box.expanded(20).x_overlap(other_cell.box) > 0 for cell, other_cell in zip(row, other, strict=True)
        )
        for other in rows[max(0, index - 1) : index + 2]
        if other is not row
    )


def _side_tabs(page: Page) -> Iterator[Phrase]:
    """Yield text that runs along a side margin: a thumb tab, or the header of a page whose body lies sideways."""
    for phrase in phrases_of([word for word in page.words if word.turned]):
        if not 0.07 * page.box.width < phrase.box.x_mid < 0.93 * page.box.width:
            yield phrase
