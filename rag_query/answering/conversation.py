"""Keeping a conversation on its case until another is named."""

import re
from collections.abc import Sequence
from dataclasses import replace

from rag_query.agents.table.across import asks_about_cases
from rag_query.analysis import Query, analyse
from rag_query.analysis.described import find_described, in_file_names, name_terms
from rag_query.analysis.named import find_named
from rag_query.answering.precedent_questions import ASKS_FOR_PRECEDENTS
from rag_query.answers import Answer
from rag_query.cases.case import Case, cases_of, key_of, whole_cases
from rag_query.filters import Filters
from rag_store.catalog.reader import Catalog
from rag_store.errors import UsageError
from rag_store.language.text import search_terms

MOST_CASES = 10
_REFERS_BACK = re.compile(
    r"(?i)\b(?:it|its|they|their|them|there|that (?:case|one|failure)|this (?:case|one|failure))\b"
)


def cases_in(scope: Sequence[str], catalog: Catalog) -> list[Case]:
    """A case that has gone is an error, since the rest of the library would answer with a neighbour's values."""
    cases = {case.key: case for case in cases_of(one for one in catalog.live.values() if key_of(one) in scope)}
    if gone := [key for key in scope if key not in cases]:
        raise UsageError(f"The case under discussion, {gone[0]}, is no longer in the library. Clear it and ask again.")
    return [cases[key] for key in dict.fromkeys(scope)]


def in_scope(query: Query, filters: Filters, cases: list[Case], catalog: Catalog) -> Query:
    """The query held to the cases under discussion, unless it names others or asks about the whole library."""
    doc_ids = frozenset(doc_id for case in cases for doc_id in case.doc_ids)
    is_wide = asks_about_cases(query) or ASKS_FOR_PRECEDENTS.search(query.question)
    if is_wide or doc_ids.isdisjoint(one.doc_id for one in query.allowed) or _names_another(query, cases, catalog):
        return query
    return analyse(query.question, replace(filters, doc_ids=doc_ids), catalog)


def _names_another(query: Query, cases: list[Case], catalog: Catalog) -> bool:
    """A word that is in another report's title is not enough: "the cylinder pressure" may be this case's."""
    if find_named(query.question, query.allowed, catalog).documents:
        return True
    versions = {version for case in cases for version in case.versions}
    described = find_described(query.question, query.allowed, catalog)
    others = {one.version for one in described.documents} - versions
    if not described.firm or not others:
        return False
    terms = catalog.terms(set(search_terms(query.question)))
    here = {one.term: one.place for one in terms if one.version in versions}
    there = {one.term: one.place for one in terms if one.version in others}
    names = {term for term in name_terms(query.question) if term in there and here.get(term) != "title"}
    if any(term not in here or there[term] == "title" for term in names):
        return True
    if _REFERS_BACK.search(query.question):
        return False
    by_file = {term for term, version in in_file_names(query.question, described.documents) if version in others}
    by_title = {term for term, place in there.items() if place == "title" and here.get(term) != "title"}
    return bool(by_file - here.keys()) or (len(by_title) > 1 and bool(by_title - here.keys()))


def scope_after(answer: Answer, query: Query, catalog: Catalog) -> list[str]:
    """The cases that the answer is from; failing that, those that were asked about."""
    cited = {citation.doc_id for citation in answer.citations}
    asked = query.answering if (query.firm or query.named) and not query.refusal else []
    cases = whole_cases([one for one in catalog.documents if one.doc_id in cited] or asked, catalog)
    return [case.key for case in cases] if len(cases) <= MOST_CASES else []
