"""Cuts quotes from a passage, and checks each against the page that it cites."""

import re
from collections.abc import Callable

from rag_query.answers import Citation
from rag_store.catalog.reader import Catalog
from rag_store.language.quotes import is_on_page
from rag_store.language.text import sentence_bounds, trim
from rag_store.records import Passage, Span

CITATION_MARK = re.compile(r"(?<=\S)\[(\d+)\]")


def span_at(passage: Passage, offset: int) -> Span:
    """Return the span of the passage that holds the character at `offset`, or the next span if none does."""
    return next(span for span in passage.spans if offset < span.end)


def sentence_around(text: str, start: int, end: int) -> tuple[int, int]:
    """Return the bounds of the sentences that overlap `start` to `end`, or that range itself if none does."""
    overlapping = [(first, last) for first, last in sentence_bounds(text) if first < end and start < last]
    return (overlapping[0][0], overlapping[-1][1]) if overlapping else (start, end)


def cite(catalog: Catalog, passage: Passage, start: int, end: int) -> list[Citation]:
    """Return citations of the whole sentences that overlap `passage.text[start:end]`, split as in `cite_exactly`.

    The one that holds `start` comes first. The list is empty if a quote is not on its page: it is never repaired.
    """
    return cite_exactly(catalog, passage, *sentence_around(passage.text, start, end), start)


def cite_exactly(catalog: Catalog, passage: Passage, first: int, last: int, start: int | None = None) -> list[Citation]:
    """Return citations of `passage.text[first:last]`, or an empty list if any quote is not on its page.

    Each span, such as a table row, gets its own citation, but consecutive paragraphs of one page and section share one.
    The citation that holds the offset `start`, which defaults to `first`, comes first.
    """
    return cite_on_pages(catalog.page_text, passage, first, last, start)


def cite_on_pages(
    page_text: Callable[[str, int | None], str], passage: Passage, first: int, last: int, start: int | None = None
) -> list[Citation]:
    """Return what `cite_exactly` does, given a function from a version and a page's number to that page's text."""
    spans = _join_paragraphs([span for span in passage.spans if span.start < last and first < span.end])
    anchor = start or first
    citations = []
    for span in sorted(spans, key=lambda span: not span.start <= anchor < span.end):
        low, high = trim(passage.text, max(first, span.start), min(last, span.end))
        if low >= high:
            continue
        quote = passage.text[low:high]
        if not is_on_page(quote, page_text(passage.version, span.page)):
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


def _join_paragraphs(spans: list[Span]) -> list[Span]:
    """Return the spans with consecutive paragraphs of one page and section joined, so that they make one quote."""
    joined: list[Span] = []
    for span in spans:
        if (
            joined
            and (joined[-1].page, joined[-1].locator, joined[-1].kind) == (span.page, span.locator, "prose")
            and span.kind == "prose"
        ):
            joined[-1] = joined[-1].model_copy(update={"end": span.end})
        else:
            joined.append(span)
    return joined


def add_citations(citations: list[Citation], added: list[Citation]) -> str:
    """Append a sentence's citations to `citations`, and return their numbers to print after it, such as "[2][3]"."""
    citations += added
    return "".join(f"[{number}]" for number in range(len(citations) - len(added) + 1, len(citations) + 1))
