"""Put what OCR read in a picture beside that picture's figure."""

from rag_assets.pipeline.parsed.blocks import Block
from rag_assets.pipeline.parsed.captions import attach_captions, caption_kind
from rag_assets.pipeline.parsed.texts import texts_of

MIN_SENTENCE_WORDS = 6
MIN_FILLED_SHARE = 0.8


def with_pictured_text(blocks: list[Block]) -> list[Block]:
    """Return the blocks with each figure followed by its `contents`. Call this once the captions are attached."""
    return [part for block in blocks for part in _figure_and_contents(block)]


def _figure_and_contents(figure: Block) -> list[Block]:
    """Return the figure and the tables and paragraphs that it shows. Scattered words are only its labels."""
    contents, figure.contents = attach_captions(figure.contents), []
    tables = [block for block in contents if block.grid]
    is_prose = any(len(block.text.split()) >= MIN_SENTENCE_WORDS or ": " in block.text for block in contents)
    # The labels of a diagram line up here and there, and a table's cells do so throughout.
    is_diagram = caption_kind(figure.caption or "") == "figure" and any(map(_is_ragged, tables))
    if is_diagram or not (tables or is_prose):
        figure.text = "; ".join(filter(None, [figure.text, *(text for block in contents for text in texts_of(block))]))
        return [figure]
    figure.has_contents = True
    if tables and not tables[0].caption:
        tables[0].caption, tables[0].caption_page = figure.caption, figure.caption_page
    return [figure, *(part for block in contents for part in ([block] if block.grid else _as_paragraphs(block)))]


def _as_paragraphs(block: Block) -> list[Block]:
    """Return the block's text and caption as plain paragraphs, since a heading in a picture heads nothing outside it."""
    texts = filter(None, [block.text, block.caption])
    return [block.model_copy(update={"kind": "paragraph", "text": text, "caption": None}) for text in texts]


def _is_ragged(table: Block) -> bool:
    cells = table.grid.cells if table.grid else []
    return sum(bool(cell.text) for cell in cells) < MIN_FILLED_SHARE * len(cells)
