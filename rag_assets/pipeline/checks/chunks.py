"""Checks of the chunks and of their place in the index."""

from statistics import fmean

from rag_assets.pipeline.chunking.drafts import MAX_TOKENS
from rag_assets.pipeline.parsed.blocks import ParsedDocument
from rag_store.records import Check, Chunk, Entry

MEAN_TOKENS = (250, 500)
SUMMARY_SHARE = (0.025, 0.08)


def _text_chunks(chunks: list[Chunk]) -> list[Chunk]:
    return [chunk for chunk in chunks if chunk.section_type not in ("Table", "Figure")]


def mean_tokens(chunks: list[Chunk]) -> Check:
    sizes = [chunk.tokens for chunk in _text_chunks(chunks)]
    mean, (low, high) = fmean(sizes or [0]), MEAN_TOKENS
    detail = f"{len(sizes)} text chunk(s) average {mean:.0f} tokens; the aim is {low}-{high}"
    return Check(name="mean_tokens", passed=low <= mean <= high, detail=detail, value=round(mean, 1))


def summary_share(chunks: list[Chunk]) -> Check:
    texts, (low, high) = _text_chunks(chunks), SUMMARY_SHARE
    share = sum(len(chunk.summary) for chunk in texts) / max(1, sum(len(chunk.text) for chunk in texts))
    detail = f"summaries are {share:.1%} of the text; the aim is 5%"
    return Check(name="summary_share", passed=low <= share <= high, detail=detail, value=round(share, 4))


def max_tokens(chunks: list[Chunk]) -> Check:
    over = [chunk for chunk in chunks if chunk.tokens > MAX_TOKENS]
    longest = max((chunk.tokens for chunk in chunks), default=0)
    detail = f"the longest chunk has {longest} tokens; the limit is {MAX_TOKENS}"
    return _blocking("max_tokens", over, detail, longest)


def anchors(parsed: ParsedDocument, chunks: list[Chunk]) -> Check:
    def is_anchored(chunk: Chunk) -> bool:
        paged = parsed.page_basis == "physical"
        on_real_pages = (
            all(span.page and span.page <= parsed.page_count for span in chunk.spans) if paged else not chunk.pages
        )
        return bool(on_real_pages and chunk.spans and chunk.locator and chunk.summary and chunk.keywords)

    loose = [chunk for chunk in chunks if not is_anchored(chunk)]
    detail = f"{len(chunks) - len(loose)} of {len(chunks)} chunks have a page or locator, a summary and keywords"
    return _blocking("anchors", loose, detail, len(loose))


def _blocking(name: str, offenders: list[Chunk], detail: str, value: float) -> Check:
    if offenders:
        detail += f"; see {', '.join(chunk.chunk_id for chunk in offenders[:10])}"
    pages = sorted({page for chunk in offenders for page in chunk.pages})
    return Check(name=name, passed=not offenders, detail=detail, blocking=True, pages=pages, value=value)


def index_complete(chunks: list[Chunk], entries: list[Entry], held: list[str]) -> Check:
    wanted = sorted(entry.entry_id for entry in entries)
    passed = sorted(held) == wanted and {entry.chunk_id for entry in entries} == {chunk.chunk_id for chunk in chunks}
    detail = f"the index holds {len(held)} entries, and this version's {len(chunks)} chunks make {len(wanted)}"
    return Check(name="index_complete", passed=passed, detail=detail, blocking=True, value=len(held))
