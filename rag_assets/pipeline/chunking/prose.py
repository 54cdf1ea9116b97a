"""Cutting running text into drafts of chunks: small sections are merged, and long ones split evenly."""

from collections.abc import Iterator
from itertools import accumulate, pairwise
from math import ceil

from tokenizers import Tokenizer

from rag_assets.pipeline.chunking.drafts import MAX_PAGES, TARGET_TOKENS, Draft, Piece, split_to_limit, total_tokens
from rag_assets.pipeline.parsed.blocks import Block
from rag_assets.pipeline.parsed.outline import Place
from rag_store.language.text import sentence_bounds
from rag_store.records import SpanKind

ENOUGH_TOKENS = 250
MAX_PROSE_TOKENS = 2 * ENOUGH_TOKENS  # anything shorter would split into two that are too small
TOO_FEW_TO_STAND_ALONE = 110
MID_PARAGRAPH_COST = 50
MID_SENTENCE_COST = 300
SECTION_BONUS = 50


def prose_pieces(block: Block, place: Place, position: int, tokenizer: Tokenizer) -> Iterator[Piece]:
    """Yield a piece for each sentence of the block, and two where a sentence runs onto the next page.

    `position` is the block's index in the document. A sentence over TARGET_TOKENS is split too.
    """
    turns = [(0, block.page), *block.page_turns]
    cuts = sorted({0, *(start for start, _ in sentence_bounds(block.text)), *(offset for offset, _ in turns)})
    for start, end in pairwise([*cuts, len(block.text)]):
        page = [page for offset, page in turns if offset <= start][-1]
        lead = "\n" if not start else " " if block.text[start - 1].isspace() else ""
        kind: SpanKind = "heading" if block.kind == "heading" else "prose"
        yield from split_to_limit(
            Piece(block.text[start:end], 0, page, place, kind, lead, position=position), tokenizer
        )


def prose_drafts(pieces: list[Piece]) -> list[Draft]:
    """Return the pieces as drafts, with small neighbouring sections merged and long ones split."""
    runs: list[list[Piece]] = []
    for section in _sections(pieces):
        if runs and _belong_together(runs[-1], section):
            runs[-1] += section
        else:
            runs.append(section)
    return [Draft(part) for run in runs for part in _split_evenly(run)]


def _sections(pieces: list[Piece]) -> list[list[Piece]]:
    """Return the pieces grouped into sections.

    One begins at a heading that follows text, and where the text changes between body, contents and references.
    """
    sections: list[list[Piece]] = []
    for before, piece in zip([None, *pieces], pieces, strict=False):
        starts_section = before and piece.kind == "heading" and before.kind != "heading"
        if not before or starts_section or (piece.place.matter != before.place.matter and piece.lead == "\n"):
            sections.append([])
        sections[-1].append(piece)
    return sections


def _belong_together(run: list[Piece], section: list[Piece]) -> bool:
    """Return whether a section should be merged into the run of sections before it."""
    if run[-1].place.matter != section[0].place.matter:
        return False
    smaller = min(total_tokens(run), total_tokens(section))
    if smaller < TOO_FEW_TO_STAND_ALONE:
        return total_tokens(run) < ENOUGH_TOKENS or total_tokens(run) + total_tokens(section) <= MAX_PROSE_TOKENS
    return run[-1].place.section_type == section[-1].place.section_type and smaller < ENOUGH_TOKENS


def _split_evenly(run: list[Piece]) -> Iterator[list[Piece]]:
    """Yield the pieces in nearly equal parts, each within MAX_PROSE_TOKENS and MAX_PAGES.

    A cut is made at a heading or a paragraph where one is close, and avoided just after a heading.
    """
    ends = [0, *accumulate(piece.tokens for piece in run)]
    start = 0
    while start < len(run):
        stop, pages = start + 1, {run[start].page}
        while (
            stop < len(run)
            and ends[stop + 1] - ends[start] <= MAX_PROSE_TOKENS
            and len(pages | {run[stop].page}) <= MAX_PAGES
        ):
            pages.add(run[stop].page)
            stop += 1
        if stop < len(run):
            remaining_tokens = ends[-1] - ends[start]
            ideal_end = ends[start] + remaining_tokens / ceil(remaining_tokens / TARGET_TOKENS)
            stop = min(
                (abs(ends[cut] - ideal_end) + _cut_cost(run[cut - 1], run[cut]), cut)
                for cut in range(start + 1, stop + 1)
            )[1]
        yield run[start:stop]
        start = stop


def _cut_cost(before: Piece, after: Piece) -> int:
    """Return the penalty, in tokens, for cutting between two pieces. It is negative just before a new section."""
    if before.kind == "heading" or (after.lead != "\n" and after.page != before.page):
        return MID_SENTENCE_COST
    if after.kind == "heading":
        return -SECTION_BONUS
    return 0 if after.lead == "\n" else MID_PARAGRAPH_COST
