"""Make a parsed document of sheets."""

from collections.abc import Iterable

from rag_assets.pipeline.parsed.blocks import Block, ParsedDocument, SourceText, Unread, estimated_pages
from rag_assets.pipeline.parsed.captions import attach_captions
from rag_assets.pipeline.parsed.texts import texts_of
from rag_assets.pipeline.reading.sheets.layout import Sheet, sheet_blocks
from rag_assets.pipeline.reading.sheets.readings import is_large, read_large_sheet


def document_of(sheets: Iterable[tuple[Sheet, list[str]]], unread: list[Unread]) -> ParsedDocument:
    """Return the sheets, each given with its notes, as a document in which a sheet's name heads its tables."""
    blocks, lines, readings = list[Block](), [], []
    for sheet, notes in sheets:
        if is_large(sheet):
            own, cells = read_large_sheet(sheet)
            readings.append(cells)
            lines += [text for block in own for text in texts_of(block)]
        else:
            own = sheet_blocks(sheet)
            lines += [text for row in sheet.rows for text in row if text]
        own += [Block(kind="footnote", text=note) for note in notes]
        if own and sheet.name:
            own.insert(0, Block(kind="heading", text=sheet.name, level=1))
            lines.append(sheet.name)
        blocks, lines = blocks + attach_captions(own), lines + notes
    text = "\n".join(lines)
    titles = (block.text or block.caption for block in blocks[:2] if block.kind != "heading")
    return ParsedDocument(
        title=next((title for title in titles if title and len(title.split()) <= 40), None),
        page_count=estimated_pages(text),
        page_basis="estimated",
        blocks=blocks,
        source=[SourceText(page=None, text=text)],
        unread=unread,
        readings=readings,
    )
