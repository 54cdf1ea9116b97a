"""Quotes cut from a passage, and checked against the page that they are said to be on."""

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
    wanted = words(quote)
    return bool(wanted) and not unmatched_words(wanted, words(page_text))
