"""What a question names: cases, incident dates and exact ids."""

import re
from dataclasses import dataclass

from rag_query.scope import Filters, documents_of_case, filtered, nearest
from rag_query.toolkit import Toolkit
from rag_store.dates import find_dates
from rag_store.errors import UsageError
from rag_store.identifiers import id_key, id_matches
from rag_store.index import Filter
from rag_store.records import Document
from rag_store.text import stems, words

MAX_QUESTION_CHARACTERS = 2000
_CASE_WORD = r"(?:case|report|inquiry|investigation|accident|incident|failure|job)"
_LEAD_IN = rf"(?i)(?:\b(?:in|for|of|from|on|to|by|under)\s+)?(?:the\s+)?(?:{_CASE_WORD}\s+(?:(?:no\.?|number|on|of|covered by)\s+)?)*$"


@dataclass(frozen=True)
class Query:
    """`focus` is the question without the words that only say which documents it is about."""

    question: str
    focus: str
    documents: list[Document]
    sections: tuple[str, ...]
    exact_terms: list[str]
    refusal: str | None = None


def analyse(question: str, filters: Filters, kit: Toolkit) -> Query:
    question = " ".join(question.split())
    if not words(question):
        raise UsageError("The question is empty.")
    if len(question) > MAX_QUESTION_CHARACTERS:
        raise UsageError(f"The question has {len(question):,} characters; the limit is {MAX_QUESTION_CHARACTERS:,}.")
    allowed = filtered(filters, kit.catalog.documents)
    named: list[Document] = []
    spent: list[tuple[int, int]] = []
    exact, refusal = [word for word in words(question) if "." in word], None
    for match in id_matches(question):
        if documents := documents_of_case(match[0], allowed):
            named += documents
            spent.append(match.span())
        elif kit.index.keyword([id_key(match[0])], Filter([one.version or "" for one in allowed]), 1):
            exact.append(id_key(match[0]))
        elif sum(c.isdigit() for c in match[0]) > 2:
            near = nearest(match[0], [alias for document in allowed for alias in document.aliases])
            refusal = f"No report mentions {match[0]}." + (f" Nearest cases: {', '.join(near)}." if near else "")
    for mention in [] if named else find_dates(question):
        is_of_incident = re.search(rf"(?i){_CASE_WORD}s? (?:on|of) $", question[: mention.start]) or re.match(
            rf"(?i) {_CASE_WORD}", question[mention.end :]
        )
        if is_of_incident and (documents := [one for one in allowed if one.incident_date in mention.readings]):
            named += documents
            spent.append((mention.start, mention.end))
    sections = (filters.section,) if filters.section else ()
    return Query(question, _without(question, spent), named or allowed, sections, exact, refusal)


def _without(question: str, spans: list[tuple[int, int]]) -> str:
    focus = question
    for start, end in sorted(spans, reverse=True):
        focus = re.sub(_LEAD_IN, "", focus[:start], count=1).rstrip() + focus[end:]
    focus = focus.lstrip(" ,:")
    return focus if stems(focus) else question
