"""Finds the sentences, captions and table rows of a report that give a day or a clock time."""

import re
from dataclasses import dataclass
from datetime import date, time

from rag_query.cases.days import day_spelling
from rag_query.cases.log_rows import has_words, row_text, row_time
from rag_query.correction_notes import corrected_row
from rag_store.catalog.reader import Catalog
from rag_store.language.clock import find_times
from rag_store.language.statements import Statement, statements_of
from rag_store.records import CaseFields, LiveDocument, Passage

MIN_WORDS = 4


@dataclass(frozen=True)
class Dated:
    """A statement that gives a day or a time.

    `source` is its text with users' cell corrections applied, and `time` the first clock time in it. Statements of one
    paragraph have the same `paragraph`, which counts up through the report.
    """

    statement: Statement[Passage]
    source: str
    time: time | None
    paragraph: int

    @property
    def is_a_row(self) -> bool:
        return self.statement.span.kind == "row"

    @property
    def section(self) -> str:
        """Return its nearest heading, or "" where the report has none and so locates its text by number."""
        locator = self.statement.span.locator
        return "" if re.fullmatch(r"(?:line|page|paragraph) \d+", locator) else locator

    @property
    def place(self) -> str:
        """Return the key of the table or the section that it is told in."""
        return self.statement.chunk.table_id or self.section

    @property
    def text(self) -> str:
        """Return the text to show."""
        return row_text(self.source) if self.is_a_row else self.source

    @property
    def could_be_an_event(self) -> bool:
        """Return whether it is a sentence, or a row with words. The rest can only lend its day to a table."""
        if self.is_a_row:
            return has_words(self.source)
        return self.statement.span.kind == "prose" and len(self.source.split()) >= MIN_WORDS


def dated_statements(document: LiveDocument, incident: date | None, catalog: Catalog) -> list[Dated]:
    """Return the document's statements that give a day or a time, in reading order."""
    dated, paragraph = [], 0
    case_fields = CaseFields(case_id=document.case_id, incident_date=incident)
    statements = statements_of(catalog.chunks([document.version]), case_fields)
    for statement in sorted(statements, key=lambda statement: (statement.chunk.ordinal, statement.start)):
        paragraph += statement.opens_paragraph
        source = corrected_row(statement.text, statement.chunk.table_id, statement.span.row, catalog)
        if statement.span.kind == "row":
            moment = row_time(source, statement.chunk.column_names)
        else:
            moment = next((mention.time for mention in find_times(source)), None)
        if moment or day_spelling(source):
            dated.append(Dated(statement, source, moment, paragraph))
    return dated
