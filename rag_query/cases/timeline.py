"""The dated events of a case, in order."""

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
SAME_EVENT = 0.6  # the share of the shorter one's words
_NO_EVENT = re.compile(
    r"(?i)copyright|©|https?:|\baccessed\b|^\[\d+\]|\bdated\b|\b(?:will|should|must|is due|this report)\b"
)
_NO_STORY = re.compile(r"(?i)\b(?:glossary|abbreviations|citations)\b")

Dated = tuple[Day, Statement[Passage], str]


class TimelineEvent(Record):
    """`when` is the day, or the month where the report gives no more; `date` is then its first day."""

    date: date
    when: str
    text: str
    inferred: bool
    basis: str | None
    file: str
    doc_id: str
    citations: list[Citation]


class Timeline(Record):
    case: str
    events: list[TimelineEvent]
    notes: list[str]


def timeline_of(name: str, documents: Sequence[LiveDocument], catalog: Catalog) -> Timeline:
    incident = next((one.incident_date for one in documents if one.incident_date), None)
    dated: list[Dated] = []
    unsettled: list[str] = []
    for document in documents:
        own = CaseFields(case_id=document.case_id, incident_date=incident)
        statements = [one for one in statements_of(catalog.chunks([document.version]), own) if not one.is_of_another]
        texts = [corrected_row(one.text, one.chunk.table_id, one.span.row, catalog) for one in statements]
        mentions = [mention for text in texts for mention in find_dates(text)]
        order = proven_order(mentions) or catalog.workspace.settings.date_order
        unsettled += [mention.text for mention in mentions if not mention.settle(order)]
        dated += _dated(statements, texts, order, incident)
    dated.sort(key=lambda one: (one[0].day, not one[0].is_a_month))
    events = [
        event
        for _, of_a_day in groupby(dated, key=lambda one: (one[0].day, one[0].is_a_month))
        for day, statement, text in _distinct(list(of_a_day))
        if (event := _event(day, statement, text, catalog))
    ]
    tables = {citation.table_id for event in events for citation in event.citations}
    corrected = {cell.correction for cell in catalog.corrected_cells if cell.table_id in tables}
    notes = notes_of([one for one in catalog.corrections if one.correction in corrected])
    if unsettled:
        notes.append(f"{len(unsettled)} date(s) such as {unsettled[0]} read two ways and are left out; set date_order.")
    return Timeline(case=name, events=events, notes=notes)


def _dated(
    statements: list[Statement[Passage]], texts: list[str], order: DateOrder | None, incident: date | None
) -> Iterator[Dated]:
    near: date | None = None
    last, section = None, None
    for statement, text in zip(statements, texts, strict=True):
        near, section = near if statement.span.locator == section else None, statement.span.locator
        is_a_row = statement.span.kind == "row"
        if (
            not (is_a_row or statement.span.kind == "prose")
            or _NO_EVENT.search(text)
            or _NO_STORY.search(statement.heading)
        ):
            continue
        for day in days_of(text, order, near, last, incident):
            # A month is no day to count from, and an aside about the day before does not move the story back.
            if not (day.basis and near and day.day < near and "year" not in day.basis):
                near = None if day.is_a_month else day.day
            last = day.day
            if _is_an_event(text) if is_a_row else len(text.split()) >= MIN_WORDS:
                yield day, statement, _row_text(text) if is_a_row else text


def _is_an_event(row: str) -> bool:
    """A row of readings has a date and numbers, and tells of nothing."""
    return len(re.findall(r"[^\W\d]{3,}", row)) > 2


def _row_text(row: str) -> str:
    cells = [cell.strip() for cell in row.split("|") if cell.strip()]
    if fields := [f"{name} {value}" for name, value in pairwise(cells) if name.endswith(":") and find_dates(value)]:
        return fields[0]
    return "; ".join(cells).replace(":;", ":")


def _distinct(of_a_day: list[Dated]) -> list[Dated]:
    """Of two that tell of one event, the one in the report's own timeline stays, or else the first."""

    def said(one: Dated) -> set[str]:
        text = one[2]
        for mention in find_dates(text):
            text = text.replace(mention.text, " ")
        return set(stems(text))

    kept: list[Dated] = []
    for one in sorted(
        of_a_day, key=lambda one: one[1].chunk.section_type != "Timeline" and "timeline" not in one[1].heading.lower()
    ):
        if all(len(said(one) & said(other)) < SAME_EVENT * min(len(said(one)), len(said(other))) for other in kept):
            kept.append(one)
    return [one for one in of_a_day if any(one is other for other in kept)]


def _event(day: Day, statement: Statement[Passage], text: str, catalog: Catalog) -> TimelineEvent | None:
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
