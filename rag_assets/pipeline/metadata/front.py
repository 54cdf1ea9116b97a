"""The lines at the front of a report, where it states its title, ids and dates."""

import re
from itertools import pairwise

from rag_assets.pipeline.parsed.blocks import Block, ParsedDocument
from rag_store.language.text import sentences

FRONT_WORDS = 350
FIELD_WORDS = 14


def block_lines(block: Block) -> list[str]:
    """Return a block's sentences or, for a table, a line for each cell and for each pair of neighbouring cells.

    Cells are paired across a row, and downwards in a table of two rows: "Case no. | FA-12".
    """
    if not block.grid:
        return sentences(block.text)
    rows = block.grid.rows()
    across = [f"{a.text} | {b.text}" for row in rows for a, b in pairwise(row)]
    down = [f"{a.text} | {b.text}" for a in rows[0] for b in rows[1] if a.col == b.col] if len(rows) == 2 else []
    if len(rows) == 2 and len(rows[0]) > 2 and not any(re.search(r"\d", cell.text) for cell in rows[0]):
        across = []  # the labels stand side by side, above their values
    return across + down + [cell.text for row in rows for cell in row]


def front_blocks(parsed: ParsedDocument) -> list[Block]:
    """Return the blocks of the first page with text, or the opening blocks of a document that has no pages."""
    blocks = [block for block in parsed.blocks if block.text or block.grid]
    if blocks and blocks[0].page:
        return [block for block in blocks if block.page == blocks[0].page]
    front, length = [], 0
    for block in blocks:
        if length < FRONT_WORDS:
            front.append(block)
        length += len(block.text.split())
    return front


def front_fields(parsed: ParsedDocument) -> list[str]:
    """Return the title-page lines, form fields and running headers.

    Sentences are left out, because they may speak of other cases.
    """
    blocks = front_blocks(parsed)
    lines = [
        line
        for block in blocks
        for line in ([block.text] if block.kind == "heading" else block_lines(block))
        if block.kind == "heading"
        or not line.endswith(".")
        or len(line.split()) <= 4
        or (": " in line and len(line.split()) <= FIELD_WORDS)
    ]
    # A label and its value may be set as two lines.
    short = [block.text for block in blocks if block.text and len(block.text.split()) <= 4]
    return lines + parsed.margins + [f"{a} {b}" for a, b in pairwise(short)]
