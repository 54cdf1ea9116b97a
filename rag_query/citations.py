"""Quotes cut from a passage, and checked against the page that they are said to be on."""

import re
from itertools import pairwise

from rag_query.answers import Citation
from rag_store.catalog.reader import Catalog
from rag_store.records import Passage, Span
from rag_store.text import sentence_bounds, trim, words


def span_at(passage: Passage, offset: int) -> Span:
    return next(span for span in passage.spans if offset < span.end)


def sentence_around(text: str, start: int, end: int) -> tuple[int, int]:
    touched = [(first, last) for first, last in sentence_bounds(text) if first < end and start < last]
    return (touched[0][0], touched[-1][1]) if touched else (start, end)


def cite(catalog: Catalog, passage: Passage, start: int, end: int) -> list[Citation]:
    """The sentence around the words, as one citation for each page that it lies on, the words' own page first.

    Empty if the words' page does not bear the quote out: a citation is never repaired.
    """
    first, last = sentence_around(passage.text, start, end)
    own = span_at(passage, start)
    citations = []
    for span in sorted(passage.spans, key=lambda span: span is not own):
        low, high = trim(passage.text, max(first, span.start), min(last, span.end))
        if low >= high:
            continue
        quote = passage.text[low:high]
        if not is_on_page(quote, catalog.page_text(passage.version, span.page)):
            return []
        citations.append(
            Citation(
                file=passage.file,
                doc_id=passage.doc_id,
                page=span.page,
                locator=span.locator,
                quote=quote,
                table_id=passage.table_id,
                row=span.row,
                figure_id=passage.figure_id,
                chunk_id=passage.chunk_id,
            )
        )
    return citations


def is_on_page(quote: str, page_text: str) -> bool:
    """Every word of the quote is there, allowing for neighbours that one side joins and the other parts."""
    wanted, on_page = words(quote), words(page_text)
    held = {*on_page, *(first + second for first, second in pairwise(on_page))}
    # In two columns drawn line by line, the halves of a hyphenated word are not neighbours.
    stumps = set(re.findall(r"([^\W\d_]+)[-\xad]\s*$", page_text.casefold(), re.MULTILINE))

    def is_held(place: int, word: str) -> bool:
        pairs = pairwise(wanted[max(0, place - 1) : place + 2])
        is_fused = any(f"{first}{dot}{second}" in on_page for first, second in pairs for dot in ("", "."))
        return is_fused or any(word.startswith(stump) and word[len(stump) :] in held for stump in stumps)

    return bool(wanted) and all(word in held or is_held(place, word) for place, word in enumerate(wanted))
