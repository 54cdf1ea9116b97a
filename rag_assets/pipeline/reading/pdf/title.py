"""A PDF's title."""

from rag_assets.pipeline.parsed.blocks import Block
from rag_store.language.text import words

DESCRIPTIVE_WORDS = 5


def find_title(blocks: list[Block], stored: str) -> str | None:
    """The largest type on the first page. Call it while a heading's level is still its size."""
    first = [block for block in blocks if block.text and block.kind in ("heading", "paragraph")]
    first = [block for block in first if block.page == first[0].page]
    on_page = {word for block in first for word in words(block.text)}
    # The stored title is often a template's or a file name, so it counts only if the page bears it out.
    if len(words(stored)) >= DESCRIPTIVE_WORDS and set(words(stored)) <= on_page:
        return stored
    headings = [block for block in first if block.kind == "heading"]
    if not headings:
        return " ".join(first[0].text.split()[:25]) if first else None
    largest = max(headings, key=lambda block: block.level)
    is_cover = len(on_page) < 60 and len({block.page for block in blocks}) > 3
    if is_cover and len(largest.text.split()) < DESCRIPTIVE_WORDS:
        return ": ".join(dict.fromkeys([largest.text, max(headings, key=lambda block: len(block.text)).text]))
    return largest.text
