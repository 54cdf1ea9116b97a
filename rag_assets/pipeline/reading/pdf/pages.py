"""Turn one PDF page upright, and read it from its text layer or by OCR."""

from typing import Any

import pymupdf

from rag_assets.pipeline.parsed.blocks import Block, SourceText
from rag_assets.pipeline.parsed.characters import one_line
from rag_assets.pipeline.parsed.options import TICKED, UNTICKED
from rag_assets.pipeline.reading.pdf.annotations import Markup, take_markup
from rag_assets.pipeline.reading.pdf.fields import fills_a_blank, with_fields
from rag_assets.pipeline.reading.pdf.geometry import Box, Page, text_by_rows
from rag_assets.pipeline.reading.pdf.graphics import add_graphics
from rag_assets.pipeline.reading.pdf.overprint import is_watermark, line_numbers
from rag_assets.pipeline.reading.pdf.repairs.fractions import level_fractions
from rag_assets.pipeline.reading.pdf.repairs.glyphs import Readings, read_unmapped_glyphs
from rag_assets.pipeline.reading.pdf.repairs.spacing import close_spaced_letters
from rag_assets.pipeline.reading.pdf.repairs.strikes import remove_struck_text
from rag_assets.pipeline.reading.pdf.scans import scan_of
from rag_assets.pipeline.reading.pdf.text_layer import (
    FLAGS,
    Line,
    is_garbage,
    main_turn,
    raw_text,
    text_lines,
    words_of,
)
from rag_assets.pipeline.reading.pdf.tick_boxes import MARKS, take_drawn_boxes, tick_printed_boxes


def read_page(pdf_page: Any, readings: Readings) -> tuple[Page, SourceText]:
    """Return the words, notes and graphics of a PyMuPDF page, and its raw text.

    `readings` is what earlier pages showed of unmapped glyphs. Leaves `pdf_page` upright in memory, so that the layout
    model sees the same coordinates.
    """
    viewer_turn = pdf_page.rotation
    lines, watermarks = _lines_and_watermarks(pdf_page)
    turn = main_turn(lines) if lines else viewer_turn
    _rotate_page(pdf_page, turn)
    markup = take_markup(pdf_page)
    if turn or viewer_turn or pdf_page.annot_xrefs():
        lines, watermarks = _lines_and_watermarks(pdf_page)
    page = Page(pdf_page.number + 1, Box(*pdf_page.rect))
    add_graphics(page, pdf_page)

    has_garbage_text = is_garbage("\n".join("".join(_characters(line)) for line in lines))
    if not has_garbage_text:
        remove_struck_text(lines, page.h_rules, markup)
        close_spaced_letters(lines)
        level_fractions(lines, page.h_rules, page.v_rules)
        read_unmapped_glyphs(lines, pdf_page, readings)
    page.words, text = words_of(lines), raw_text(lines)
    scan, is_blank = scan_of(page, pdf_page, lines, has_garbage_text=has_garbage_text)
    if scan:
        _rotate_page(pdf_page, scan.turn)
        turn += scan.turn
        struck = [box for boxes in markup.strikes for box in boxes]
        kept = [word for word in scan.words if not any(box.contains_centre(word.box) for box in struck)]
        page = Page(page.number, Box(*pdf_page.rect), kept, scan.h_rules, scan.v_rules, ocr=True)
        text = text_by_rows(page.words)

    page.turn = (turn - viewer_turn) % 360
    rotate_back = pymupdf.Matrix(-page.turn)
    corner = pymupdf.Rect(page.box) * rotate_back
    page.to_viewer = tuple(rotate_back * pymupdf.Matrix(1, 0, 0, 1, -corner.x0, -corner.y0))
    numbers = line_numbers(page)
    page.words = [word for word in page.words if word not in numbers]
    marks = [word for word in page.words if word.text in MARKS]
    text = "\n".join([text, *_add_markup(page, markup), *watermarks])
    set_aside = [*watermarks, *(word.text for word in (*numbers, *marks) if word not in page.words)]
    boxes = [page.viewer_box(word.box) for word in scan.words] if scan else []
    return page, SourceText(
        page=page.number, text=text, ocr=page.ocr, blank=is_blank, set_aside=set_aside, ocr_boxes=boxes
    )


def _characters(line: Line) -> list[str]:
    return [char["c"] for span in line["spans"] for char in span["chars"]]


def _lines_and_watermarks(pdf_page: Any) -> tuple[list[Line], list[str]]:
    """Return the page's lines without its watermarks, and the texts of those."""
    lines = text_lines(pdf_page.get_textpage(flags=FLAGS))
    flags = [is_watermark(line, lines) for line in lines]
    return (
        [line for line, flag in zip(lines, flags, strict=True) if not flag],
        [one_line(raw_text([line])) for line, flag in zip(lines, flags, strict=True) if flag],
    )


def _add_markup(page: Page, markup: Markup) -> list[str]:
    """Add the fields' values to the page's words and the notes to its notes, and return their texts."""
    drawn = [box for box in take_drawn_boxes(page) if not any(box.box.touches(field.box) for field in markup.fields)]
    page.words, left = tick_printed_boxes(page.words, given := [*markup.fields, *markup.notes])
    fields = [*drawn, *(note for note in left if note in markup.fields or fills_a_blank(note, page.words))]
    page.words, values = with_fields(page.words, fields)
    page.notes = [
        Block(kind="footnote", text=note.marked, page=page.number, box=page.viewer_box(note.box))
        for note in left
        if note not in fields
    ]
    return [
        *values,
        *(TICKED for note in given if note not in left and note.text != UNTICKED),
        *(block.text for block in page.notes),
    ]


def _rotate_page(pdf_page: Any, degrees: int) -> None:
    """Rotate the page's content in memory, so that its coordinates are those of the rotated page."""
    if degrees != pdf_page.rotation:
        pdf_page.set_rotation(degrees)
    if degrees:
        pdf_page.remove_rotation()
