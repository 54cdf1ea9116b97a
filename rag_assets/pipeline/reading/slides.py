"""Read a PowerPoint presentation, with a page for each slide."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import pptx
from pptx.enum.shapes import PP_PLACEHOLDER
from pptx.shapes.group import GroupShape

from rag_assets.pipeline.parsed.blocks import Block, Grid, GridCell, ParsedDocument, ReadOptions, SourceText
from rag_assets.pipeline.parsed.captions import attach_captions, caption_kind
from rag_assets.pipeline.parsed.characters import one_line
from rag_assets.pipeline.parsed.pictured import with_pictured_text
from rag_assets.pipeline.parsed.texts import on_page
from rag_assets.pipeline.reading.limits import check_pages
from rag_assets.pipeline.reading.office.charts import drawn_text
from rag_assets.pipeline.reading.office.drawings import Drawings, link_ids
from rag_assets.pipeline.reading.office.inventory import unread_in_part
from rag_assets.pipeline.reading.office.package import Package, open_package

_MARGINS = (PP_PLACEHOLDER.FOOTER, PP_PLACEHOLDER.SLIDE_NUMBER, PP_PLACEHOLDER.DATE, PP_PLACEHOLDER.HEADER)


def read_slides(data: bytes, options: ReadOptions) -> ParsedDocument:
    """Return the presentation as a parsed document, or raise UnreadableFile."""
    with open_package(data, "PowerPoint", options.settings) as package:
        links = package.links(package.main)
        parts = [links[key].target for slide in package.xml(package.main).iter("{*}sldId") for key in link_ids(slide)]
        check_pages(len(parts), options.settings)
        drawings, blocks, sources = Drawings(package, options), list[Block](), list[SourceText]()
        for number, (slide, part) in enumerate(
            zip(pptx.Presentation(package.file).slides, parts, strict=True), start=1
        ):
            text = "\n".join(one_line(drawn_text(line)) for line in package.xml(part).iter("{*}p") if _is_shown(line))
            source = SourceText(page=number, text=text)
            _unwrap_alternatives(slide.shapes.element)
            own = with_pictured_text(attach_captions(on_page(_slide_blocks(slide, part, drawings, source), number)))
            source.blank = not text.strip()
            blocks, sources = blocks + own, [*sources, source]
        parsed = ParsedDocument(
            title=next(
                (block.text.partition(": ")[2] for block in blocks if block.kind == "heading" and ": " in block.text),
                None,
            ),
            page_count=len(parts),
            page_basis="slides",
            blocks=blocks,
            source=sources,
            margins=list(dict.fromkeys(text for source in sources for text in source.set_aside)),
            attachments=drawings.attachments,
            parts_read=drawings.parts_read,
        )
        parsed.unread = [
            item
            for number, part in enumerate(parts, start=1)
            for item in unread_in_part(package, part, number, parsed, options)
        ]
        return parsed


def _is_shown(element: Any) -> bool:
    return next(element.iterancestors("{*}Fallback"), None) is None


def _unwrap_alternatives(shapes: Any) -> None:
    """Put each shape that is stored in two forms, as one with an equation is, where python-pptx sees it."""
    for wrapper in list(shapes.iter("{*}AlternateContent")):
        if (shape := wrapper.find("{*}Choice/{*}sp")) is not None:
            wrapper.getparent().replace(wrapper, shape)


def _text_of(frame: Any) -> str:
    return one_line(" ".join(drawn_text(paragraph._p) for paragraph in frame.paragraphs))


def _slide_blocks(slide: Any, part: str, drawings: Drawings, source: SourceText) -> Iterator[Block]:
    """Yield a heading with the slide's number and title, its shapes from the top down, its notes and its comments."""
    title, links = slide.shapes.title, drawings.package.links(part)
    name = _text_of(title.text_frame) if title is not None and title.has_text_frame else ""
    heading = f"Slide {source.page}: {name}" if name else f"Slide {source.page}"
    source.restated = [heading]
    yield Block(kind="heading", text=heading, level=1)
    for shape in _shapes_in_order(slide.shapes):
        if shape.is_placeholder and shape.placeholder_format.type in _MARGINS:
            source.set_aside = [*source.set_aside, one_line(drawn_text(shape.element))]
        elif getattr(shape, "has_table", False):
            yield Block(kind="table", grid=_grid(shape.table), title=name or None)
        elif shape.has_text_frame and shape != title:
            yield from _paragraphs(shape.text_frame)
        shown = [element for element in shape.element.iter("{*}*") if not list(element.iterancestors("{*}oleObj"))]
        for key in dict.fromkeys(key for element in shown for key in link_ids(element) if key in links):
            yield from drawings.blocks(links[key], source)
    notes = _notes(slide, part, drawings.package)
    source.restated += notes
    yield from (Block(kind="footnote", text=note) for note in notes)


def _notes(slide: Any, part: str, package: Package) -> list[str]:
    """Return the speaker's notes and the comments of a slide, each marked as what it is."""
    frame = slide.notes_slide.notes_text_frame if slide.has_notes_slide else None
    notes = [f"Speaker's notes: {text}" for text in ([_text_of(frame)] if frame else []) if text]
    for comments in map(package.xml, package.linked(part, "comments")):
        texts = (one_line(node.text or drawn_text(node)) for node in comments.iter("{*}text", "{*}p"))
        notes += [f"Comment: {text}" for text in texts if text]
    return notes


def _shapes_in_order(shapes: Any) -> Iterator[Any]:
    for shape in sorted(shapes, key=lambda shape: (shape.top or 0, shape.left or 0)):
        yield from _shapes_in_order(shape.shapes) if isinstance(shape, GroupShape) else [shape]


def _paragraphs(frame: Any) -> Iterator[Block]:
    """Yield the paragraphs of a text box, with the numbers of a numbered list."""
    counts: Counter[int] = Counter()
    for paragraph in (paragraph for paragraph in frame.paragraphs if drawn_text(paragraph._p).strip()):
        text, numbering = one_line(drawn_text(paragraph._p)), paragraph._p.find("{*}pPr/{*}buAutoNum")
        counts = Counter(
            {level: count for level, count in counts.items() if level < paragraph.level + (numbering is not None)}
        )
        if numbering is not None and numbering.get("type", "").startswith("arabic"):
            text = f"{int(numbering.get('startAt', 1)) + counts[paragraph.level]}. {text}"
            counts[paragraph.level] += 1
        yield Block(kind="caption" if caption_kind(text) else "paragraph", text=text)


def _grid(table: Any) -> Grid:
    cells = [
        GridCell(row=r, col=c, text=_text_of(cell.text_frame), row_span=cell.span_height, col_span=cell.span_width)
        for r, row in enumerate(table.rows)
        for c, cell in enumerate(row.cells)
        if not cell.is_spanned
    ]
    return Grid(cells=cells)
