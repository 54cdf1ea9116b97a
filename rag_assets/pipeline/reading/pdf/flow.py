"""Join paragraphs that a page or column break cut in two."""

import re
from collections.abc import Container

from rag_assets.pipeline.parsed.blocks import Block
from rag_assets.pipeline.parsed.characters import prepare_line_end
from rag_assets.pipeline.reading.pdf.paragraphs import ends_sentence

MIN_UNFINISHED_WORDS = 6


def join_broken_paragraphs(columns: list[list[Block]], vocabulary: Container[str]) -> list[Block]:
    """Return the columns' blocks as one list, with paragraphs that run across a break joined.

    Footnotes, tables and figures that stood between the two halves follow the whole paragraph.
    """
    blocks: list[Block] = []
    unfinished: Block | None = None
    for column in columns:
        is_first_text = True
        for block in column:
            if (
                is_first_text
                and unfinished
                and block.kind == "caption"
                and _is_reference_in_sentence(unfinished, block)
            ):
                block.kind = "paragraph"
            if block.kind not in ("paragraph", "heading"):
                blocks.append(block)
                continue
            if is_first_text and unfinished and _continues_paragraph(unfinished, block):
                _append_paragraph(unfinished, block, vocabulary)
            else:
                blocks.append(block)
                unfinished = block if block.kind == "paragraph" else None
            is_first_text = False
    return blocks


def _last_page(block: Block) -> int:
    return block.page_turns[-1][1] if block.page_turns else block.page or 0


def _continues_paragraph(first: Block, second: Block) -> bool:
    """Return whether `second` carries on a sentence that `first` left unfinished."""
    if second.kind != "paragraph" or (second.page or 0) - _last_page(first) > 1 or "…" in first.text:
        return False
    if ends_sentence(first.text) or len(first.text.split()) < MIN_UNFINISHED_WORDS:
        return False
    last_word = first.text.split()[-1]
    return second.text[0].islower() or (last_word.islower() and len(first.text.split()) > 2 * MIN_UNFINISHED_WORDS)


def _append_paragraph(first: Block, second: Block, vocabulary: Container[str]) -> None:
    """Append the text of `second` to `first`, recording where a new page begins."""
    start = prepare_line_end(first.text, second.text, vocabulary)
    if second.page and second.page != _last_page(first):
        first.page_turns = [*first.page_turns, (len(start), second.page)]
    first.text = start + second.text


def _is_reference_in_sentence(first: Block, second: Block) -> bool:
    """Return whether `second` only looks like a caption: one column ends "shown in" and the next opens "Fig. 3."."""
    return first.text.endswith((" in", " see", " of")) and bool(re.match(r"\S+ ?\w+\. [A-Z]\w+,? [a-z]", second.text))
