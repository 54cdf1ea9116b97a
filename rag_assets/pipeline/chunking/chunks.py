"""A parsed document's chunks, with their metadata."""

from collections import Counter, defaultdict
from typing import Any

from tokenizers import Tokenizer

from rag_assets.pipeline.chunking.drafts import Draft, Piece
from rag_assets.pipeline.chunking.extracts import pick_keywords, pick_summary, word_weights
from rag_assets.pipeline.chunking.insets import figure_drafts, table_drafts
from rag_assets.pipeline.chunking.prose import prose_drafts, prose_pieces
from rag_assets.pipeline.figures import figure_positions
from rag_assets.pipeline.parsed.blocks import ParsedDocument
from rag_assets.pipeline.parsed.outline import outline_places
from rag_assets.pipeline.tables.storage import document_decimal_mark
from rag_store.language.identifiers import find_ids
from rag_store.language.quantities import DecimalMark, quantities_in
from rag_store.language.vocabulary import Vocabulary
from rag_store.records import AmountRange, Cell, Chunk, Figure, Table

MAX_ENTITIES_OF_A_KIND = 20


def chunks_of(
    parsed: ParsedDocument,
    version: str,
    tables: list[Table],
    cells: list[Cell],
    figures: list[Figure],
    tokenizer: Tokenizer,
    vocabulary: Vocabulary,
) -> list[Chunk]:
    """Return the document's chunks in reading order, each with its pages, locator, summary, keywords and entities."""
    cells_by_table: dict[str | None, list[Cell]] = defaultdict(list)
    for cell in cells:
        cells_by_table[cell.table_id].append(cell)
    drafts = _ordered_drafts(parsed, tables, cells_by_table, figures, tokenizer)
    assembled = [draft.assemble() for draft in drafts]
    all_weights, mark = word_weights([text for text, _ in assembled]), document_decimal_mark(parsed)
    chunks = []
    for ordinal, (draft, (text, spans), weights) in enumerate(zip(drafts, assembled, all_weights, strict=True)):
        tokens_by_place: Counter[Any] = Counter()
        for piece in draft.pieces:
            tokens_by_place[piece.place] += piece.tokens
        place = tokens_by_place.most_common(1)[0][0]
        rows = {span.row for span in spans}
        chunk_cells = [cell for cell in cells_by_table[draft.fields.get("table_id")] if cell.row in rows]
        summary_candidates = "\n".join(
            text[span.start : span.end] for span in spans if span.kind in ("prose", "caption")
        )
        chunks.append(
            Chunk(
                chunk_id=f"{version}-c{ordinal}",
                version=version,
                ordinal=ordinal,
                pages=sorted({span.page for span in spans if span.page}),
                locator=place.locator,
                section_type=draft.section_type or place.section_type,
                heading_path=list(place.heading_path),
                matter=place.matter,
                text=text,
                summary=pick_summary(text, summary_candidates, weights),
                keywords=pick_keywords(text, weights),
                tokens=len(tokenizer.encode(text, add_special_tokens=False)),
                spans=spans,
                incident_types=vocabulary.modes(text) if place.matter == "body" else [],
                **_entities_and_amounts(text, chunk_cells, mark, vocabulary),
                **draft.fields,
            )
        )
    return chunks


def _ordered_drafts(
    parsed: ParsedDocument,
    tables: list[Table],
    cells_by_table: dict[str | None, list[Cell]],
    figures: list[Figure],
    tokenizer: Tokenizer,
) -> list[Draft]:
    """Return the drafts of all chunks, in the order in which they begin.

    Text flows around tables and figures, which are chunks of their own.
    """
    figure_at = dict(zip(figure_positions(parsed), figures, strict=True))
    remaining_tables = iter(tables)
    positioned: list[tuple[int, Draft]] = []
    pieces: list[Piece] = []
    for position, (block, place) in enumerate(zip(parsed.blocks, outline_places(parsed.blocks), strict=True)):
        if block.grid:
            table = next(remaining_tables)
            positioned += [
                (position, draft)
                for draft in table_drafts(block, block.grid, place, table, cells_by_table[table.table_id], tokenizer)
            ]
        elif position in figure_at:
            positioned += [(position, draft) for draft in figure_drafts(block, place, figure_at[position], tokenizer)]
        else:
            pieces += prose_pieces(block, place, position, tokenizer)
    positioned += [(draft.pieces[0].position, draft) for draft in prose_drafts(pieces)]
    return [draft for _, draft in sorted(positioned, key=lambda pair: pair[0]) if draft.pieces]


def _entities_and_amounts(
    text: str, cells: list[Cell], mark: DecimalMark | None, vocabulary: Vocabulary
) -> dict[str, Any]:
    """Return a chunk's `entities` and `amounts` fields. A table's amounts come from its cells, and not its text."""
    quantities = [] if cells else quantities_in(text, mark)
    by_unit = defaultdict(list)
    for _, number, unit in quantities:
        by_unit[unit].append(number)
    for cell in cells:
        if cell.unit:
            by_unit[cell.unit] += [number for number in (cell.number, cell.low, cell.high) if number is not None]
    kinds = (vocabulary.parts(text), find_ids(text), [written for written, _, _ in quantities])
    return {
        "entities": [entity for kind in kinds for entity in list(dict.fromkeys(kind))[:MAX_ENTITIES_OF_A_KIND]],
        "amounts": [AmountRange(unit=unit, low=min(numbers), high=max(numbers)) for unit, numbers in by_unit.items()],
    }
