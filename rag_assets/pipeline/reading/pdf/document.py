"""Read a PDF file into a parsed document."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pymupdf

from rag_assets.pipeline.parsed.blocks import Block, ParsedDocument, ReadOptions, SourceText
from rag_assets.pipeline.parsed.captions import attach_captions, caption_kind
from rag_assets.pipeline.parsed.characters import one_line
from rag_assets.pipeline.reading.pdf.figures import figure_boxes
from rag_assets.pipeline.reading.pdf.flow import join_broken_paragraphs
from rag_assets.pipeline.reading.pdf.furniture import remove_furniture
from rag_assets.pipeline.reading.pdf.geometry import Page, Phrase, group_into_rows, phrases_of
from rag_assets.pipeline.reading.pdf.order import Inset, Item, columns_in_order
from rag_assets.pipeline.reading.pdf.pages import read_page
from rag_assets.pipeline.reading.pdf.paragraphs import Paragraph, Style, paragraphs_of, rank_headings, to_block
from rag_assets.pipeline.reading.pdf.tables.continued import join_continued_tables
from rag_assets.pipeline.reading.pdf.tables.find import find_tables
from rag_assets.pipeline.reading.pdf.title import find_title
from rag_store.errors import UnreadableFile


def read_pdf(path: Path, options: ReadOptions) -> ParsedDocument:
    """Return the PDF as a parsed document. A page that cannot be read gets an error, and the rest are still read.

    Raise UnreadableFile if the whole file is damaged, locked or too long.
    """
    with _open_pdf(path, options.settings.max_pages) as pdf:
        source_texts = {number: SourceText(page=number, text="") for number in range(1, pdf.page_count + 1)}
        pages = []
        for number in source_texts:
            if number in options.skip_pages:
                source_texts[number].error = "it hung or crashed the reader"
                continue
            with _recording_page_errors(number, source_texts, options):
                page, source_texts[number] = read_page(pdf[number - 1])
                pages.append(page)
        options.on_page(None)
        style = _body_style(pages)
        furniture = remove_furniture(pages, style.size)
        columns = []
        for page in pages:
            source_texts[page.number].set_aside = furniture[page.number]
            with _recording_page_errors(page.number, source_texts, options):
                columns += _page_columns(page, pdf[page.number - 1], style)
        options.on_page(None)
        stored_title = one_line((pdf.metadata or {}).get("title") or "")
    blocks = attach_captions(join_broken_paragraphs(columns, style.vocabulary))
    title = find_title(blocks, stored_title)
    rank_headings(blocks)
    blocks, repeated_texts = join_continued_tables(blocks)
    for number, text in repeated_texts:
        source_texts[number].set_aside = [*source_texts[number].set_aside, text]
    margins = list(dict.fromkeys(text for texts in furniture.values() for text in texts))
    return ParsedDocument(
        title=title,
        page_count=len(source_texts),
        page_basis="physical",
        blocks=blocks,
        source=list(source_texts.values()),
        margins=margins,
    )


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


def _body_style(pages: list[Page]) -> Style:
    """Return the size and weight of the document's body text, and its vocabulary."""
    words = [word for page in pages for word in page.words]
    # Running text is in lower case; tables, which may outweigh it, are mostly not.
    font_counts = Counter((round(word.size, 1), word.bold) for word in words if word.text.islower())
    (size, bold), _ = font_counts.most_common(1)[0] if font_counts else ((10.0, False), 0)
    vocabulary = set()
    for previous, word in zip([None, *words], words, strict=False):
        if not word.text.endswith("-") and not (previous and previous.text.endswith("-")):
            vocabulary.update(re.findall(r"[^\W\d_]+(?:-[^\W\d_]+)?", word.text.casefold()))
    return Style(size, bold, vocabulary)


def _page_columns(page: Page, pdf_page: Any, style: Style) -> list[list[Block]]:
    """Return the page's blocks, including tables and figures, as columns in reading order."""
    tables = find_tables(page, pdf_page, style.vocabulary)
    table_words = {word for table in tables for word in table.words}
    phrases = phrases_of([word for word in page.words if word not in table_words])
    insets = [
        Inset(table.box, Block(kind="table", grid=table.grid, page=page.number, box=page.viewer_box(table.box)))
        for table in tables
    ]
    columns = _paragraphs_by_column([*phrases, *insets])
    captions = [
        item.box
        for items in columns
        for item in items
        if isinstance(item, Paragraph) and _is_figure_caption(item.text())
    ]
    if boxes := figure_boxes(page, captions, phrases, [table.box for table in tables]):
        for box in boxes:
            labels = [
                phrase
                for phrase in phrases
                if box.contains_centre(phrase.box)
                and not any(caption.contains_centre(phrase.box) for caption in captions)
            ]
            phrases = [phrase for phrase in phrases if phrase not in labels]
            block = Block(
                kind="figure", text=_label_text(labels), page=page.number, box=page.viewer_box(box), turn=page.turn
            )
            insets.append(Inset(box, block))
        columns = _paragraphs_by_column([*phrases, *insets])
    blocks = [
        [item.block if isinstance(item, Inset) else to_block(item, page, style) for item in items] for items in columns
    ]
    return [[block for block in column if block.text or block.kind in ("table", "figure")] for column in blocks]


def _is_figure_caption(text: str) -> bool:
    return caption_kind(text) == "figure" and "…" not in text  # with leader dots, it is a line of the contents


def _paragraphs_by_column(items: list[Item]) -> list[list[Paragraph | Inset]]:
    return [list(paragraphs_of(column)) for column in columns_in_order(items)]


def _label_text(labels: list[Phrase]) -> str:
    """Return the labels inside a figure as one line, separated by semicolons.

    A line that opens in lower case continues the words above it: "There was no" above "evidence of fatigue".
    """
    text = ""
    for row in group_into_rows(labels):
        for phrase in row:
            continues_label = (
                len(row) == 1 and re.search(r"[a-z]{2} [a-z]+$", text) and re.match(r"[a-z]{2}", phrase.text)
            )
            text += ("" if not text else " " if continues_label else "; ") + phrase.text
    return one_line(text)
