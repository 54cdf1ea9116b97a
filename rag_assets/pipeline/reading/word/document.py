"""Read a DOCX file into a parsed document."""

import re
from contextlib import suppress
from typing import Any

from lxml import etree

from rag_assets.pipeline.parsed.blocks import Block, ParsedDocument, ReadOptions, SourceText, estimated_pages
from rag_assets.pipeline.parsed.captions import attach_captions
from rag_assets.pipeline.parsed.characters import from_symbol_font, normalise_characters, one_line
from rag_assets.pipeline.parsed.pictured import with_pictured_text
from rag_assets.pipeline.parsed.texts import texts_of
from rag_assets.pipeline.reading.office.drawings import Drawings
from rag_assets.pipeline.reading.office.inventory import unread_in_part
from rag_assets.pipeline.reading.office.package import Link, Package, open_package
from rag_assets.pipeline.reading.word.body import BodyReader
from rag_assets.pipeline.reading.word.chunks import chunk_blocks
from rag_assets.pipeline.reading.word.fields import settle_controls
from rag_assets.pipeline.reading.word.inventory import unread_in_body
from rag_assets.pipeline.reading.word.numbering import Numbering
from rag_assets.pipeline.reading.word.runs import (
    NAMESPACES,
    attribute_at,
    children,
    content_of,
    remove_runs_hidden_by_style,
    symbol_of,
    tag_name,
)
from rag_store.errors import UnreadableFile
from rag_store.records import PageBasis

_NOT_DELETED = "not(ancestor::w:del or ancestor::w:moveFrom or ancestor::mc:Fallback or ancestor::w:tr[w:trPr/w:del])"
_NOT_HIDDEN = "not(../w:rPr/*[self::w:vanish or self::w:strike or self::w:dstrike][not(@w:val='0' or @w:val='false')])"
_TEXT_ELEMENTS = etree.XPath(
    f"(.//w:p | .//w:t | .//m:t | .//m:sup | .//m:sub | .//m:den | .//m:num | .//w:sym | .//w:r/w:tab | .//w:br)[{_NOT_DELETED} and {_NOT_HIDDEN}]",
    namespaces=NAMESPACES,
)
_PAGE_BREAK_COUNTERS = [
    etree.XPath(path, namespaces=NAMESPACES)
    for path in ("count(.//w:br[@w:type='page'] | .//w:pageBreakBefore)", "count(.//w:lastRenderedPageBreak)")
]


def read_docx(data: bytes, options: ReadOptions, depth: int = 0) -> ParsedDocument:
    """Return a DOCX file as a parsed document, with every tracked change accepted, or raise UnreadableFile.

    `depth` counts the Word files that this one is merged into.
    """
    with open_package(data, "Word", options.settings) as package:
        main = package.main

        def parts(*kinds: str) -> list[Any]:
            return [package.xml(name) for name in package.linked(main, *kinds)]

        if (body := package.xml(main).find("w:body", NAMESPACES)) is None:
            raise UnreadableFile("the Word file is truncated or damaged (it has no body)")
        settle_controls(body)
        remove_runs_hidden_by_style(body, parts("styles"))
        text = "\n".join(_plain_text(root) for root in (body, *parts("footnotes", "endnotes")))
        source, drawings = SourceText(page=None, text=text), Drawings(package, options)
        numbering, links = next(iter(parts("numbering")), None), package.links(main)
        reader = BodyReader(
            styles={
                attribute_at(style, ".", "styleId") or "": style
                for root in parts("styles")
                for style in children(root, "style")
            },
            notes={
                (tag_name(note), attribute_at(note, ".", "id") or ""): note
                for root in parts("footnotes", "endnotes", "comments")
                for note in children(root, "footnote", "endnote", "comment")
            },
            numbering=Numbering(numbering),
            linked=lambda key: _linked_blocks(links[key], drawings, source, depth) if key in links else [],
            source=source,
        )
        blocks = with_pictured_text(attach_captions(list(reader.blocks(body))))
        page_count, basis = _page_count(body, _stored_pages(package), text)
        parsed = ParsedDocument(
            title=_title(blocks),
            page_count=page_count,
            page_basis=basis,
            blocks=blocks,
            source=[source],
            margins=_margins(parts("header", "footer")),
            attachments=drawings.attachments,
            parts_read=drawings.parts_read,
        )
        parsed.unread = unread_in_part(package, main, None, parsed, options) + unread_in_body(body, numbering, parsed)
        return parsed


