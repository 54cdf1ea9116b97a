"""Cutting tables and figures into drafts of chunks."""

from collections.abc import Iterator

from tokenizers import Tokenizer

from rag_assets.pipeline.chunking.drafts import MAX_PAGES, TARGET_TOKENS, Draft, Piece, split_to_limit, total_tokens
from rag_assets.pipeline.parsed.blocks import Block, Grid
from rag_assets.pipeline.parsed.outline import Place
from rag_assets.pipeline.tables.formats import markdown_header, markdown_row, row_texts
from rag_assets.pipeline.tables.headers import column_labels, matrix_of
from rag_store.records import Cell, Figure, Table

MAX_REPEATED_TOKENS = 330  # leaves room under the chunk limit for one row of the target size


def table_drafts(
    block: Block, grid: Grid, place: Place, table: Table, cells: list[Cell], tokenizer: Tokenizer
) -> Iterator[Draft]:
    """Yield the drafts of a table, split by rows.

    Each part repeats the caption, the header in force and the band (subheading row) above it, unless they are too long.
    """
    texts, matrix = row_texts(grid), matrix_of(grid)
    role_by_row = {cell.row: cell.role for cell in cells if cell.role in ("header", "band")}
    page_by_row = {cell.row: cell.page for cell in cells}
    caption = (
        split_to_limit(Piece(block.caption, 0, block.caption_page, place, "caption"), tokenizer)
        if block.caption
        else []
    )
    section_starts = [
        r
        for r in range(len(texts))
        if r == 0 or (role_by_row.get(r) == "header" and role_by_row.get(r - 1) != "header")
    ]
    for start, stop in zip(section_starts, [*section_starts[1:], len(texts)], strict=True):
        body_start = next((r for r in range(start, stop) if role_by_row.get(r) != "header"), stop)
        labels = column_labels(matrix, range(start, body_start))
        header = Piece(markdown_header(labels), 0, page_by_row.get(start), place, "header")
        repeated = caption + (split_to_limit(header, tokenizer) if any(labels) else [])
        rows = [
            piece
            for r in range(body_start, stop)
            if any(texts[r])
            for piece in split_to_limit(
                Piece(markdown_row(texts[r]), 0, page_by_row.get(r), place, "row", row=r), tokenizer
            )
        ]
        if total_tokens(repeated) > MAX_REPEATED_TOKENS:
            repeated, rows = [], repeated + rows
        for part in _pack(rows, max(TARGET_TOKENS - total_tokens(repeated), TARGET_TOKENS // 2)) or [[]]:
            row_numbers = [piece.row for piece in part if piece.row is not None] or [start]
            band = [
                piece
                for piece in rows
                if piece.row is not None and piece.row <= row_numbers[0] and role_by_row.get(piece.row) == "band"
            ][-1:]
            band = [piece for piece in band if piece not in part and piece.tokens < 25]
            fields = {
                "table_id": table.table_id,
                "first_row": row_numbers[0],
                "last_row": row_numbers[-1],
                "column_names": labels,
            }
            yield Draft(repeated + band + part, "Table", fields)


def figure_drafts(block: Block, place: Place, figure: Figure, tokenizer: Tokenizer) -> Iterator[Draft]:
    """Yield the drafts of a figure: its caption and the text inside it."""
    pieces = [Piece(figure.caption or "", 0, block.caption_page or block.page, place, "caption")]
    if block.kind == "figure":
        pieces.append(Piece(block.text, 0, block.page, place, "labels"))
    for part in _pack([short for piece in pieces for short in split_to_limit(piece, tokenizer)], TARGET_TOKENS):
        yield Draft(part, "Figure", {"figure_id": figure.figure_id})


def _pack(pieces: list[Piece], max_tokens: int) -> list[list[Piece]]:
    """Return the pieces in consecutive groups that keep within `max_tokens` and the page limit."""
    parts: list[list[Piece]] = []
    for piece in pieces:
        # Stay one below MAX_PAGES, because a repeated header may come from another page.
        if (
            not parts
            or total_tokens(parts[-1]) + piece.tokens > max_tokens
            or len({member.page for member in [*parts[-1], piece]}) >= MAX_PAGES
        ):
            parts.append([])
        parts[-1].append(piece)
    return parts
