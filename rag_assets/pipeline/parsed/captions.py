"""Recognising captions and giving each to its table or figure."""

import re
from typing import Literal

from rag_assets.pipeline.parsed.blocks import Block

NUMBER = r"(?:[A-Z]{1,3}[-.–]?)?\d+(?:[-.–]\d+)*[a-z]?|[IVX]+\b|[A-Z]\b"
FIGURE_WORD = r"(?i:figure|fig\.?|photo(?:graph)?|plate|image|chart|diagram)"
_CAPTION = re.compile(
    rf"(?:(?P<figure>{FIGURE_WORD})|(?i:table|tab\.|exhibit))\s*(?P<number>{NUMBER})(?P<rest>.*)", re.S
)
_STARTS_A_TITLE = re.compile(r"\s*(?:$|[:–—|-]|\.(?!\d)|\(cont)|\s+[A-Z0-9“\"]")


def caption_kind(text: str) -> Literal["table", "figure"] | None:
    """ "Table 2. Hardness" is a caption; "Table 2 shows the hardness" is a sentence."""
    match = _CAPTION.match(text)
    if not match or not _STARTS_A_TITLE.match(match["rest"]):
        return None
    return "figure" if match["figure"] else "table"


def caption_label(text: str | None) -> str | None:
    match = _CAPTION.match(text or "")
    return match.string[: match.end("number")] if match else None


def attach_captions(blocks: list[Block]) -> list[Block]:
    """Moves each caption into the neighbouring table or figure, following the document's habit of above or below."""

    def is_open(position: int, caption: Block) -> bool:
        if not 0 <= position < len(blocks) or blocks[position].caption is not None:
            return False
        # A grid may be captioned as a figure, and a pictured table as a table.
        return (
            blocks[position].kind in ("table", "figure")
            and abs((blocks[position].page or 0) - (caption.page or 0)) <= 1
        )

    taken = set()
    for kind in ("table", "figure"):
        places = [i for i, block in enumerate(blocks) if block.kind == "caption" and caption_kind(block.text) == kind]
        lean = sum(is_open(i + 1, blocks[i]) - is_open(i - 1, blocks[i]) for i in places)
        steps = (1, -1) if lean > 0 or (lean == 0 and kind == "table") else (-1, 1)
        for place in places:
            caption = blocks[place]
            owners = [blocks[place + step] for step in steps if is_open(place + step, caption)]
            if owners:
                owner = min(owners, key=lambda block: (block.page != caption.page, block.kind != kind))
                owner.caption, owner.caption_page = caption.text, caption.page
                taken.add(place)
    return [block for place, block in enumerate(blocks) if place not in taken]
