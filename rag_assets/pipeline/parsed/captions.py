"""Recognise captions and attach each to its table or figure."""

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
    """Return "table" or "figure" if the text is a caption of that kind, and None otherwise.

    "Table 2. Hardness" is a caption; "Table 2 shows the hardness" is a sentence.
    """
    match = _CAPTION.match(text)
    if not match or not _STARTS_A_TITLE.match(match["rest"]):
        return None
    return "figure" if match["figure"] else "table"


def caption_label(text: str | None) -> str | None:
    """Return the label that opens a caption, such as "Table 2", or None if there is none."""
    match = _CAPTION.match(text or "")
    return match.string[: match.end("number")] if match else None


def attach_captions(blocks: list[Block]) -> list[Block]:
    """Set each caption on the neighbouring table or figure, in place, and return the blocks without those captions.

    Where both neighbours fit, the document's habit of putting captions above or below decides.
    """

    def can_take_caption(position: int, caption: Block) -> bool:
        """Return whether the block there is an uncaptioned table or figure, at most a page from the caption."""
        if not 0 <= position < len(blocks) or blocks[position].caption is not None:
            return False
        # A grid may be captioned as a figure, and a pictured table as a table.
        return (
            blocks[position].kind in ("table", "figure")
            and abs((blocks[position].page or 0) - (caption.page or 0)) <= 1
            and not (caption_kind(caption.text) == "table" and _is_claimed_as_figure(blocks, position))
        )

    attached: set[int] = set()
    for kind in ("table", "figure"):
        caption_positions = [
            i for i, block in enumerate(blocks) if block.kind == "caption" and caption_kind(block.text) == kind
        ]
        votes_for_above = sum(
            can_take_caption(i + 1, blocks[i]) - can_take_caption(i - 1, blocks[i]) for i in caption_positions
        )
        steps = (1, -1) if votes_for_above > 0 or (votes_for_above == 0 and kind == "table") else (-1, 1)
        for caption_position in caption_positions:
            caption = blocks[caption_position]
            owners = [
                blocks[caption_position + step] for step in steps if can_take_caption(caption_position + step, caption)
            ]
            if owners:
                owner = min(owners, key=lambda block: (block.page != caption.page, block.kind != kind))
                owner.caption, owner.caption_page = caption.text, caption.page
                attached.add(caption_position)
    return _reach_past_figures([block for position, block in enumerate(blocks) if position not in attached])


def _is_claimed_as_figure(blocks: list[Block], position: int) -> bool:
    """Return whether the block there is a picture beside a figure's caption that has no picture on its other side."""

    def kind_at(index: int) -> str | None:
        return blocks[index].kind if 0 <= index < len(blocks) else None

    return kind_at(position) == "figure" and any(
        kind_at(position + step) == "caption"
        and caption_kind(blocks[position + step].text) == "figure"
        and kind_at(position + 2 * step) != "figure"
        for step in (-1, 1)
    )


def _reach_past_figures(blocks: list[Block]) -> list[Block]:
    """Return the blocks without each table's caption that only a floating figure kept from its table, which gets it."""
    attached = set()
    for position, (caption, between, table) in enumerate(zip(blocks, blocks[1:], blocks[2:], strict=False)):
        is_caption = caption.kind == "caption" and caption_kind(caption.text) == "table"
        if is_caption and (between.kind, table.kind, table.caption, table.page) == (
            "figure",
            "table",
            None,
            caption.page,
        ):
            table.caption, table.caption_page = caption.text, caption.page
            attached.add(position)
    return [block for position, block in enumerate(blocks) if position not in attached]


def with_titles_as_captions(blocks: list[Block]) -> list[Block]:
    """Return the blocks, with each table's own title added to its caption in place."""
    for block in blocks:
        if block.title and block.title.casefold() not in (block.caption or "").casefold():
            block.caption = f"{block.caption.rstrip('.')}. {block.title}" if block.caption else block.title
            block.caption_page = block.caption_page or block.page
    return blocks
