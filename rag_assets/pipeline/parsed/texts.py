"""The texts that blocks hold."""

from collections.abc import Iterable, Iterator

from rag_assets.pipeline.parsed.blocks import Block, Grid, GridCell


def texts_of(block: Block) -> Iterator[str]:
    """Yield the block's caption, title, text and cells, and those of its contents."""
    yield from filter(None, [block.caption, block.title, block.text])
    yield from (cell.text for cell in (block.grid.cells if block.grid else []) if cell.text)
    yield from (text for part in block.contents for text in texts_of(part))


def on_page(blocks: Iterable[Block], page: int | None) -> list[Block]:
    """Return the blocks, with them and all that they hold put on this page, in place, and at no box on it."""
    placed = list(blocks)
    for block in placed:
        block.page, block.caption_page, block.box, block.page_turns = page, page, None, []
        for cell in block.grid.cells if block.grid else []:
            cell.page, cell.box = page, None
        on_page(block.contents, page)
    return placed


def grid_of(rows: list[list[str]], header_rows: int | None = None) -> Grid:
    """Return the rows of texts as a grid with no merged cells."""
    cells = [GridCell(row=r, col=c, text=text) for r, row in enumerate(rows) for c, text in enumerate(row)]
    return Grid(cells=cells, header_rows=header_rows)
