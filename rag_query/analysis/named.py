"""The documents that a question names for certain: by a file name, a case id, a client, or the date of the incident."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date, timedelta
from pathlib import PurePosixPath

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
_FISCAL_PERIOD = re.compile(r"(?i)(?:FY|Q\d)?-?(?:19|20)\d\d(?:Q\d)?")
_BOUND = r"(?:(?:19|20)\d\d|#+)"  # a year, or a whole date that has been blanked out with #
_PERIOD = re.compile(
    rf"(?i)\b(?:cases|accidents|incidents|failures)(?: (?:that |which )?(?:occurred|happened))? (?P<phrase>"
    rf"(?:between|from) (?P<first>{_BOUND}) (?:and|to|until) (?P<last>{_BOUND})"
    rf"|(?P<word>in|of|during|since|after|before|until) (?P<only>{_BOUND}))"
)


@dataclass
class Named:
    """The documents that a question names. `spans` are the words that did the naming. `refusal` says why nothing in the library can be meant."""

    documents: list[LiveDocument] = field(default_factory=list)
    spans: list[tuple[int, int]] = field(default_factory=list)
    exact_ids: list[str] = field(default_factory=list)
    refusal: str | None = None


def find_named(question: str, allowed: list[LiveDocument], catalog: Catalog) -> Named:
    """Return the documents that the question names by file name, case id or incident date, and its other ids."""
    named = Named()
    _by_file(question, allowed, named)
    _by_alias(question, allowed, named)
    is_by_name = bool(named.documents)
    _by_client(question, allowed, named)
    _by_other_ids(question, allowed, catalog, named)
    if not is_by_name:
        of_client, named.documents = named.documents, []
        _by_date(question, of_client or allowed, named)
        named.documents = named.documents or of_client
    return named


def _by_file(question: str, allowed: list[LiveDocument], named: Named) -> None:
    """Add the documents whose file name the question has: with its extension, or without if it is no ordinary word."""
    lowered = question.lower()
    for document in allowed:
        # Each spelling holds this, and looking for it costs far less than parsing every path of a large library.
        if document.file.lower().rpartition("/")[2].partition(".")[0] not in lowered:
            continue
        path = PurePosixPath(document.file.lower())
        is_distinctive = not path.stem.replace(" ", "").isalpha() and len(path.stem) > 5 and not path.stem.isdigit()
        is_case_id = id_key(path.stem) in map(id_key, document.aliases) if path.stem in lowered else True
        for name in (str(path), path.name, *[path.stem] * (is_distinctive and not is_case_id)):
            if name in lowered and (match := re.search(rf"(?<![\w.-]){re.escape(name)}(?![\w-]|\.\w)", lowered)):
                named.documents.append(document)
                named.spans += [match.span()] if not _overlaps(match.start(), named) else []
                break


def _overlaps(offset: int, named: Named) -> bool:
    return any(start <= offset < end for start, end in named.spans)


def _by_alias(question: str, allowed: list[LiveDocument], named: Named) -> None:
    """Add the cases whose id the question has."""
    aliases = {id_key(alias) for document in allowed for alias in document.aliases}
    for key, span in _spellings(question, aliases, named):
        named.documents += documents_of_case(key, allowed)
        named.spans.append(span)


def _by_client(question: str, allowed: list[LiveDocument], named: Named) -> None:
    """Add the cases of a client whom a user entered, and whom the search therefore cannot find in their text."""
    entered = {id_key(one.client_id) for one in allowed if one.client_id and one.client_id != one.stated.client_id}
    for key, span in _spellings(question, entered, named):
        of_client = [document for document in named.documents or allowed if id_key(document.client_id or "") == key]
        if of_client:
            named.documents = with_their_cases(of_client, named.documents or allowed)
            named.spans.append(span)


def _spellings(question: str, keys: set[str], named: Named) -> Iterator[tuple[str, tuple[int, int]]]:
    """Yield each of the id keys that the question has, with its place. Up to five neighbouring pieces may spell one."""
    pieces = list(re.finditer(r"[^\W_]+", question))
    for place, first in enumerate(pieces):
        for last in reversed(pieces[place : place + 5]):
            start, end = first.start(), last.end()
            key = id_key(question[start:end])
            is_whole = not re.search(r"\w[-/.]$", question[:start]) and not re.match(r"[-/.]\w", question[end:])
            # A case may be numbered 1200, and a question may ask about 1200 rpm.
            is_meant = not question[start:end].replace(" ", "").isalnum() or not (key.isdigit() or key.isalpha())
            is_a_name = key.isalpha() and start > 0 and question[start].isupper()
            if (
                key in keys
                and is_whole
                and not _overlaps(start, named)
                and (is_meant or is_a_name or _BEFORE_AN_ID.search(question[:start]))
            ):
                yield key, (start, end)
                break


def _by_other_ids(question: str, allowed: list[LiveDocument], catalog: Catalog, named: Named) -> None:
    """Add the ids that have siblings in the library, or a refusal for an id that no document in question has."""
    others = [match for match in id_matches(question) if not _overlaps(match.start(), named)]
    versions = {document.version for document in named.documents or allowed}
    aliases = [alias for document in catalog.documents for alias in document.aliases] if others else []
    for match in others:
        key, siblings = id_key(match[0]), catalog.terms_like(id_shape(match[0]))
        if catalog.terms([key], versions):
            named.exact_ids += [match[0]] if len(siblings) > 1 else []
            continue
        if catalog.has_longer_id(match[0], versions):  # TX400 for the report's TX400-12B
            continue
        near = nearest_names(match[0], [*siblings, *aliases])
        is_long = sum(c.isdigit() for c in match[0]) > 2 and not _FISCAL_PERIOD.fullmatch(match[0])
        if _BEFORE_AN_ID.search(question[: match.start()]) or (is_long and (near or "-" in match[0])):
            subject = "No report that is asked about" if key in map(id_key, near) else "No report"
            suggestions = [name for name in near if id_key(name) != key]
            named.refusal = f"{subject} mentions {match[0]}." + (
                f" Near ids: {', '.join(suggestions)}." if suggestions else ""
            )


def _by_date(question: str, allowed: list[LiveDocument], named: Named) -> None:
    """Add the cases whose incident was on a day, or in a period, that the question gives."""
    mentions = find_dates(question)
    for mention in mentions:
        is_of_incident = _BEFORE_A_DAY.search(question[: mention.start]) or re.match(
            rf"(?i) {_EVENT}\b", question[mention.end :]
        )
        # It may instead be the day of an earlier incident that some report tells of, so no match is no refusal.
        if is_of_incident and (
            documents := [document for document in allowed if document.incident_date in mention.readings]
        ):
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
    if documents := [
        document for document in allowed if document.incident_date and first <= document.incident_date <= last
    ]:
        named.documents += with_their_cases(documents, allowed)
        named.spans.append(period.span("phrase"))


def with_their_cases(documents: list[LiveDocument], allowed: list[LiveDocument]) -> list[LiveDocument]:
    """Return the allowed documents that belong to the case of any of these."""
    cases = {document.case for document in documents}
    return [document for document in allowed if document.case in cases]
