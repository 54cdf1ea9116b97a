"""A PDF file to a parsed document."""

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
from rag_assets.pipeline.reading.pdf.geometry import Page, Phrase, in_rows, phrases_of
from rag_assets.pipeline.reading.pdf.order import Inset, Item, columns_in_order
from rag_assets.pipeline.reading.pdf.pages import read_page
from rag_assets.pipeline.reading.pdf.paragraphs import Paragraph, Style, paragraphs_of, rank_headings, to_block
from rag_assets.pipeline.reading.pdf.tables.continued import join_continued
from rag_assets.pipeline.reading.pdf.tables.find import find_tables
from rag_assets.pipeline.reading.pdf.title import find_title
from rag_store.errors import UnreadableFile


def read_pdf(path: Path, options: ReadOptions) -> ParsedDocument:
    with _open(path, options.settings.max_pages) as pdf:
        source = {number: SourceText(page=number, text="") for number in range(1, pdf.page_count + 1)}
        pages = []
        for number in source:
            if number in options.skip_pages:
                source[number].error = "it hung or crashed the reader"
                continue
            with _costing_one_page(number, source, options):
                page, source[number] = read_page(pdf[number - 1])
                pages.append(page)
        options.on_page(None)
        style = _body_style(pages)
        furniture = remove_furniture(pages, style.size)
        columns = []
        for page in pages:
            source[page.number].set_aside = furniture[page.number]
            with _costing_one_page(page.number, source, options):
                columns += _page_columns(page, pdf[page.number - 1], style)
        options.on_page(None)
        stored_title = one_line((pdf.metadata or {}).get("title") or "")
    blocks = attach_captions(join_broken_paragraphs(columns, style.vocabulary))
    title = find_title(blocks, stored_title)
    rank_headings(blocks)
    blocks, repeated = join_continued(blocks)
    for number, text in repeated:
        source[number].set_aside = [*source[number].set_aside, text]
    margins = list(dict.fromkeys(text for texts in furniture.values() for text in texts))
    return ParsedDocument(
        title=title,
        page_count=len(source),
        page_basis="physical",
        blocks=blocks,
        source=list(source.values()),
        margins=margins,
    )


def _open(path: Path, max_pages: int) -> Any:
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
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - 4096))
        return b"%%EOF" in file.read()


@contextmanager
def _costing_one_page(number: int, source: dict[int, SourceText], options: ReadOptions) -> Iterator[None]:
    options.on_page(number)
    try:
        yield
    except (MemoryError, OSError, ImportError):
        raise  # the machine's trouble, which a later run may not have: it must not be stored as the page's
    except Exception as error:
        source[number].error = f"{type(error).__name__}: {error}"


def _body_style(pages: list[Page]) -> Style:
    words = [word for page in pages for word in page.words]
    # Running text is in lower case; tables, which may outweigh it, are mostly not.
    looks = Counter((round(word.size, 1), word.bold) for word in words if word.text.islower())
    (size, bold), _ = looks.most_common(1)[0] if looks else ((10.0, False), 0)
    vocabulary = set()
    for before, word in zip([None, *words], words, strict=False):
        if not word.text.endswith("-") and not (before and before.text.endswith("-")):
            vocabulary.update(re.findall(r"[^\W\d_]+(?:-[^\W\d_]+)?", word.text.casefold()))
    return Style(size, bold, vocabulary)


def _page_columns(page: Page, source: Any, style: Style) -> list[list[Block]]:
    tables = find_tables(page, source, style.vocabulary)
    in_tables = {word for table in tables for word in table.words}
    phrases = phrases_of([word for word in page.words if word not in in_tables])
    insets = [
        Inset(table.box, Block(kind="table", grid=table.grid, page=page.number, box=page.shown(table.box)))
        for table in tables
    ]
    parts = _parts([*phrases, *insets])
    captions = [p.box for part in parts for p in part if isinstance(p, Paragraph) and _is_figure_caption(p.text())]
    if boxes := figure_boxes(page, captions, phrases, [table.box for table in tables]):
        for box in boxes:
            labels = [p for p in phrases if box.holds(p.box) and not any(caption.holds(p.box) for caption in captions)]
            phrases = [phrase for phrase in phrases if phrase not in labels]
            block = Block(
                kind="figure", text=_label_text(labels), page=page.number, box=page.shown(box), turn=page.turn
            )
            insets.append(Inset(box, block))
        parts = _parts([*phrases, *insets])
    blocks = [[p.block if isinstance(p, Inset) else to_block(p, page, style) for p in part] for part in parts]
    return [[block for block in column if block.text or block.kind in ("table", "figure")] for column in blocks]


def _is_figure_caption(text: str) -> bool:
    return caption_kind(text) == "figure" and "…" not in text  # with leader dots, it is a line of the contents


def _parts(items: list[Item]) -> list[list[Paragraph | Inset]]:
    return [list(paragraphs_of(column)) for column in columns_in_order(items)]


def _label_text(labels: list[Phrase]) -> str:
    """A line that opens in lower case after words goes on with them: "There was no" above "evidence of fatigue"."""
    text = ""
    for row in in_rows(labels):
        for phrase in row:
            goes_on = len(row) == 1 and re.search(r"[a-z]{2} [a-z]+$", text) and re.match(r"[a-z]{2}", phrase.text)
            text += ("" if not text else " " if goes_on else "; ") + phrase.text
    return one_line(text)
