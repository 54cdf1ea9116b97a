"""The few tables that a question may be about, each read once for as long as its catalog is open."""

from dataclasses import dataclass
from functools import cached_property
from weakref import WeakKeyDictionary

from rag_query.agents.table.layout import source_of
from rag_query.agents.table.matching import Spellings, Vocabulary
from rag_query.agents.table.sheets import Source
from rag_query.agents.table.statements import Statement, statements_of
from rag_query.agents.table.wording import Question, WordVectors, label_words, word_key
from rag_store.catalog.reader import Catalog
from rag_store.language.dates import DateOrder
from rag_store.records import PlacedTable

MOST_FETCHED = 10
MOST_PLANNED = 4
MOST_KEPT = 300


@dataclass(eq=False)
class ReadTable:
    table: PlacedTable
    nearby: str
    date_order: DateOrder | None
    vectors: WordVectors

    @cached_property
    def spellings(self) -> Spellings:
        texts = {self.table.caption or "", self.table.locator, *(cell.text for cell in self.table.cells)}
        return Spellings(list({word for text in texts for word in label_words(text)}))

    @cached_property
    def statements(self) -> list[Statement]:
        return list(statements_of(self.table))

    @cached_property
    def prepared(self) -> tuple[Source, Vocabulary] | None:
        source = source_of(self.table, self.nearby, self.date_order)
        return (source, Vocabulary(source, self.vectors)) if source else None


_READ: WeakKeyDictionary[Catalog, dict[str, ReadTable]] = WeakKeyDictionary()
_VECTORS: dict[tuple[object, str], WordVectors] = {}


def word_vectors(catalog: Catalog) -> WordVectors:
    settings = catalog.workspace.settings
    if (key := (settings.cache_dir, settings.device)) not in _VECTORS:
        _VECTORS[key] = WordVectors(settings)
    return _VECTORS[key]


def labelled_tables(question: Question, versions: list[str], catalog: Catalog, most: int) -> list[str]:
    """Return the ids of the tables whose text holds the most of the question's words."""
    # Stemming turns the y of "energy" into an i, which the label does not have.
    fragments = {word_key(word).removesuffix("i") if word.isalpha() else word for word in label_words(question.text)}
    return catalog.tables_holding([fragment for fragment in fragments if len(fragment) > 1], versions, most)


def fetch(question: Question, retrieved: list[str], versions: list[str], catalog: Catalog) -> list[ReadTable]:
    """Return the first few retrieved tables, and those whose text holds the most of the question's words."""
    table_ids = [*retrieved[:MOST_PLANNED], *labelled_tables(question, versions, catalog, MOST_FETCHED)]
    return _read(list(dict.fromkeys(table_ids)), catalog)


def shortlist(question: Question, tables: list[ReadTable], first_retrieved: str | None) -> list[ReadTable]:
    """Return the first retrieved table, and those that have the most of the question's words. Rare words count more."""
    words = {word for word, is_content in zip(question.words, question.content, strict=True) if is_content}
    holders = [[table for table in tables if table.spellings.like(word)] for word in words]
    ranked = sorted(tables, key=lambda table: -sum(len(own) ** -0.5 for own in holders if table in own))
    first = [table for table in tables if table.table.table_id == first_retrieved]
    return list(dict.fromkeys([*ranked[: MOST_PLANNED - 1], *first, *ranked]))[:MOST_PLANNED]


def _read(table_ids: list[str], catalog: Catalog) -> list[ReadTable]:
    kept = _READ.get(catalog, {})
    known = _READ[catalog] = kept if len(kept) < MOST_KEPT else {}
    if new := [table_id for table_id in table_ids if table_id not in known]:
        tables = catalog.tables_by_id(new)
        around, order = catalog.text_around(tables), catalog.workspace.settings.date_order
        for table in tables:
            nearby = " ".join([catalog.live[table.version].title or "", table.file, *around.get(table.table_id, [])])
            known[table.table_id] = ReadTable(table, nearby, order, word_vectors(catalog))
    return [known[table_id] for table_id in table_ids if table_id in known]
