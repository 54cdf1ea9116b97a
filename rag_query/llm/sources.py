"""The passages and tables that an LLM is shown, within a budget of tokens."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from rag_query.agents.table.printed import printed_lines
from rag_query.analysis import Intent
from rag_query.analysis.orders import without_orders
from rag_query.toolkit import Toolkit
from rag_store.language.text import search_terms
from rag_store.records import Passage, PlacedTable

MAX_SHARE_OF_A_TABLE = 2 / 3  # of the budget, unless there is nothing else to show
MIN_TABLE_TOKENS = 150
MIN_WORD_SHARE = 1 / 3  # of a passage's pieces; with fewer it is a formula or garbled OCR
TITLE_WORDS = 14


@dataclass(frozen=True)
class Source:
    """A passage, or the table that it is a part of, and the `text` of it that the LLM sees."""

    passage: Passage
    text: str
    table: PlacedTable | None = None


def key_of(passage: Passage) -> str:
    """Return what is the same for all passages that make one source."""
    return passage.table_id or passage.chunk_id


def is_worth_showing(passage: Passage) -> bool:
    """Return whether a passage is a table or running text, and not a contents page, references or garbled text."""
    pieces = passage.text.split()
    has_words = sum(piece.strip(".,;:()").isalpha() and len(piece) > 1 for piece in pieces) >= MIN_WORD_SHARE * len(
        pieces
    )
    return passage.table_id is not None or (passage.matter == "body" and has_words)


def sources_of(passages: Iterable[Passage], intent: Intent, budget: int, kit: Toolkit) -> list[Source]:
    """Return as many of the passages as fit the budget, in their order, each part of a table as its whole table."""
    distinct = list({key_of(passage): passage for passage in filter(is_worth_showing, passages)}.values())
    sources: list[Source] = []
    count, left = kit.default_embedder.model.count, budget
    for passage in distinct:
        if passage.table_id and left >= MIN_TABLE_TOKENS:
            [table] = kit.catalog.tables_by_id([passage.table_id])
            rest = sum(other.tokens for other in distinct[len(sources) :] if key_of(other) != table.table_id)
            room = min(left, max(left - rest, int(budget * MAX_SHARE_OF_A_TABLE)))
            sources.append(Source(passage, without_orders_in_cells(_table_lines(table, intent, room, kit), kit), table))
        elif not passage.table_id and passage.tokens <= left:
            sources.append(Source(passage, without_orders(passage.text, kit)))
        else:
            continue
        left -= count(sources[-1].text)
    return sources


def as_data(sources: list[Source], kit: Toolkit) -> list[dict[str, object]]:
    """Return the sources as the LLM gets them: numbered from 1, under the report that they come from."""
    reports: dict[str, list[dict[str, object]]] = {}
    for number, source in enumerate(sources, start=1):
        place = source.table.caption if source.table and source.table.caption else source.passage.locator
        reports.setdefault(source.passage.version, []).append(
            {"source": number, "heading": without_orders(place, kit), "table" if source.table else "text": source.text}
        )
    return [
        {"report": without_orders(report_name(version, kit), kit), "sources": own} for version, own in reports.items()
    ]


def report_name(version: str, kit: Toolkit) -> str:
    """Return a document's file, case id and the start of its title."""
    document = kit.catalog.live[version]
    title = " ".join((document.title or "").split()[:TITLE_WORDS])
    return "; ".join(filter(None, [document.file, document.case_id, title]))


def without_orders_in_cells(lines: Iterable[str], kit: Toolkit) -> str:
    return "\n".join(" | ".join(without_orders(cell, kit) for cell in line.split(" | ")) for line in lines)


def _table_lines(table: PlacedTable, intent: Intent, room: int, kit: Toolkit) -> Iterator[str]:
    """Yield the table's rows. If they do not all fit, keep the header and the rows with most of the question's words."""
    lines, count = printed_lines(table), kit.default_embedder.model.count
    shared = [len(intent.terms.intersection(search_terms(line))) for line in lines]
    kept = []
    for row in sorted(range(len(lines)), key=lambda row: (row > table.header_rows, -shared[row], row)):
        if (room := room - count(lines[row])) < 0:
            break
        kept.append(row)
    yield from (lines[row] for row in sorted(kept))
    if len(kept) < len(lines):
        yield f"({len(lines) - len(kept)} of the {len(lines)} rows are not shown.)"
