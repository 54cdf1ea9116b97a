"""Lists the events of a case, in order."""

import datetime
from collections.abc import Mapping, Sequence
from datetime import date

from rag_query.answers import Citation
from rag_query.cases.dated import dated_statements
from rag_query.cases.days import dates_in
from rag_query.cases.moments import Moment, Narrative
from rag_query.cases.ordering import in_order
from rag_query.cases.own_events import own_events
from rag_query.citations import cite_exactly
from rag_query.correction_notes import notes_of
from rag_query.toolkit import Toolkit
from rag_store.catalog.reader import Catalog
from rag_store.language.clock import format_time
from rag_store.language.dates import proven_order
from rag_store.language.text import counted
from rag_store.records import Correction, LiveDocument, Record


class TimelineEvent(Record):
    """One dated event, with its citations.

    `when` is the day and any clock time, or the month where the report gives no more; `date` is then the month's first
    day. `time` is as the report gives it, in whatever zone that is.
    """

    date: date
    time: datetime.time | None = None
    when: str
    text: str
    inferred: bool
    basis: str | None
    file: str
    doc_id: str
    citations: list[Citation]


class Timeline(Record):
    """The events of a case, in order of day and time."""

    case: str
    events: list[TimelineEvent]
    notes: list[str]


def timeline_of(name: str, documents: Sequence[LiveDocument], kit: Toolkit) -> Timeline:
    """Return the documents' own events as a timeline titled `name`. What cannot be dated is left out, with a note."""
    catalog = kit.catalog
    moments: list[Moment] = []
    ambiguous: list[str] = []
    undated = 0
    for document in documents:
        incident, corrected = _incident_of(document, documents, catalog)
        # The report's other dates lie around the date that it prints, so its statements are judged by that one.
        printed = next(iter(corrected), incident)
        dated = dated_statements(document, printed, catalog)
        are_events = own_events(dated, printed, kit)
        mentions = [mention for entry in dated for mention in dates_in(entry.source)]
        order = proven_order(mentions) or catalog.workspace.settings.date_order
        ambiguous += [mention.text for mention in mentions if not mention.settle(order)]
        narrative = Narrative(order, incident, corrected)
        moments += narrative.moments(dated, are_events)
        undated += len(narrative.undated)
    events = [event for moment in in_order(moments) if (event := _event(moment, catalog))]
    notes = notes_of([*_date_corrections(documents, catalog), *_cell_corrections(events, catalog)])
    if ambiguous:
        notes.append(
            f"Left out: {counted(len(ambiguous), 'date')} such as {ambiguous[0]}, which can be read two ways; set date_order."
        )
    if undated:
        notes.append(f"Left out: {counted(undated, 'event')} with a clock time but no day; give the incident's date.")
    return Timeline(case=name, events=events, notes=notes)


def _incident_of(
    document: LiveDocument, documents: Sequence[LiveDocument], catalog: Catalog
) -> tuple[date | None, Mapping[date, date]]:
    """Return the incident date of a document's case, and {the printed date: that one} if a user has corrected it."""
    of_case = [other for other in documents if other.case == document.case]
    for correction in _date_corrections(of_case, catalog):
        if correction.value:
            incident = date.fromisoformat(correction.value)
            return incident, {date.fromisoformat(correction.original): incident} if correction.original else {}
    return next((other.incident_date for other in of_case if other.incident_date), None), {}


def _date_corrections(documents: Sequence[LiveDocument], catalog: Catalog) -> list[Correction]:
    """Return the corrections in use of these documents' incident dates, newest first."""
    doc_ids = {document.doc_id for document in documents}
    return [
        correction
        for correction in reversed(catalog.corrections)
        if correction.field == "incident_date" and correction.in_use and correction.doc_id in doc_ids
    ]


def _cell_corrections(events: Sequence[TimelineEvent], catalog: Catalog) -> list[Correction]:
    """Return the corrections of cells in the tables that the events cite."""
    tables = {citation.table_id for event in events for citation in event.citations}
    numbers = {cell.correction for cell in catalog.corrected_cells if cell.table_id in tables}
    return [correction for correction in catalog.corrections if correction.correction in numbers]


def _event(moment: Moment, catalog: Catalog) -> TimelineEvent | None:
    """Return the moment as a cited event, or None if its quote is not on its page."""
    statement, day = moment.entry.statement, moment.day
    if not (citations := cite_exactly(catalog, statement.chunk, statement.start, statement.end)):
        return None
    clock = f" {format_time(moment.time)}" if moment.time else ""
    return TimelineEvent(
        date=day.day,
        time=moment.time,
        when=f"{day.day:%Y-%m}" if day.is_a_month else f"{day.day}{clock}",
        text=moment.entry.text,
        inferred=day.basis is not None,
        basis=day.basis,
        file=statement.chunk.file,
        doc_id=statement.chunk.doc_id,
        citations=citations,
    )
