"""The date of the incident, as against the dates on which the report was written, received or published."""

import re
from collections import Counter
from datetime import date

from rag_assets.pipeline.metadata.front import block_lines, front_fields
from rag_assets.pipeline.parsed.blocks import ParsedDocument
from rag_store.language.dates import DateMention, DateOrder, find_dates, proven_order

OPENING_LINES = 400
_EVENT = r"(?:incident|accident|failure|occurrence|event|breakdown|trip|loss)"
_INCIDENT_DATE_LABEL = re.compile(
    rf"(?i)(?:date(?: (?:and|&) time)? of (?:the )?{_EVENT}|{_EVENT} date|date (?:and|&|/) ?time|date failed|failed on|{_EVENT} (?:on|of))"
    r"[\s:|,]*(?:\w+day,? )?$"
)
_OTHER_DATE_LABEL = re.compile(
    r"(?i)\b(?:issued?|publi\w+|adopted|approved|received|revised|accepted|printed|released?|signed|dated|accessed"
    r"|report(?:ed)?|examined|inspected|updated|version|online)\b(?: (?:date|on|for \w+))?[\s:|,–-]*$|^date(?: of \w+)?[\s:|]*$"
    r"|\b(?:received|installed|fitted|commissioned|delivered|overhauled|manufactured|examined|inspected|tested|sent)"
    r"(?: (?!and\b|but\b|when\b)\w+){0,5} on $"
)
_FAILURE_WORD = re.compile(
    r"(?i)\b(?:fail(?:ed|ure)|accident|incident|occurr\w+|broke|broken|fractured|seized|tripped|derail\w+|burst|crashed"
    r"|collapsed|ruptured|parted|leaked|fell|stopped|detach\w+|shut down|exploded|caught fire|cracked)\b"
)
_ANOTHER_TIME = re.compile(r"(?i)\b(?:previous(?:ly)?|earlier|similar|another|prior)\b")


def incident_date(parsed: ParsedDocument, order: DateOrder | None) -> tuple[date | None, str | None]:
    """Return (date, None) for the incident date, (None, text) if it can be read two ways, or (None, None).

    `order` says how to read 03/04/2021, unless the report's other dates prove an order.
    """
    fields = [parsed.title or "", *(line for line in front_fields(parsed) if line not in parsed.margins)]
    lines = [line for block in parsed.blocks for line in block_lines(block)]
    order = proven_order([mention for line in lines for mention in find_dates(line)]) or order
    label_scores: Counter[date | str] = Counter()
    front_dates: set[date | str] = set()
    narrative_scores: Counter[date | str] = Counter()

    def date_or_text(mention: DateMention) -> date | str:
        return mention.settle(order) or mention.text

    for line in fields:
        for mention in find_dates(line):
            if not _OTHER_DATE_LABEL.search(line[: mention.start]):
                front_dates.add(date_or_text(mention))
                narrative_scores[date_or_text(mention)] += bool(_FAILURE_WORD.search(line))
    for line in (line for line in lines[:OPENING_LINES] if not _ANOTHER_TIME.search(line)):
        for mention in find_dates(line):
            before = line[: mention.start]
            if _INCIDENT_DATE_LABEL.search(before):
                label_scores[date_or_text(mention)] += 10 if len(before.split()) <= 6 else 1
            elif not _OTHER_DATE_LABEL.search(before):
                opens_narrative = date_or_text(mention) in front_dates and re.search(
                    r"(?i)\bon (?:\w+day,? )?$", before
                )
                narrative_scores[date_or_text(mention)] += bool(_FAILURE_WORD.search(line) or opens_narrative)
    # A bare date on the cover may be the report's own, so it only adds weight to a date that the text also gives.
    scores = {
        candidate: score + 5 * (candidate in front_dates)
        for candidate, score in (label_scores + narrative_scores).items()
    }
    best = max(scores, key=lambda candidate: scores[candidate], default=None)
    return (None, best) if isinstance(best, str) else (best, None)