def _linked_blocks(link: Link, drawings: Drawings, source: SourceText, depth: int) -> list[Block]:
    """Return the blocks of a linked part. A merged piece that cannot be read gives none, and the inventory names it."""
    if link.kind != "aFChunk":
        return drawings.blocks(link, source)
    options, blocks = drawings.options, []
    if depth < options.settings.max_nesting:
        with suppress(UnreadableFile):
            data = drawings.package.archive.read(link.target)
            blocks = chunk_blocks(
                link.target, data, lambda inner: read_docx(inner, options, depth + 1), options.settings.page_seconds
            )
    drawings.parts_read |= {link.target} if blocks else set()
    source.restated += [text for block in blocks for text in texts_of(block)]
    return blocks


def _margins(headers_and_footers: list[Any]) -> list[str]:
    """Return the distinct lines of the headers and footers."""
    margins = [
        one_line(content_of(paragraph).text)
        for root in headers_and_footers
        for paragraph in root.iterfind(".//w:p", NAMESPACES)
    ]
    margins += [  # a header laid out as a table has its labels and their values in neighbouring cells
        " | ".join(one_line(content_of(cell).text) for cell in children(row, "tc"))
        for root in headers_and_footers
        for row in children(root, "tr")
    ]
    return [margin for margin in dict.fromkeys(margins) if margin]


def _stored_pages(package: Package) -> int:
    """Return the page count that the file stores, or 0 if it has none."""
    properties = b"".join(map(package.archive.read, package.linked("", "extended-properties")))
    pages = re.search(rb"<(?:\w+:)?Pages>(\d+)<", properties)
    return int(pages[1]) if pages else 0


def _plain_text(root: Any) -> str:
    """Return all visible text under `root`, found without the paragraph logic that it is used to check."""
    return normalise_characters(
        "".join(
            from_symbol_font(character, "") for element in _TEXT_ELEMENTS(root) for character in _element_text(element)
        )
    )


def _element_text(element: Any) -> str:
    """Return the text of a text or symbol element, with a raised 0 as "°", or a space for any other element."""
    if tag_name(element) != "t":
        return symbol_of(element) if tag_name(element) == "sym" else " "
    is_degree_sign = element.text == "0" and attribute_at(element.getparent(), "w:rPr/w:vertAlign") == "superscript"
    return "°" if is_degree_sign else element.text or ""


def _page_count(body: Any, stored_pages: int, text: str) -> tuple[int, PageBasis]:
    """Return the page count and its basis: the stored count if it is plausible, or else an estimate.

    Word stores its count, but a file made by a program keeps the count of its template.
    """
    min_pages = 1 + int(max(count(body) for count in _PAGE_BREAK_COUNTERS))
    if stored_pages >= max(min_pages, estimated_pages(text) / 3):
        return stored_pages, "stored"
    return max(min_pages, estimated_pages(text)), "estimated"


def _title(blocks: list[Block]) -> str | None:
    """Return the title from the first four text blocks, preferring the Title style and then a title's usual length."""
    opening = [block for block in blocks if block.text][:4]
    headings = [block for block in opening if block.kind == "heading" and block.level == 0]
    long_enough = [block for block in opening if 4 <= len(block.text.split()) <= 30]
    return next((block.text for block in headings or long_enough or opening if len(block.text.split()) <= 40), None)
