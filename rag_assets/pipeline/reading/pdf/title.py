"""Find a PDF's title."""

from rag_assets.pipeline.parsed.blocks import Block
from rag_store.language.text import words

DESCRIPTIVE_WORDS = 5


def find_title(blocks: list[Block], stored_title: str) -> str | None:
    """Return the title: the stored one if the first page bears it out, or else usually that page's largest heading.

    Call this before `rank_headings`, while a heading's level is still its type size.
    """
    opening_blocks = [block for block in blocks if block.text and block.kind in ("heading", "paragraph")]
    opening_blocks = [block for block in opening_blocks if block.page == opening_blocks[0].page]
    page_words = {word for block in opening_blocks for word in words(block.text)}
    # The stored title is often a template's or a file name, so it counts only if the page bears it out.
    if len(words(stored_title)) >= DESCRIPTIVE_WORDS and set(words(stored_title)) <= page_words:
        return stored_title
    headings = [block for block in opening_blocks if block.kind == "heading"]
    if not headings:
        return " ".join(opening_blocks[0].text.split()[:25]) if opening_blocks else None
    largest = max(headings, key=lambda block: block.level)
    is_cover = len(page_words) < 60 and len({block.page for block in blocks}) > 3
    if is_cover and len(largest.text.split()) < DESCRIPTIVE_WORDS:
        return ": ".join(dict.fromkeys([largest.text, max(headings, key=lambda block: len(block.text)).text]))
    return largest.text
