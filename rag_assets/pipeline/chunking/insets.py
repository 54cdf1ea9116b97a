"""Tables and figures to chunks."""

from collections.abc import Iterator

from tokenizers import Tokenizer

from rag_assets.pipeline.chunking.drafts import MAX_PAGES, TARGET_TOKENS, Draft, Piece, counted, size
from rag_assets.pipeline.parsed.blocks import Block, Grid
from rag_assets.pipeline.parsed.outline import Place
from rag_assets.pipeline.tables.formats import markdown_header, markdown_row, row_texts
from rag_assets.pipeline.tables.headers import column_labels, matrix_of
from rag_store.records import Cell, Figure, Table

MAX_REPEATED_TOKENS = 330  # leaves room under the chunk limit for one row of the target size


def table_drafts(
    block: Block, grid: Grid, place: Place, table: Table, cells: list[Cell], tokenizer: Tokenizer
) -> Iterator[Draft]:
    """Split by rows. Each part repeats the caption, the header in force and the band that it begins in."""
    texts, matrix = row_texts(grid), matrix_of(grid)
    role = {cell.row: cell.role for cell in cells if cell.role in ("header", "band")}
    page = {cell.row: cell.page for cell in cells}
    caption = counted(Piece(block.caption, 0, block.caption_page, place, "caption"), tokenizer) if block.caption else []
    sections = [r for r in range(len(texts)) if r == 0 or (role.get(r) == "header" and role.get(r - 1) != "header")]
    for start, stop in zip(sections, [*sections[1:], len(texts)], strict=True):
        body = next((r for r in range(start, stop) if role.get(r) != "header"), stop)
        labels = column_labels(matrix, range(start, body))
        header = Piece(markdown_header(labels), 0, page.get(start), place, "header")
        top = caption + (counted(header, tokenizer) if any(labels) else [])
        rows = [
            piece
            for r in range(body, stop)
            if any(texts[r])
            for piece in counted(Piece(markdown_row(texts[r]), 0, page.get(r), place, "row", row=r), tokenizer)
        ]
        if size(top) > MAX_REPEATED_TOKENS:
            top, rows = [], top + rows
        for part in _packed(rows, max(TARGET_TOKENS - size(top), TARGET_TOKENS // 2)) or [[]]:
            numbers = [piece.row for piece in part if piece.row is not None] or [start]
            band = [
                piece
                for piece in rows
                if piece.row is not None and piece.row <= numbers[0] and role.get(piece.row) == "band"
            ][-1:]
            band = [piece for piece in band if piece not in part and piece.tokens < 25]
            fields = {
                "table_id": table.table_id,
                "first_row": numbers[0],
                "last_row": numbers[-1],
                "column_names": labels,
            }
            yield Draft(top + band + part, "Table", fields)


def figure_drafts(block: Block, place: Place, figure: Figure, tokenizer: Tokenizer) -> Iterator[Draft]:
    pieces = [Piece(figure.caption or "", 0, block.caption_page or block.page, place, "caption")]
    if block.kind == "figure":
        pieces.append(Piece(block.text, 0, block.page, place, "labels"))
    for part in _packed([part for piece in pieces for part in counted(piece, tokenizer)], TARGET_TOKENS):
        yield Draft(part, "Figure", {"figure_id": figure.figure_id})


def _packed(pieces: list[Piece], room: int) -> list[list[Piece]]:
    parts: list[list[Piece]] = []
    for piece in pieces:
        # The header's page may be one more.
        if (
            not parts
            or size(parts[-1]) + piece.tokens > room
            or len({one.page for one in [*parts[-1], piece]}) >= MAX_PAGES
        ):
            parts.append([])
        parts[-1].append(piece)
    return parts
