"""Turn one page's words and graphics into blocks."""

import re
from typing import Any

from rag_assets.pipeline.parsed.blocks import Block
from rag_assets.pipeline.parsed.captions import caption_kind
from rag_assets.pipeline.parsed.characters import one_line
from rag_assets.pipeline.reading.pdf.figures import figure_boxes
from rag_assets.pipeline.reading.pdf.geometry import Page, Phrase, group_into_rows, phrases_of
from rag_assets.pipeline.reading.pdf.order import Inset, Item, columns_in_order
from rag_assets.pipeline.reading.pdf.paragraphs import Paragraph, Style, paragraphs_of, to_block
from rag_assets.pipeline.reading.pdf.tables.find import find_tables


def page_columns(page: Page, pdf_page: Any, style: Style, pictures: list[Page]) -> list[list[Block]]:
    """Return the page's blocks, including tables and figures, as columns in reading order.

    `pictures` are its pictures of text, as OCR read them. Their blocks become the `contents` of their figures.
    """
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
    boxes = figure_boxes(page, captions, phrases, [table.box for table in tables])
    boxes += [picture.box for picture in pictures if not any(box.contains_centre(picture.box) for box in boxes)]
    if boxes:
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
            shown = [picture for picture in pictures if box.contains_centre(picture.box)]
            pictures = [picture for picture in pictures if picture not in shown]
            block.contents = [
                part for picture in shown for column in page_columns(picture, None, style, []) for part in column
            ]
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
