"""The Summary agent's timeline: dated sentences and table rows, in date order."""

from datetime import date

from rag_query.agents.summary import marks, scope_of
from rag_query.analysis import Query
from rag_query.answers import Answer, Citation
from rag_query.citations import cite, span_at
from rag_query.retrieval import Scored
from rag_query.toolkit import Toolkit
from rag_store.dates import find_dates, proven_order
from rag_store.records import Passage
from rag_store.text import sentence_bounds

MAX_EVENTS = 40


def answer_timeline(query: Query, found: list[Scored], kit: Toolkit) -> Answer | None:
    """One entry a day from running text, and every row of a table; a timeline section, if any has dates, alone."""
    passages = [
        one for one in kit.catalog.chunks([one.version or "" for one in scope_of(query, found)]) if one.matter == "body"
    ]
    events: list[tuple[date, Passage, int, int]] = []
    for passage in passages:
        order = proven_order(find_dates(passage.text)) or kit.workspace.settings.date_order
        for start, end in sentence_bounds(passage.text):
            days = [mention.settle(order) for mention in find_dates(passage.text[start:end])]
            if (
                days
                and days[0]
                and span_at(passage, start).kind in ("prose", "row")
                and len(passage.text[start:end].split()) > 5
            ):
                events.append((days[0], passage, start, end))
    events = [event for event in events if _is_timeline(event[1])] or events
    tabled = {day for day, passage, _, _ in events if passage.table_id}
    lines: dict[tuple[date, int], str] = {}
    citations: list[Citation] = []
    for day, passage, start, end in sorted(events, key=lambda event: event[0]):
        key = (day, start if passage.table_id else -1)
        is_new = key not in lines and (passage.table_id or day not in tabled)
        if is_new and (own := cite(kit.catalog, passage, start, end)):
            lines[key] = f"{day}: {passage.text[start:end].strip('| ')}{marks(citations, own)}"
        if len(lines) == MAX_EVENTS:
            lines[date.max, 0] = f"The list stops at {MAX_EVENTS} events."
            break
    return (
        Answer(agent="summary", status="answered", answer="\n".join(lines.values()), citations=citations)
        if lines
        else None
    )


def _is_timeline(passage: Passage) -> bool:
    return passage.section_type == "Timeline" or any("timeline" in heading.lower() for heading in passage.heading_path)
