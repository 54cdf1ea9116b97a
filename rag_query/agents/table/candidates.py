"""The tables that a question may be about, and the words that stand around each."""

from rag_query.agents.table.matching import FILLER, tokens
from rag_query.agents.table.readings import with_readings
from rag_query.analysis import Query
from rag_query.analysis.thesaurus import concepts, other_spellings
from rag_query.retrieval import Scored
from rag_query.toolkit import Toolkit
from rag_store.records import PlacedTable
from rag_store.text import stems

MOST_TABLES = 40
MAIN_SUBJECT_CHUNKS = 4  # a word in this many chunks is what the document is about, and picks no cell


def candidate_tables(query: Query, found: list[Scored], kit: Toolkit, most: int = MOST_TABLES) -> list[PlacedTable]:
    """The retrieved ones, and those whose captions and labels have the most of the question's words."""
    versions = [document.version for document in query.answering if document.version]
    retrieved = [one.passage.table_id for one in found if one.passage.table_id and one.passage.version in versions]
    asked = {word for word in [*stems(query.focus), *other_spellings(query.focus)] if word not in FILLER}
    # Stemming turns the y of "energy" into an i, which the label does not have.
    labelled = kit.catalog.tables_holding([word.removesuffix("i") for word in asked], versions, most)
    order = kit.workspace.settings.date_order
    return [with_readings(table, order) for table in kit.catalog.tables_by_id([*retrieved, *labelled])]


def words_near(table: PlacedTable, query: Query, kit: Toolkit) -> frozenset[str]:
    around = [table.locator, table.file.replace("_", " "), *kit.catalog.text_around(table.table_id)]
    subjects = [
        term.term
        for term in kit.catalog.terms(set(stems(query.focus)))
        if term.version == table.version and term.chunks >= MAIN_SUBJECT_CHUNKS and not term.term[0].isdigit()
    ]
    return frozenset([*subjects, *concepts(" ".join(subjects)), *(token for text in around for token in tokens(text))])
