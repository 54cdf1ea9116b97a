"""Read HTML, such as the body of an e-mail, into blocks."""

import re
from collections.abc import Iterator
from itertools import count
from typing import Any

import lxml.html
from lxml import etree

from rag_assets.pipeline.parsed.blocks import Block, Grid, GridCell
from rag_assets.pipeline.parsed.captions import caption_kind
from rag_assets.pipeline.parsed.characters import from_symbol_font, one_line, with_superscript

MAX_SPAN = 100
_UNSEEN = {"head", "script", "style", "template", "del", "s", "strike"}
_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_LINE_BREAKING = {*lxml.html.defs.block_tags, "br", "section", "article", "header", "footer"} - {"del", "ins"}


def html_blocks(html: str) -> list[Block]:
    """Return the headings, paragraphs and tables that a browser would show."""
    try:
        root = lxml.html.document_fromstring(html.encode(errors="replace"), lxml.html.HTMLParser(encoding="utf-8"))
    except etree.ParserError:  # there is nothing in it
        return []
    for element in list(root.iterdescendants("*")):
        _apply_style(element)
    return _blocks_in(root)


def _apply_style(element: Any) -> None:
    """Empty an element that is hidden or struck out, and translate the text of one in a symbol font, in place."""
    style = (element.get("style") or "").replace(" ", "")
    if element.tag in _UNSEEN or "display:none" in style or "line-through" in style:
        element.text, element[:] = None, []
    elif element.text and (font := element.get("face") or "".join(re.findall(r"(?<!-)font-family:\W*(\w+)", style))):
        element.text = "".join(from_symbol_font(character, font) for character in element.text)


def _blocks_in(element: Any) -> list[Block]:
    blocks, line = [], ""
    for piece in [*_pieces(element), None]:
        if isinstance(piece, tuple):
            line = with_superscript(line, piece[0])
        elif isinstance(piece, str):
            line += piece
        else:
            if text := one_line(line):
                blocks.append(Block(kind="caption" if caption_kind(text) else "paragraph", text=text))
            blocks, line = blocks + ([piece] if piece else []), ""
    return blocks


def _pieces(element: Any) -> Iterator[str | tuple[str] | Block | None]:
    """Yield what is inside an element: text, a superscript (as a tuple), a whole block, or None for a line break."""
    yield element.text or ""
    numbers = count(_whole_number(element.get("start"), 10_000))
    for child in element:
        if not isinstance(child.tag, str):  # a comment
            pass
        elif child.tag in _HEADINGS and (text := _text_in(child)):
            yield Block(kind="heading", text=text, level=_HEADINGS[child.tag])
        elif child.tag == "table" and (table := _table(child)):
            yield table
        elif child.tag == "sup":
            yield (_text_in(child),)
        elif child.tag in _LINE_BREAKING:
            number = f"{next(numbers)}. " if (element.tag, child.tag) == ("ol", "li") else ""
            yield from (None, number, *_pieces(child), None)
        else:
            yield from _pieces(child)
        yield child.tail or ""


def _text_in(element: Any) -> str:
    return " ".join(block.text for block in _blocks_in(element))


def _whole_number(text: str | None, most: int) -> int:
    return min(max(1, int(text)), most) if text and text.isdecimal() else 1


def _table(table: Any) -> Block | None:
    """Return the table as a block, or None if it only lays out the page."""
    if table.find(".//table") is not None:
        return None
    rows, cells = table.findall(".//tr"), []
    covered: set[tuple[int, int]] = set()
    for r, row in enumerate(rows):
        col = 0
        for element in row.iterchildren("td", "th"):
            col = next(c for c in count(col) if (r, c) not in covered)
            down, across = (
                _whole_number(element.get("rowspan"), len(rows) - r),
                _whole_number(element.get("colspan"), MAX_SPAN),
            )
            covered |= {(r + i, col + j) for i in range(down) for j in range(across)}
            cells.append(
                GridCell(
                    row=r, col=col, text=_text_in(element), row_span=down, col_span=across, bold=element.tag == "th"
                )
            )
    grid, caption = Grid(cells=cells), table.find("caption")
    if sum(len(row) > 1 for row in grid.rows()) < 2:
        return None
    return Block(kind="table", grid=grid, title=None if caption is None else _text_in(caption) or None)
