"""Take stock of a PDF without its reader, and name what the reader's result lacks."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import pymupdf

from rag_assets.pipeline.parsed.blocks import ParsedDocument, SourceText, Unread
from rag_assets.pipeline.parsed.options import TICKED
from rag_assets.pipeline.reading.pdf.annotations import is_shown
from rag_assets.pipeline.reading.pdf.geometry import Box
from rag_assets.pipeline.reading.pdf.ink import unread_text_in
from rag_assets.pipeline.reading.pdf.pictures import ink_regions
from rag_assets.pipeline.reading.pdf.repairs.glyphs import WORD_WITH_GAP
from rag_assets.pipeline.reading.pdf.tick_boxes import MARKS
from rag_store.language.text import words

LETTER_HEIGHT = (3, 30)  # points
MIN_SHAPES = 60  # about a line of text; fewer letters make a logo
LETTER_REACH = 12  # points between the letters and lines of one paragraph


def unread_in_pdf(path: Path, parsed: ParsedDocument, on_page: Callable[[int | None], None]) -> list[Unread]:
    """Return the ink, form fields, annotations and attached files that `parsed` does not account for."""
    figures = [(block.page, Box(*block.box)) for block in parsed.blocks if block.kind == "figure" and block.box]
    unread = []
    with pymupdf.open(path, filetype="pdf") as pdf:
        files = pdf.embfile_count()
        for source in (source for source in parsed.source if source.page and not source.error):
            on_page(source.page)
            page = pdf[(source.page or 1) - 1]
            own_figures = [box for number, box in figures if number == source.page]
            found = [
                *_unread_ink(page, source, own_figures),
                *_unread_fields(page, source),
                *_unread_notes(page, source),
            ]
            found += ["letters that their font does not name"] * bool(
                WORD_WITH_GAP.search(source.text.replace("\n", " "))
            )
            unread += [Unread(what=what, page=source.page) for what in dict.fromkeys(found)]
            files += len(list(page.annots([pymupdf.PDF_ANNOT_FILE_ATTACHMENT])))
    on_page(None)
    return unread + [Unread(what="an attached file")] * (files - len(parsed.attachments))


def _unread_ink(page: Any, source: SourceText, figures: list[Box]) -> Iterator[str]:
    """Yield a name for each picture, and each drawing outside a figure, that shows text where none was read."""
    pictures, shapes = [], []
    for operation, corners in page.get_bboxlog():
        if operation in ("fill-image", "fill-imgmask", "fill-path"):
            box = Box(*(pymupdf.Rect(corners) * page.rotation_matrix if page.rotation else corners))
            if operation != "fill-path":
                pictures.append(box)
            elif LETTER_HEIGHT[0] < box.height < LETTER_HEIGHT[1] and box.width < 3 * box.height:
                shapes += [] if any(figure.contains_centre(box) for figure in figures) else [box]
    shapes = shapes if len(shapes) >= MIN_SHAPES else []
    whole, is_first = Box(*page.rect), source.page == 1
    regions = [
        *((box, "text in a picture") for box in ink_regions(pictures, whole, is_first_page=is_first)),
        *(
            (box, "text drawn as shapes")
            for box in ink_regions(shapes, whole, is_first_page=is_first, reach=LETTER_REACH)
            if sum(map(box.contains_centre, shapes)) >= MIN_SHAPES
        ),
    ]
    if regions:
        typed = [Box(*(pymupdf.Rect(word[:4]) * page.rotation_matrix)) for word in page.get_text("words")]
        read = [*typed, *(Box(*box) for box in source.ocr_boxes)]
        yield from (what for region, what in regions if unread_text_in(page, region, read))


def _unread_fields(page: Any, source: SourceText) -> Iterator[str]:
    """Yield a name for each filled form field whose value is not in the page's text."""
    ticks = source.text.count(TICKED)
    for widget in (widget for widget in page.widgets() if is_shown(page.parent, widget.xref)):
        if widget.field_type_string in ("CheckBox", "RadioButton"):
            ticks -= page.parent.xref_get_key(widget.xref, "AS")[1] not in ("/Off", "null")
        elif widget.field_type_string in ("Text", "ComboBox", "ListBox") and widget.field_value:
            labels = [option[1] for option in widget.choice_values or [] if option[:1] == (widget.field_value,)]
            if not any(_is_in(str(text), source) for text in (widget.field_value, *labels)):
                yield f"the form field “{widget.field_label or widget.field_name}”"
    if ticks < 0:
        yield "a ticked form field"


def _unread_notes(page: Any, source: SourceText) -> Iterator[str]:
    """Yield a name for each annotation that says something that is not in the page's text."""
    for annotation in (annotation for annotation in page.annots() if is_shown(page.parent, annotation.xref)):
        kind, said = annotation.type[1], annotation.info["content"]
        if kind in ("Ink", "Sound", "Movie", "RichMedia"):
            yield "a freehand annotation" if kind == "Ink" else "a recording"
        elif kind not in ("FileAttachment", "StrikeOut") and not (said.strip() in MARKS or _is_in(said, source)):
            yield "an annotation"


def _is_in(text: str, source: SourceText) -> bool:
    return set(words(text)) <= set(words(source.text))
