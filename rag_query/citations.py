"""Quotes cut from a passage, and checked against the page that they are said to be on."""

from rag_query.answers import Citation
from rag_store.catalog.reader import Catalog
from rag_store.language.quotes import is_on_page
from rag_store.language.text import sentence_bounds, trim
from rag_store.records import Passage, Span


def span_at(passage: Passage, offset: int) -> Span:
    return next(span for span in passage.spans if offset < span.end)


def sentence_around(text: str, start: int, end: int) -> tuple[int, int]:
    touched = [(first, last) for first, last in sentence_bounds(text) if first < end and start < last]
    return (touched[0][0], touched[-1][1]) if touched else (start, end)


def cite(catalog: Catalog, passage: Passage, start: int, end: int) -> list[Citation]:
    """The sentence around the words, as one citation for each page that it lies on, the words' own page first.

    Empty if the words' page does not bear the quote out: a citation is never repaired.
    """
    return cite_exactly(catalog, passage, *sentence_around(passage.text, start, end), start)


def cite_exactly(catalog: Catalog, passage: Passage, first: int, last: int, start: int | None = None) -> list[Citation]:
    """Just these characters, the page of `start` first."""
    spans, own = _by_page([span for span in passage.spans if span.start < last and first < span.end]), start or first
    citations = []
    for span in sorted(spans, key=lambda span: not span.start <= own < span.end):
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


def _by_page(spans: list[Span]) -> list[Span]:
    """Paragraphs that follow each other on a page make one quote."""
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


def marks(citations: list[Citation], own: list[Citation]) -> str:
    """Adds a sentence's citations to the list, and gives their numbers to print after it."""
    citations += own
    return "".join(f"[{number}]" for number in range(len(citations) - len(own) + 1, len(citations) + 1))
