"""Decide whether a page must be read by OCR, because it has no text layer or one that cannot be trusted."""

from difflib import SequenceMatcher
from typing import Any

from rag_assets.pipeline.parsed.captions import caption_kind
from rag_assets.pipeline.reading.pdf.geometry import Page, phrases_of
from rag_assets.pipeline.reading.pdf.ink import unread_text_in
from rag_assets.pipeline.reading.pdf.ocr import Scan, estimate_max_words, read_line, read_scan
from rag_assets.pipeline.reading.pdf.text_layer import Line

STAMP_WORDS = 25  # a scanner's or an archive's stamp on a page that is otherwise a picture
OUTLINED_LETTERS = 200  # more curves than this suggest text drawn as outlines
SCAN_SHARE = 0.7  # of the page, which its pictures cover
SAMPLED_LINES = 8
MIN_AGREEMENT = 0.98  # of the characters of a hidden text layer, with what OCR reads in their place


def scan_of(page: Page, pdf_page: Any, lines: list[Line], *, has_garbage_text: bool) -> tuple[Scan | None, bool]:
    """Return the page as OCR reads it, or None if its text layer is better; and whether the page is blank."""
    is_picture = sum(image.area for image in page.images) > SCAN_SHARE * page.box.area
    if has_garbage_text or (is_picture and _is_hidden(lines) and _is_misread(page, pdf_page)):
        return read_scan(pdf_page), False
    if is_picture and len(page.words) >= STAMP_WORDS:
        unread = unread_text_in(pdf_page, page.box, [word.box for word in page.words])
        return (read_scan(pdf_page) if unread else None), False
    if not _may_be_picture_of_text(page, is_picture=is_picture):
        return None, not page.words
    # A cover's few words over a photograph are better taken from the text layer.
    words_to_beat = 1.5 * len(page.words)
    scan = read_scan(pdf_page) if not words_to_beat or estimate_max_words(pdf_page) > words_to_beat else None
    return (scan if scan and len(scan.words) > words_to_beat else None), False


def _may_be_picture_of_text(page: Page, *, is_picture: bool) -> bool:
    """Return whether the page has few or no words and no figure's caption, but pictures or outlines."""
    if not page.words:
        return (
            sum(image.area for image in page.images) > 0.02 * page.box.area or len(page.curves) > OUTLINED_LETTERS / 10
        )
    return (
        len(page.words) < STAMP_WORDS
        and (is_picture or len(page.curves) > OUTLINED_LETTERS)
        and not any(caption_kind(phrase.text) == "figure" for phrase in phrases_of(page.words))
    )


def _is_hidden(lines: list[Line]) -> bool:
    """Return whether most of the text is invisible, as a scanner's own OCR leaves it."""
    spans = [span for line in lines for span in line["spans"]]
    return 2 * sum(len(span["chars"]) for span in spans if not span["alpha"]) > sum(
        len(span["chars"]) for span in spans
    )


def _is_misread(page: Page, pdf_page: Any) -> bool:
    """Return whether a sample of the text layer's lines differs from what OCR reads there. Lines with digits go first."""
    phrases = [phrase for phrase in phrases_of(page.words) if not phrase.words[0].turned]
    phrases.sort(key=lambda phrase: (any(map(str.isdigit, phrase.text)), len(phrase.text)), reverse=True)
    matched = total = 0
    for phrase in phrases[:SAMPLED_LINES]:
        stored, seen = ("".join(text.split()) for text in (phrase.text, read_line(pdf_page, phrase.box.expanded(2))))
        matched += sum(
            block.size for block in SequenceMatcher(None, stored, seen, autojunk=False).get_matching_blocks()
        )
        total += max(len(stored), len(seen))
    return matched < MIN_AGREEMENT * total
