"""Quotes cut from a passage, and checked against the page that they are said to be on."""

import re

from rag_query.answers import Citation
from rag_store.catalog.reader import Catalog
from rag_store.records import Passage, Span
from rag_store.text import sentence_bounds, trim, unmatched_words, words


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
            )
        )
    return citations


def is_on_page(quote: str, page_text: str) -> bool:
    """Every word of the quote is there. Footnote marks are ours, and a page may join words that we part."""
    held = words(page_text)
    wanted = words(re.sub(r" ?\[[\w,]{1,7}\]", " ", quote))
    lacking = unmatched_words(wanted, held)
    # A word that a footnote mark was fused to, or a word broken over two pages.
    return bool(wanted) and all(
        any(word != one and (one.startswith(word) or word.startswith(one) and word is wanted[-1]) for one in held)
        and (not word[0].isdigit() or f"{word} [" in quote)
        for word in lacking
    )
