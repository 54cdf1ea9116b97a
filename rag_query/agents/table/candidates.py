"""The tables that a question may be about, and the words that stand around each."""

from collections import defaultdict
from functools import cached_property

from rag_query.agents.table.matching import FILLER, tokens
from rag_query.agents.table.readings import with_readings
from rag_query.analysis import Query
from rag_query.analysis.thesaurus import concepts, other_spellings
from rag_query.retrieval.hybrid import Scored
from rag_query.toolkit import Toolkit
from rag_store.language.text import stems
from rag_store.records import PlacedTable

MOST_TABLES = 40
MAIN_SUBJECT_CHUNKS = 4  # a word in this many chunks is what the document is about, and picks no cell


def candidate_tables(query: Query, found: list[Scored], kit: Toolkit, most: int = MOST_TABLES) -> list[PlacedTable]:
    """The retrieved ones, and those whose captions and labels have the most of the question's words."""
    versions = [document.version for document in query.answering]
    retrieved = [one.passage.table_id for one in found if one.passage.table_id and one.passage.version in versions]
    asked = {word for word in [*stems(query.focus), *other_spellings(query.focus)] if word not in FILLER}
    # Stemming turns the y of "energy" into an i, which the label does not have.
    labelled = kit.catalog.tables_holding([word.removesuffix("i") for word in asked], versions, most)
    order = kit.workspace.settings.date_order
    return [with_readings(table, order) for table in kit.catalog.tables_by_id([*retrieved, *labelled])]


class Surroundings:
    """Fetched for all the tables at once, and only if one of them gives a plan."""

    def __init__(self, tables: list[PlacedTable], query: Query, kit: Toolkit) -> None:
        self.tables, self.query, self.catalog = tables, query, kit.catalog

    def words_near(self, table: PlacedTable) -> frozenset[str]:
        around = [table.locator, table.file.replace("_", " "), *self._texts.get(table.table_id, [])]
        subjects = self._subjects[table.version]
        return frozenset([*subjects, *concepts(" ".join(subjects))]).union(*map(tokens, around))

    @cached_property
    def _texts(self) -> dict[str, list[str]]:
        return self.catalog.text_around(self.tables)

    @cached_property
    def _subjects(self) -> dict[str, list[str]]:
        subjects = defaultdict(list)
        for term in self.catalog.terms(set(stems(self.query.focus)), {table.version for table in self.tables}):
            if term.chunks >= MAIN_SUBJECT_CHUNKS and not term.term[0].isdigit():
                subjects[term.version].append(term.term)
        return subjects
