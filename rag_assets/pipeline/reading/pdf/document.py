"""Read a PDF file into a parsed document."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pymupdf

from rag_assets.pipeline.parsed.blocks import ParsedDocument, ReadOptions, SourceText
from rag_assets.pipeline.parsed.captions import attach_captions
from rag_assets.pipeline.parsed.characters import one_line
from rag_assets.pipeline.parsed.pictured import with_pictured_text
from rag_assets.pipeline.reading.pdf.attachments import attached_files
from rag_assets.pipeline.reading.pdf.columns import page_columns
from rag_assets.pipeline.reading.pdf.flow import join_broken_paragraphs
from rag_assets.pipeline.reading.pdf.furniture import remove_furniture
from rag_assets.pipeline.reading.pdf.geometry import Page, text_by_rows
from rag_assets.pipeline.reading.pdf.inventory import unread_in_pdf
from rag_assets.pipeline.reading.pdf.pages import read_page
from rag_assets.pipeline.reading.pdf.paragraphs import body_style, rank_headings
from rag_assets.pipeline.reading.pdf.pictures import pictured_texts
from rag_assets.pipeline.reading.pdf.repairs.glyphs import Readings
from rag_assets.pipeline.reading.pdf.tables.continued import join_continued_tables
from rag_assets.pipeline.reading.pdf.title import find_title
from rag_store.errors import UnreadableFile


def read_pdf(path: Path, options: ReadOptions) -> ParsedDocument:
    """Return the PDF as a parsed document. A page that cannot be read gets an error, and the rest are still read.

    Raise UnreadableFile if the whole file is damaged, locked or too long.
    """
    with _open_pdf(path, options.settings.max_pages) as pdf:
        source_texts = {number: SourceText(page=number, text="") for number in range(1, pdf.page_count + 1)}
        pages = []
        readings: Readings = {}
        for number in source_texts:
            if number in options.skip_pages:
                source_texts[number].error = "it hung or crashed the reader"
                continue
            with _recording_page_errors(number, source_texts, options):
                page, source_texts[number] = read_page(pdf[number - 1], readings)
                pages.append(page)
        options.on_page(None)
        style = body_style(pages)
        furniture = remove_furniture(pages, style.size)
        columns = []
        for page in pages:
            source_texts[page.number].set_aside += furniture[page.number]
            with _recording_page_errors(page.number, source_texts, options):
                pictures = list(pictured_texts(page, pdf[page.number - 1]))
                columns += [*page_columns(page, pdf[page.number - 1], style, pictures), page.notes]
                _add_pictured_text(source_texts[page.number], pictures)
        options.on_page(None)
        stored_title = one_line((pdf.metadata or {}).get("title") or "")
        attachments = attached_files(pdf, options.settings)
    blocks = with_pictured_text(attach_captions(join_broken_paragraphs(columns, style.vocabulary)))
    title = find_title(blocks, stored_title)
    rank_headings(blocks)
    blocks, repeated_texts = join_continued_tables(blocks)
    for number, text in repeated_texts:
        source_texts[number].set_aside = [*source_texts[number].set_aside, text]
    margins = list(dict.fromkeys(text for texts in furniture.values() for text in texts))
    parsed = ParsedDocument(
        title=title,
        page_count=len(source_texts),
        page_basis="physical",
        blocks=blocks,
        source=list(source_texts.values()),
        margins=margins,
        attachments=attachments,
    )
    parsed.unread = unread_in_pdf(path, parsed, options.on_page)
    return parsed


def _add_pictured_text(source: SourceText, pictures: list[Page]) -> None:
    """Add the words that OCR read in the page's pictures to its raw text."""
    for picture in pictures:
        source.text += f"\n{text_by_rows(picture.words)}"
        source.ocr_boxes = [*source.ocr_boxes, *(picture.viewer_box(word.box) for word in picture.words)]
        source.ocr = True


def _open_pdf(path: Path, max_pages: int) -> Any:
    """Return the opened PDF, or raise UnreadableFile if it is damaged, locked or too long."""
    pymupdf.TOOLS.mupdf_display_errors(False)
    try:
        pdf = pymupdf.open(path, filetype="pdf")
    except pymupdf.FileDataError as error:
        raise UnreadableFile("the PDF is truncated or damaged; get a complete copy") from error
    problem = None
    if pdf.needs_pass:
        problem = "the PDF is locked with a password; save a copy without it"
    elif not pdf.page_count or (pdf.is_repaired and not _has_end_marker(path)):
        # MuPDF opens what is left of a cut-off file without complaint.
        problem = "the PDF is truncated or damaged; get a complete copy"
    elif pdf.page_count > max_pages:
        problem = f"it has {pdf.page_count:,} pages, over the limit of {max_pages:,} (the setting max_pages)"
    if problem:
        pdf.close()
        raise UnreadableFile(problem)
    return pdf


def _has_end_marker(path: Path) -> bool:
    """Return whether %%EOF is near the end of the file, which shows that it was not cut short."""
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - 4096))
        return b"%%EOF" in file.read()


@contextmanager
def _recording_page_errors(number: int, source_texts: dict[int, SourceText], options: ReadOptions) -> Iterator[None]:
    """Report the page as in progress, and record an exception as that page's error so that reading can go on."""
    options.on_page(number)
    try:
        yield
    except (MemoryError, OSError, ImportError):
        raise  # a fault of the machine, which a later run may not have, so it is not stored as the page's error
    except Exception as error:
        source_texts[number].error = f"{type(error).__name__}: {error}"
