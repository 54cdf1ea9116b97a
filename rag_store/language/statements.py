"""A report as statements: its sentences, each with what is needed to understand it alone."""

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

_MARKER = re.compile(
    r"(?:(?P<bullet>[•●▪◦*–-]|l(?= [a-zA-Z]{2})|\(?[a-z]\)|[a-z]\.)|\(?\d{1,3}(?:\.\d+)*[.)]?) +(?=[A-Za-z“‘\"'])"
)
_LABEL = re.compile(r"[^;\s][^;]*")
_OCCURRENCE = r"(?:occurrence|incident|accident|failure|event|case|investigation|derailment|breakdown|explosion)s?"
_OTHER = r"(?:previous|prior|earlier|similar|another|other|past|related|comparable|separate|unrelated|historical)"
_HEADING_OF_OTHERS = re.compile(
    rf"(?i)\b{_OTHER}\b.{{0,40}}\b(?:{_OCCURRENCE}|recommendations?|work|studies)\b|\bliterature\b|\bfailure history\b"
)
_TELLS_OF_ANOTHER = re.compile(
    rf"(?i)\b(?:an?|one|two|three|several|some|in|the|of) {_OTHER}(?: (?!to\b|than\b|of\b|the\b)[\w-]+){{0,3}} {_OCCURRENCE}\b"
    rf"|\b(?:another|similar|previous) {_OCCURRENCE}\b|\b(?:an?|the) (?:similar|sister|identical) \w+(?: \w+){{0,5}} (?:had|failed|suffered)\b"
    r"|\bpreviously (?:failed|suffered|investigated|occurred)|\b(?:years?|months) (?:ago|earlier|before|previously),? [^.]{0,60}\b(?:failed|suffered)"
)
_WENT_WRONG = re.compile(
    rf"(?i)\b(?:failed|fractured|broke|burst|seized|cracked|suffered|derailed|investigated|experienced|{_OCCURRENCE})\b"
)
_BACK_TO_ITS_OWN = re.compile(
    rf"(?i)\b(?:(?:present|current|subject) \w+|this time|(?:in|on) this {_OCCURRENCE}|on this occasion|by contrast)\b"
)
_CLOSE_DAYS = 90  # what went wrong this shortly before the incident is a part of it


@dataclass(frozen=True)
class Statement(Generic[C]):
    """`lead_in` opens the list that this is an item of. `is_of_another` holds if it tells of some other incident."""

    chunk: C
    span: Span
    start: int
    end: int
    heading: str
    lead_in: str
    lead_start: int  # of the paragraph that opens its list, if that is on its page; else its own start
    opens_paragraph: bool
    is_of_another: bool

    @property
    def text(self) -> str:
        return self.chunk.text[self.start : self.end]


def statements_of(chunks: Sequence[C], own: CaseFields) -> list[Statement[C]]:
    """Of the body's text, figures' labels and tables' rows, without their list markers."""
    statements: list[Statement[C]] = []
    lead_in, is_of_another, heading, is_numbered = "", False, "", False
    for chunk in (chunk for chunk in chunks if chunk.matter == "body"):
        for start, end, span in _sentences(chunk):
            opens = start == 0 or chunk.text[start - 1] == "\n"
            marker = _MARKER.match(chunk.text, start, end) if opens else None
            text = chunk.text[marker.end() if marker else start : end]
            before = statements[-1] if statements and span.locator == heading else None
            heading = span.locator
            if opens:
                # A number goes on with a list only if the list began with one; otherwise it numbers a paragraph.
                is_item = bool(marker and (marker["bullet"] or is_numbered)) or text[0].islower()
                if before and before.text.endswith(":"):
                    lead_in, is_numbered = before.text, bool(marker and not marker["bullet"])
                elif not (before and is_item):
                    lead_in = ""
                is_of_another &= bool(lead_in)
            is_of_another = not _BACK_TO_ITS_OWN.search(text) and (is_of_another or _is_of_another(text, own))
            path = _headings_over(span, chunk)
            is_under_others = any(_HEADING_OF_OTHERS.search(one) for one in path)
            statements.append(
                Statement(
                    chunk=chunk,
                    span=span,
                    start=end - len(text),
                    end=end,
                    heading=" / ".join(path),
                    lead_in=lead_in,
                    lead_start=_paragraph_start(chunk, lead_in, span.page, end - len(text)),
                    opens_paragraph=opens,
                    is_of_another=is_of_another or is_under_others,
                )
            )
    return statements


def _paragraph_start(chunk: Chunk, sentence: str, page: int | None, high: int) -> int:
    low = next(span.start for span in chunk.spans if span.page == page)
    found = chunk.text.rfind(sentence, low, high) if sentence else -1
    return high if found < 0 else max(low, chunk.text.rfind("\n", 0, found) + 1)


def _sentences(chunk: Chunk) -> Iterator[tuple[int, int, Span]]:
    yield from ((span.start, span.end, span) for span in chunk.spans if span.kind == "row")
    for start, end in sentence_bounds(chunk.text):
        span = next(span for span in chunk.spans if start < span.end)
        if span.kind == "labels":
            yield from ((*part.span(), span) for part in _LABEL.finditer(chunk.text, start, end))
        elif span.kind in ("prose", "caption"):
            yield start, end, span


def _headings_over(span: Span, chunk: Chunk) -> list[str]:
    """A chunk may have merged several small sections, and its path is that of only one."""
    if chunk.heading_path[-1:] == [span.locator] or chunk.table_id:
        return list(dict.fromkeys([*chunk.heading_path, span.locator]))
    above = [one for one in chunk.spans if one.start < span.start]
    since_text = takewhile(lambda one: one.kind == "heading", dropwhile(lambda one: one.kind != "heading", above[::-1]))
    headings = [line for one in since_text for line in chunk.text[one.start : one.end].strip().splitlines()[::-1]]
    return list(dict.fromkeys([*chunk.heading_path[:-1], *headings[::-1], span.locator]))


def _is_of_another(text: str, own: CaseFields) -> bool:
    if _TELLS_OF_ANOTHER.search(text) and not re.search(r"(?i)\b(?:prevent|avoid|future|risk of)", text):
        return True
    if own.case_id and re.search(r"\D", id_key(own.case_id)):
        siblings = {id_key(one) for one in find_ids(text) if id_shape(one) == id_shape(own.case_id)}
        if siblings and id_key(own.case_id) not in siblings:
            return True
    if not own.incident_date or not _WENT_WRONG.search(text):
        return False
    days = [max(mention.readings) for mention in find_dates(text)]
    days = days or [date(int(year), 12, 31) for year in re.findall(r"(?i)\bin (?:[a-z]+ )?((?:19|20)\d\d)\b", text)]
    is_its_past = re.search(
        r"(?i)\b(?:installed|fitted|manufactured|built|overhauled|commissioned|replaced|inspected|performed|issued)\b",
        text,
    )
    return bool(days) and not is_its_past and (own.incident_date - max(days)).days > _CLOSE_DAYS
