"""The documents that a question names for certain: by a case id, or by the date of the incident."""

import re
from dataclasses import dataclass, field
from datetime import date, timedelta

from rag_query.filters import documents_of_case, nearest_names
from rag_store.catalog.reader import Catalog
from rag_store.language.dates import find_dates
from rag_store.language.identifiers import id_key, id_matches, id_shape
from rag_store.records import LiveDocument

_EVENT = r"(?:case|accident|incident|failure|crash|derailment|breakdown)s?"
_BEFORE_AN_ID = re.compile(
    r"(?i)\b(?:case|report|inquiry|investigation|record|job|part|serial|file|docket)(?: no\.?| number)? $"
)
_BEFORE_A_DAY = re.compile(rf"(?i)(?:{_EVENT}|crashed|failed|derailed|happened|occurred) (?:on|of) $")
_BOUND = r"(?:(?:19|20)\d\d|#+)"  # a year, or a whole date that has been blanked out with #
_PERIOD = re.compile(
    rf"(?i)\b(?:cases|accidents|incidents|failures)(?: (?:that |which )?(?:occurred|happened))? (?P<phrase>"
    rf"(?:between|from) (?P<first>{_BOUND}) (?:and|to|until) (?P<last>{_BOUND})"
    rf"|(?P<word>in|of|during|since|after|before|until) (?P<only>{_BOUND}))"
)


@dataclass
class Named:
    """`spans` are the words that did the naming. `refusal` says why nothing in the library can be meant."""

    documents: list[LiveDocument] = field(default_factory=list)
    spans: list[tuple[int, int]] = field(default_factory=list)
    exact_ids: list[str] = field(default_factory=list)
    refusal: str | None = None


def find_named(question: str, allowed: list[LiveDocument], catalog: Catalog) -> Named:
    named = Named()
    _by_alias(question, allowed, named)
    _by_other_ids(question, allowed, catalog, named)
    if not named.documents:
        _by_date(question, allowed, named)
    return named


def _by_alias(question: str, allowed: list[LiveDocument], named: Named) -> None:
    """Up to five neighbouring pieces, put together without their punctuation, may spell an alias."""
    aliases = {id_key(alias) for document in allowed for alias in document.aliases}
    pieces = list(re.finditer(r"[^\W_]+", question))
    for place, first in enumerate(pieces):
        for last in reversed(pieces[place : place + 5]):
            start, end = first.start(), last.end()
            key = id_key(question[start:end])
            is_whole = not re.search(r"\w[-/.]$", question[:start]) and not re.match(r"[-/.]\w", question[end:])
            # A case may be numbered 1200, and a question may ask about 1200 rpm.
            is_meant = not question[start:end].replace(" ", "").isalnum() or not (key.isdigit() or key.isalpha())
            if key in aliases and is_whole and (is_meant or _BEFORE_AN_ID.search(question[:start])):
                named.documents += documents_of_case(key, allowed)
                named.spans.append((start, end))
                break


def _by_other_ids(question: str, allowed: list[LiveDocument], catalog: Catalog, named: Named) -> None:
    others = [match for match in id_matches(question) if not any(a <= match.start() < b for a, b in named.spans)]
    if not others:
        return
    versions = {document.version for document in named.documents or allowed}
    known = {term.term for term in catalog.terms([id_key(match[0]) for match in others]) if term.version in versions}
    aliases = [alias for document in catalog.documents for alias in document.aliases]
    for match in others:
        if id_key(match[0]) in known:
            named.exact_ids.append(match[0])
            continue
        siblings = catalog.terms_like(id_shape(match[0]))
        near = nearest_names(match[0], [*siblings, *aliases])
        is_long = sum(c.isdigit() for c in match[0]) > 2 and not re.fullmatch(
            r"(?i)(?:FY|Q\d)?-?(?:19|20)\d\d(?:Q\d)?", match[0]
        )
        if _BEFORE_AN_ID.search(question[: match.start()]) or (is_long and (near or "-" in match[0])):
            scope = "No report that is asked about" if id_key(match[0]) in map(id_key, near) else "No report"
            others_near = [one for one in near if id_key(one) != id_key(match[0])]
            named.refusal = f"{scope} mentions {match[0]}." + (
                f" Near ids: {', '.join(others_near)}." if others_near else ""
            )


def _by_date(question: str, allowed: list[LiveDocument], named: Named) -> None:
    mentions = find_dates(question)
    for mention in mentions:
        is_of_incident = _BEFORE_A_DAY.search(question[: mention.start]) or re.match(
            rf"(?i) {_EVENT}\b", question[mention.end :]
        )
        # It may instead be the day of an earlier incident that some report tells of, so no match is no refusal.
        if is_of_incident and (documents := [one for one in allowed if one.incident_date in mention.readings]):
            named.documents += with_their_cases(documents, allowed)
            named.spans.append((mention.start, mention.end))
    blanked = question
    for mention in mentions:
        blanked = blanked[: mention.start] + "#" * len(mention.text) + blanked[mention.end :]
    if named.documents or not (period := _PERIOD.search(blanked)):
        return

    def days(group: str) -> tuple[date, date]:
        if period[group].isdigit():
            return date(int(period[group]), 1, 1), date(int(period[group]), 12, 31)
        readings = next(
            (mention.readings for mention in mentions if mention.start == period.start(group)), (date.today(),)
        )
        return min(readings), max(readings)

    first, last = (days("first")[0], days("last")[1]) if period["first"] else days("only")
    open_ended = {
        "since": (first, date.max),
        "after": (last + timedelta(1), date.max),
        "before": (date.min, first - timedelta(1)),
        "until": (date.min, last),
    }
    first, last = open_ended.get((period["word"] or "").lower(), (first, last))
    if documents := [one for one in allowed if one.incident_date and first <= one.incident_date <= last]:
        named.documents += with_their_cases(documents, allowed)
        named.spans.append(period.span("phrase"))


def with_their_cases(documents: list[LiveDocument], allowed: list[LiveDocument]) -> list[LiveDocument]:
    cases = {document.case_key for document in documents if document.case_key}
    doc_ids = {document.doc_id for document in documents}
    return [document for document in allowed if document.doc_id in doc_ids or document.case_key in cases]
