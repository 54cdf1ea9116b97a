"""Splitting a report into statements: its sentences, each with what is needed to understand it alone."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import dropwhile, takewhile
from typing import Generic, TypeVar

from rag_store.language.dates import find_dates
from rag_store.language.identifiers import find_ids, id_key, id_shape
from rag_store.language.text import sentence_bounds
from rag_store.records import CaseFields, Chunk, Span

C = TypeVar("C", bound=Chunk)

_LIST_MARKER = re.compile(
    r"(?:(?P<bullet>[•●▪◦*–-]|l(?= [a-zA-Z]{2})|\(?[a-z]\)|[a-z]\.)|\(?\d{1,3}(?:\.\d+)*[.)]?) +(?=[A-Za-z“‘\"'])"
)
_LABEL = re.compile(r"[^;\s][^;]*")
_OCCURRENCE = r"(?:occurrence|incident|accident|failure|event|case|investigation|derailment|breakdown|explosion)s?"
_OTHER = r"(?:previous|prior|earlier|similar|another|other|past|related|comparable|separate|unrelated|historical)"
_OTHER_INCIDENTS_HEADING = re.compile(
    rf"(?i)\b{_OTHER}\b.{{0,40}}\b(?:{_OCCURRENCE}|recommendations?|work|studies)\b|\bliterature\b|\bfailure history\b"
)
_OTHER_INCIDENT_PHRASE = re.compile(
    rf"(?i)\b(?:an?|one|two|three|several|some|in|the|of) {_OTHER}(?: (?!to\b|than\b|of\b|the\b)[\w-]+){{0,3}} {_OCCURRENCE}\b"
    rf"|\b(?:another|similar|previous) {_OCCURRENCE}\b|\b(?:an?|the) (?:similar|sister|identical) \w+(?: \w+){{0,5}} (?:had|failed|suffered)\b"
    r"|\bpreviously (?:failed|suffered|investigated|occurred)|\b(?:years?|months) (?:ago|earlier|before|previously),? [^.]{0,60}\b(?:failed|suffered)"
)
_WENT_WRONG = re.compile(
    rf"(?i)\b(?:failed|fractured|broke|burst|seized|cracked|suffered|derailed|investigated|experienced|{_OCCURRENCE})\b"
)
_BACK_TO_THIS_INCIDENT = re.compile(
    rf"(?i)\b(?:(?:present|current|subject) \w+|this time|(?:in|on) this {_OCCURRENCE}|on this occasion|by contrast)\b"
)
_SAME_INCIDENT_DAYS = 90  # what went wrong within this many days before the incident is a part of it


@dataclass(frozen=True)
class Statement(Generic[C]):
    """A sentence, figure label or table row of a report, with its context. `start` and `end` index `chunk.text`.

    `lead_in` is the sentence that opens the list that this is an item of. `is_of_another` is true if it tells of some
    other incident.
    """

    chunk: C
    span: Span
    start: int
    end: int
    heading: str
    lead_in: str
    lead_start: int  # the start of the paragraph that opens its list, if that is on its page; else its own start
    opens_paragraph: bool
    is_of_another: bool

    @property
    def text(self) -> str:
        return self.chunk.text[self.start : self.end]


def statements_of(chunks: Sequence[C], case_fields: CaseFields) -> list[Statement[C]]:
    """Return the statements in the body's text, figure labels and table rows, without their list markers.

    `case_fields` describes the report's own case, by which statements about other incidents are told apart.
    """
    statements: list[Statement[C]] = []
    lead_in, is_of_another, heading, is_numbered = "", False, "", False
    for chunk in (chunk for chunk in chunks if chunk.matter == "body"):
        for start, end, span in _sentences(chunk):
            opens_paragraph = start == 0 or chunk.text[start - 1] == "\n"
            marker = _LIST_MARKER.match(chunk.text, start, end) if opens_paragraph else None
            text = chunk.text[marker.end() if marker else start : end]
            previous = statements[-1] if statements and span.locator == heading else None
            heading = span.locator
            if opens_paragraph:
                # A number goes on with a list only if the list began with one; otherwise it numbers a paragraph.
                is_item = bool(marker and (marker["bullet"] or is_numbered)) or text[0].islower()
                if previous and previous.text.endswith(":"):
                    lead_in, is_numbered = previous.text, bool(marker and not marker["bullet"])
                elif not (previous and is_item):
                    lead_in = ""
                is_of_another &= bool(lead_in)
            is_of_another = not _BACK_TO_THIS_INCIDENT.search(text) and (
                is_of_another or _tells_of_another_incident(text, case_fields)
            )
            path = _headings_over(span, chunk)
            is_under_other_incidents = any(_OTHER_INCIDENTS_HEADING.search(title) for title in path)
            statements.append(
                Statement(
                    chunk=chunk,
                    span=span,
                    start=end - len(text),
                    end=end,
                    heading=" / ".join(path),
                    lead_in=lead_in,
                    lead_start=_paragraph_start(chunk, lead_in, span.page, end - len(text)),
                    opens_paragraph=opens_paragraph,
                    is_of_another=is_of_another or is_under_other_incidents,
                )
            )
    return statements


def _paragraph_start(chunk: Chunk, sentence: str, page: int | None, limit: int) -> int:
    """Return the offset of the paragraph with `sentence`, on this page and before offset `limit`, or else `limit`."""
    page_start = next(span.start for span in chunk.spans if span.page == page)
    position = chunk.text.rfind(sentence, page_start, limit) if sentence else -1
    return limit if position < 0 else max(page_start, chunk.text.rfind("\n", 0, position) + 1)


def _sentences(chunk: Chunk) -> Iterator[tuple[int, int, Span]]:
    """Yield (start, end, span) for each table row, figure label and sentence of prose or caption in the chunk."""
    yield from ((span.start, span.end, span) for span in chunk.spans if span.kind == "row")
    for start, end in sentence_bounds(chunk.text):
        span = next(span for span in chunk.spans if start < span.end)
        if span.kind == "labels":
            yield from ((*part.span(), span) for part in _LABEL.finditer(chunk.text, start, end))
        elif span.kind in ("prose", "caption"):
            yield start, end, span


def _headings_over(span: Span, chunk: Chunk) -> list[str]:
    """Return the headings above a span, outermost first.

    The chunk's heading path is not enough: a chunk may merge several small sections, and has the path of only one.
    """
    if chunk.heading_path[-1:] == [span.locator] or chunk.table_id:
        return list(dict.fromkeys([*chunk.heading_path, span.locator]))
    above = [earlier for earlier in chunk.spans if earlier.start < span.start]
    nearest_headings = takewhile(
        lambda earlier: earlier.kind == "heading", dropwhile(lambda earlier: earlier.kind != "heading", above[::-1])
    )
    headings = [
        line
        for earlier in nearest_headings
        for line in chunk.text[earlier.start : earlier.end].strip().splitlines()[::-1]
    ]
    return list(dict.fromkeys([*chunk.heading_path[:-1], *headings[::-1], span.locator]))


def _tells_of_another_incident(text: str, case_fields: CaseFields) -> bool:
    """Return whether a sentence tells of another incident, by its wording, another case's id or a much earlier date."""
    if _OTHER_INCIDENT_PHRASE.search(text) and not re.search(r"(?i)\b(?:prevent|avoid|future|risk of)", text):
        return True
    if case_fields.case_id and re.search(r"\D", id_key(case_fields.case_id)):
        similar_ids = {
            id_key(identifier) for identifier in find_ids(text) if id_shape(identifier) == id_shape(case_fields.case_id)
        }
        if similar_ids and id_key(case_fields.case_id) not in similar_ids:
            return True
    if not case_fields.incident_date or not _WENT_WRONG.search(text):
        return False
    days = [max(mention.readings) for mention in find_dates(text)]
    days = days or [date(int(year), 12, 31) for year in re.findall(r"(?i)\bin (?:[a-z]+ )?((?:19|20)\d\d)\b", text)]
    is_service_history = re.search(
        r"(?i)\b(?:installed|fitted|manufactured|built|overhauled|commissioned|replaced|inspected|performed|issued)\b",
        text,
    )
    return bool(days) and not is_service_history and (case_fields.incident_date - max(days)).days > _SAME_INCIDENT_DAYS
