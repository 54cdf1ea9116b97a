"""One PDF page, turned upright and read from its text layer or by OCR."""

from typing import Any

import pymupdf

from rag_assets.pipeline.parsed.blocks import SourceText
from rag_assets.pipeline.parsed.captions import caption_kind
from rag_assets.pipeline.reading.pdf.geometry import Box, Page, in_rows
from rag_assets.pipeline.reading.pdf.graphics import add_graphics
from rag_assets.pipeline.reading.pdf.ocr import read_scan, words_at_most
from rag_assets.pipeline.reading.pdf.text_layer import FLAGS, is_garbage, main_turn, raw_text, text_lines, words_of

STAMP_WORDS = 25  # a scanner's or an archive's stamp on a page that is otherwise a picture
OUTLINED_LETTERS = 200


def read_page(source: Any) -> tuple[Page, SourceText]:
    """Leaves `source` upright in memory, so that the layout model sees the same coordinates."""
    shown_turn = source.rotation
    text_page = source.get_textpage(flags=FLAGS)
    lines = text_lines(text_page)
    turn = main_turn(lines) if lines else shown_turn
    if turn or shown_turn:
        _turn(source, turn)
        text_page = source.get_textpage(flags=FLAGS)
        lines = text_lines(text_page)
    text = raw_text(lines)
    page = Page(source.number + 1, Box(*source.rect), words_of(lines))
    add_graphics(page, source)

    garbage = is_garbage(text_page.extractText())
    is_captioned = any(caption_kind(line.strip()) == "figure" for line in text.splitlines())
    needs_ocr = garbage or (_is_picture_of_text(page) and not is_captioned)
    blank = not page.words and not needs_ocr
    # A cover's few words over a photograph are better taken from the text layer.
    worthwhile = 0 if garbage else 1.5 * len(page.words)
    if needs_ocr and (not worthwhile or words_at_most(source) > worthwhile):
        scan = read_scan(source)
        if garbage or len(scan.words) > worthwhile:
            _turn(source, scan.turn)
            turn += scan.turn
            page = Page(page.number, Box(*source.rect), scan.words, scan.h_rules, scan.v_rules, ocr=True)
            text = "\n".join(" ".join(word.text for word in row) for row in in_rows(page.words))

    page.turn = (turn - shown_turn) % 360
    back = pymupdf.Matrix(-page.turn)
    corner = pymupdf.Rect(page.box) * back
    page.to_shown = tuple(back * pymupdf.Matrix(1, 0, 0, 1, -corner.x0, -corner.y0))
    return page, SourceText(page=page.number, text=text, ocr=page.ocr, blank=blank)


def _turn(source: Any, degrees: int) -> None:
    source.set_rotation(degrees)
    if degrees:
        source.remove_rotation()


def _is_picture_of_text(page: Page) -> bool:
    pictured = sum(image.area for image in page.images) / page.box.area
    if not page.words:
        return pictured > 0.02 or len(page.curves) > OUTLINED_LETTERS / 10
    return len(page.words) < STAMP_WORDS and (pictured > 0.7 or len(page.curves) > OUTLINED_LETTERS)
