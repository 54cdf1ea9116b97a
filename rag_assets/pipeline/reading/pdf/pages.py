"""Turn one PDF page upright, and read it from its text layer or by OCR."""

from typing import Any

import pymupdf

from rag_assets.pipeline.parsed.blocks import SourceText
from rag_assets.pipeline.parsed.captions import caption_kind
from rag_assets.pipeline.reading.pdf.geometry import Box, Page, group_into_rows
from rag_assets.pipeline.reading.pdf.graphics import add_graphics
from rag_assets.pipeline.reading.pdf.ocr import estimate_max_words, read_scan
from rag_assets.pipeline.reading.pdf.text_layer import FLAGS, is_garbage, main_turn, raw_text, text_lines, words_of

STAMP_WORDS = 25  # a scanner's or an archive's stamp on a page that is otherwise a picture
OUTLINED_LETTERS = 200  # more curves than this suggest text drawn as outlines


def read_page(pdf_page: Any) -> tuple[Page, SourceText]:
    """Return the words and graphics of a PyMuPDF page, and its raw text.

    Leaves `pdf_page` upright in memory, so that the layout model sees the same coordinates.
    """
    viewer_turn = pdf_page.rotation
    text_page = pdf_page.get_textpage(flags=FLAGS)
    lines = text_lines(text_page)
    turn = main_turn(lines) if lines else viewer_turn
    if turn or viewer_turn:
        _rotate_page(pdf_page, turn)
        text_page = pdf_page.get_textpage(flags=FLAGS)
        lines = text_lines(text_page)
    text = raw_text(lines)
    page = Page(pdf_page.number + 1, Box(*pdf_page.rect), words_of(lines))
    add_graphics(page, pdf_page)

    has_garbage_text = is_garbage(text_page.extractText())
    is_captioned = any(caption_kind(line.strip()) == "figure" for line in text.splitlines())
    needs_ocr = has_garbage_text or (_is_picture_of_text(page) and not is_captioned)
    blank = not page.words and not needs_ocr
    # A cover's few words over a photograph are better taken from the text layer.
    words_to_beat = 0 if has_garbage_text else 1.5 * len(page.words)
    if needs_ocr and (not words_to_beat or estimate_max_words(pdf_page) > words_to_beat):
        scan = read_scan(pdf_page)
        if has_garbage_text or len(scan.words) > words_to_beat:
            _rotate_page(pdf_page, scan.turn)
            turn += scan.turn
            page = Page(page.number, Box(*pdf_page.rect), scan.words, scan.h_rules, scan.v_rules, ocr=True)
            text = "\n".join(" ".join(word.text for word in row) for row in group_into_rows(page.words))

    page.turn = (turn - viewer_turn) % 360
    rotate_back = pymupdf.Matrix(-page.turn)
    corner = pymupdf.Rect(page.box) * rotate_back
    page.to_viewer = tuple(rotate_back * pymupdf.Matrix(1, 0, 0, 1, -corner.x0, -corner.y0))
    return page, SourceText(page=page.number, text=text, ocr=page.ocr, blank=blank)


def _rotate_page(pdf_page: Any, degrees: int) -> None:
    """Rotate the page's content in memory, so that its coordinates are those of the rotated page."""
    pdf_page.set_rotation(degrees)
    if degrees:
        pdf_page.remove_rotation()


def _is_picture_of_text(page: Page) -> bool:
    """Return whether the page has few or no words, but pictures or outlines that may show text."""
    image_share = sum(image.area for image in page.images) / page.box.area
    if not page.words:
        return image_share > 0.02 or len(page.curves) > OUTLINED_LETTERS / 10
    return len(page.words) < STAMP_WORDS and (image_share > 0.7 or len(page.curves) > OUTLINED_LETTERS)
