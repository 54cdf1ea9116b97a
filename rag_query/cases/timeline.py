"""Lists the dated events of a case, in order."""

import re
from collections.abc import Iterator, Sequence
from datetime import date
from itertools import groupby, pairwise

from rag_query.answers import Citation
from rag_query.cases.days import Day, days_of
from rag_query.citations import cite_exactly
from rag_query.correction_notes import corrected_row, notes_of
from rag_store.catalog.reader import Catalog
from rag_store.language.dates import DateOrder, find_dates, proven_order
from rag_store.language.statements import Statement, statements_of
from rag_store.language.text import stems
from rag_store.records import CaseFields, LiveDocument, Passage, Record

MIN_WORDS = 5
SAME_EVENT = 0.6  # two texts tell of one event if they share this much of the shorter one's words
_NO_EVENT = re.compile(
    r"(?i)copyright|©|https?:|\baccessed\b|^\[\d+\]|\bdated\b|\b(?:will|should|must|is due|this report)\b"
)
_NO_EVENT_HEADING = re.compile(r"(?i)\b(?:glossary|abbreviations|citations)\b")

DatedStatement = tuple[Day, Statement[Passage], str]


class TimelineEvent(Record):
    """One dated event, with its citations.

    `when` is the day, or the month where the report gives no more; `date` is then the month's first day.
    """

    date: date
    when: str
    text: str
    inferred: bool
    basis: str | None
    file: str
    doc_id: str
    citations: list[Citation]


class Timeline(Record):
    """The events of a case, in date order."""

    case: str
    events: list[TimelineEvent]
    notes: list[str]


def timeline_of(name: str, documents: Sequence[LiveDocument], catalog: Catalog) -> Timeline:
    """Return the documents' dated events as a timeline titled `name`. Ambiguous dates are left out, with a note."""
    incident = next((document.incident_date for document in documents if document.incident_date), None)
    dated: list[DatedStatement] = []
    ambiguous: list[str] = []
    for document in documents:
        case_fields = CaseFields(case_id=document.case_id, incident_date=incident)
        statements = [
            statement
            for statement in statements_of(catalog.chunks([document.version]), case_fields)
            if not statement.is_of_another
        ]
        texts = [
            corrected_row(statement.text, statement.chunk.table_id, statement.span.row, catalog)
            for statement in statements
        ]
        mentions = [mention for text in texts for mention in find_dates(text)]
        order = proven_order(mentions) or catalog.workspace.settings.date_order
        ambiguous += [mention.text for mention in mentions if not mention.settle(order)]
        dated += _dated_statements(statements, texts, order, incident)
    dated.sort(key=lambda entry: (entry[0].day, not entry[0].is_a_month))
    events = [
        event
        for _, same_day in groupby(dated, key=lambda entry: (entry[0].day, entry[0].is_a_month))
        for day, statement, text in _drop_repeats(list(same_day))
        if (event := _event(day, statement, text, catalog))
    ]
    tables = {citation.table_id for event in events for citation in event.citations}
    corrected = {cell.correction for cell in catalog.corrected_cells if cell.table_id in tables}
    notes = notes_of([correction for correction in catalog.corrections if correction.correction in corrected])
    if ambiguous:
        notes.append(f"{len(ambiguous)} date(s) such as {ambiguous[0]} read two ways and are left out; set date_order.")
    return Timeline(case=name, events=events, notes=notes)


def _dated_statements(
    statements: list[Statement[Passage]], texts: list[str], order: DateOrder | None, incident: date | None
) -> Iterator[DatedStatement]:
    """Yield the day, statement and text of each sentence or table row that tells of a dated event.

    `texts` holds each statement's text with users' cell corrections applied.
    """
    last_in_section: date | None = None
    last_in_document, section = None, None
    for statement, text in zip(statements, texts, strict=True):
        last_in_section, section = (
            last_in_section if statement.span.locator == section else None,
            statement.span.locator,
        )
        is_a_row = statement.span.kind == "row"
        if (
            not (is_a_row or statement.span.kind == "prose")
            or _NO_EVENT.search(text)
            or _NO_EVENT_HEADING.search(statement.heading)
        ):
            continue
        for day in days_of(text, order, last_in_section, last_in_document, incident):
            # Relative days are never counted from a month, nor from an aside about an earlier day ("the day before").
            if not (day.basis and last_in_section and day.day < last_in_section and "year" not in day.basis):
                last_in_section = None if day.is_a_month else day.day
            last_in_document = day.day
            if _is_an_event(text) if is_a_row else len(text.split()) >= MIN_WORDS:
                yield day, statement, _row_text(text) if is_a_row else text


def _is_an_event(row: str) -> bool:
    """Return whether a table row has enough words to be an event. A row of readings has only a date and numbers."""
    return len(re.findall(r"[^\W\d]{3,}", row)) > 2


def _row_text(row: str) -> str:
    """Return a table row as an event's text: its first "label: date" pair, or else all its cells."""
    cells = [cell.strip() for cell in row.split("|") if cell.strip()]
    if fields := [f"{name} {value}" for name, value in pairwise(cells) if name.endswith(":") and find_dates(value)]:
        return fields[0]
    return "; ".join(cells).replace(":;", ":")


def _drop_repeats(same_day: list[DatedStatement]) -> list[DatedStatement]:
    """Return one day's entries without repeats.

    Of two that tell of the same event, the one in the report's own timeline stays, or else the first.
    """

    def event_stems(entry: DatedStatement) -> set[str]:
        text = entry[2]
        for mention in find_dates(text):
            text = text.replace(mention.text, " ")
        return set(stems(text))

    kept: list[DatedStatement] = []
    for entry in sorted(
        same_day,
        key=lambda entry: entry[1].chunk.section_type != "Timeline" and "timeline" not in entry[1].heading.lower(),
    ):
        if all(
            len(event_stems(entry) & event_stems(other))
            < SAME_EVENT * min(len(event_stems(entry)), len(event_stems(other)))
            for other in kept
        ):
            kept.append(entry)
    return [entry for entry in same_day if any(entry is other for other in kept)]


def _event(day: Day, statement: Statement[Passage], text: str, catalog: Catalog) -> TimelineEvent | None:
    """Return the statement as a cited event, or None if its quote is not on its page."""
    if not (citations := cite_exactly(catalog, statement.chunk, statement.start, statement.end)):
        return None
    return TimelineEvent(
        date=day.day,
        when=f"{day.day:%Y-%m}" if day.is_a_month else str(day.day),
        text=text,
        inferred=day.basis is not None,
        basis=day.basis,
        file=statement.chunk.file,
        doc_id=statement.chunk.doc_id,
        citations=citations,
    )
