"""Read a DOCX file into a parsed document."""

import re
import zipfile
from pathlib import Path
from typing import Any

import docx
from docx.opc.exceptions import OpcError
from docx.oxml import parse_xml
from lxml import etree

from rag_assets.pipeline.parsed.blocks import Block, ParsedDocument, SourceText, estimated_pages
from rag_assets.pipeline.parsed.captions import attach_captions
from rag_assets.pipeline.parsed.characters import from_symbol_font, normalise_characters, one_line
from rag_assets.pipeline.reading.word.body import BodyReader
from rag_assets.pipeline.reading.word.runs import NAMESPACES, attribute_at, children, content_of, symbol_of, tag_name
from rag_store.errors import UnreadableFile
from rag_store.records import PageBasis
from rag_store.settings import Settings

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


def read_docx(path: Path, settings: Settings) -> ParsedDocument:
    """Return the DOCX file as a parsed document, with every tracked change accepted."""
    document, stored_pages = _open_docx(path, settings.max_unpacked_mb)
    relationships = {
        key: relationship for key, relationship in document.part.rels.items() if not relationship.is_external
    }
    parts = [
        (relationship.reltype.rpartition("/")[2], relationship.target_part) for relationship in relationships.values()
    ]
    note_parts = [(kind[:-1], parse_xml(part.blob)) for kind, part in parts if kind in ("footnotes", "endnotes")]
    reader = BodyReader(
        styles={
            attribute_at(style, ".", "styleId") or "": style for style in children(document.styles.element, "style")
        },
        notes={(kind, attribute_at(note, ".", "id") or ""): note for kind, root in note_parts for note in root},
        images={
            key: relationship.target_part.partname[1:]
            for key, relationship in relationships.items()
            if relationship.reltype.endswith("/image")
        },
    )
    blocks = attach_captions(list(reader.blocks(document.element.body)))
    headers_and_footers = [part.element for kind, part in parts if kind in ("header", "footer")]
    margins = [
        one_line(content_of(paragraph).text)
        for root in headers_and_footers
        for paragraph in root.iter(f"{{{NAMESPACES['w']}}}p")
    ]
    margins += [  # a header laid out as a table has its labels and their values in neighbouring cells
        " | ".join(one_line(content_of(cell).text) for cell in children(row, "tc"))
        for root in headers_and_footers
        for row in children(root, "tr")
    ]
    text = "\n".join(_plain_text(root) for root in (document.element.body, *(root for _, root in note_parts)))
    page_count, basis = _page_count(document.element.body, stored_pages, text)
    return ParsedDocument(
        title=_title(blocks),
        page_count=page_count,
        page_basis=basis,
        blocks=blocks,
        source=[SourceText(page=None, text=text)],
        margins=[margin for margin in dict.fromkeys(margins) if margin],
    )


def _open_docx(path: Path, max_unpacked_mb: float) -> tuple[Any, int]:
    """Return the opened document and its stored page count (0 if it has none), or raise UnreadableFile."""
    try:
        with zipfile.ZipFile(path) as archive:
            if (size := sum(member.file_size for member in archive.infolist()) / 1e6) > max_unpacked_mb:
                raise UnreadableFile(
                    f"it unpacks to {size:,.0f} MB, over the limit of {max_unpacked_mb:,g} (the setting max_unpacked_mb)"
                )
            if not any(name.startswith("word/") for name in archive.namelist()):
                raise UnreadableFile("it is named as a Word file but is some other ZIP archive")
            properties = archive.read("docProps/app.xml") if "docProps/app.xml" in archive.namelist() else b""
        pages = re.search(rb"<(?:\w+:)?Pages>(\d+)<", properties)
        return docx.Document(str(path)), int(pages[1]) if pages else 0
    except (zipfile.BadZipFile, OpcError, KeyError, ValueError, etree.XMLSyntaxError) as error:
        raise UnreadableFile(f"the Word file is truncated or damaged ({error})") from error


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
