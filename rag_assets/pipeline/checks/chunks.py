"""Checks of the chunks and of their place in the index."""

from statistics import fmean

from rag_assets.pipeline.chunking.drafts import MAX_TOKENS
from rag_assets.pipeline.parsed.blocks import ParsedDocument
from rag_store.language.text import counted
from rag_store.records import Check, Chunk, Entry

MEAN_TOKENS = (250, 500)
SUMMARY_SHARE = (0.025, 0.08)


def _text_chunks(chunks: list[Chunk]) -> list[Chunk]:
    return [chunk for chunk in chunks if chunk.section_type not in ("Table", "Figure")]


def mean_tokens(chunks: list[Chunk]) -> Check:
    """Check that the mean size of the text chunks is within MEAN_TOKENS."""
    sizes = [chunk.tokens for chunk in _text_chunks(chunks)]
    mean, (low, high) = fmean(sizes or [0]), MEAN_TOKENS
    detail = f"{counted(len(sizes), 'text chunk averages', 'text chunks average')} {mean:.0f} tokens; the aim is {low}-{high}"
    return Check(name="mean_tokens", passed=low <= mean <= high, detail=detail, value=round(mean, 1))


def summary_share(chunks: list[Chunk]) -> Check:
    """Check that the text chunks' summaries are within SUMMARY_SHARE of their text, counted in characters."""
    text_chunks, (low, high) = _text_chunks(chunks), SUMMARY_SHARE
    share = sum(len(chunk.summary) for chunk in text_chunks) / max(1, sum(len(chunk.text) for chunk in text_chunks))
    detail = f"summaries are {share:.1%} of the text; the aim is 5%"
    return Check(name="summary_share", passed=low <= share <= high, detail=detail, value=round(share, 4))


def max_tokens(chunks: list[Chunk]) -> Check:
    """Check that no chunk is over the token limit. A failure blocks the document."""
    oversized = [chunk for chunk in chunks if chunk.tokens > MAX_TOKENS]
    longest = max((chunk.tokens for chunk in chunks), default=0)
    detail = f"the longest chunk has {longest} tokens; the limit is {MAX_TOKENS}"
    return _blocking_check("max_tokens", oversized, detail, longest)


def anchors(parsed: ParsedDocument, chunks: list[Chunk]) -> Check:
    """Check that every chunk has valid pages, a locator, a summary and keywords. A failure blocks the document."""

    def is_anchored(chunk: Chunk) -> bool:
        has_pages = parsed.page_basis in ("physical", "slides")
        on_real_pages = (
            all(span.page and span.page <= parsed.page_count for span in chunk.spans) if has_pages else not chunk.pages
        )
        return bool(on_real_pages and chunk.spans and chunk.locator and chunk.summary and chunk.keywords)

    unanchored = [chunk for chunk in chunks if not is_anchored(chunk)]
    detail = f"{len(chunks) - len(unanchored)} of {len(chunks)} chunks have a page or locator, a summary and keywords"
    return _blocking_check("anchors", unanchored, detail, len(unanchored))


def _blocking_check(name: str, offenders: list[Chunk], detail: str, value: float) -> Check:
    """Return a blocking check that fails if there are offending chunks, and names the first ten."""
    if offenders:
        detail += f"; see {', '.join(chunk.chunk_id for chunk in offenders[:10])}"
    pages = sorted({page for chunk in offenders for page in chunk.pages})
    return Check(name=name, passed=not offenders, detail=detail, blocking=True, pages=pages, value=value)


def index_complete(chunks: list[Chunk], entries: list[Entry], indexed_ids: list[str]) -> Check:
    """Check that the index holds exactly these entries, and that they cover every chunk. A failure blocks."""
    expected_ids = sorted(entry.entry_id for entry in entries)
    passed = sorted(indexed_ids) == expected_ids and {entry.chunk_id for entry in entries} == {
        chunk.chunk_id for chunk in chunks
    }
    detail = (
        f"the index holds {len(indexed_ids)} entries, and this version's {len(chunks)} chunks make {len(expected_ids)}"
    )
    return Check(name="index_complete", passed=passed, detail=detail, blocking=True, value=len(indexed_ids))
