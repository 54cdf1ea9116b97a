"""Keeps a conversation on its case until another is named."""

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
    """Return the cases whose keys are in `scope`.

    A case that is no longer in the library is an error, since the rest of the library would answer with another case's
    values.
    """
    cases = {
        case.key: case for case in cases_of(document for document in catalog.live.values() if key_of(document) in scope)
    }
    if missing := [key for key in scope if key not in cases]:
        raise UsageError(
            f"The case under discussion, {missing[0]}, is no longer in the library. Clear it and ask again."
        )
    return [cases[key] for key in dict.fromkeys(scope)]


def in_scope(query: Query, filters: Filters, cases: list[Case], catalog: Catalog) -> Query:
    """Return the query limited to the cases under discussion, unless it names others or asks about the whole library.

    It is also left unchanged if the filters exclude those cases.
    """
    doc_ids = frozenset(doc_id for case in cases for doc_id in case.doc_ids)
    is_library_wide = asks_about_cases(query) or ASKS_FOR_PRECEDENTS.search(query.question)
    if (
        is_library_wide
        or doc_ids.isdisjoint(document.doc_id for document in query.allowed)
        or _names_another_case(query, cases, catalog)
    ):
        return query
    return analyse(query.question, replace(filters, doc_ids=doc_ids), catalog)


def _names_another_case(query: Query, cases: list[Case], catalog: Catalog) -> bool:
    """Return whether the question names or describes a case other than those under discussion.

    A word that is in another report's title is not enough: "the cylinder pressure" may be this case's.
    """
    if find_named(query.question, query.allowed, catalog).documents:
        return True
    versions = {version for case in cases for version in case.versions}
    described = find_described(query.question, query.allowed, catalog)
    other_versions = {document.version for document in described.documents} - versions
    if not described.firm or not other_versions:
        return False
    terms = catalog.terms(set(search_terms(query.question)))
    places_here = {entry.term: entry.place for entry in terms if entry.version in versions}
    places_elsewhere = {entry.term: entry.place for entry in terms if entry.version in other_versions}
    names = {
        term for term in name_terms(query.question) if term in places_elsewhere and places_here.get(term) != "title"
    }
    if any(term not in places_here or places_elsewhere[term] == "title" for term in names):
        return True
    if _REFERS_BACK.search(query.question):
        return False
    by_file = {
        term for term, version in in_file_names(query.question, described.documents) if version in other_versions
    }
    by_title = {
        term for term, place in places_elsewhere.items() if place == "title" and places_here.get(term) != "title"
    }
    return bool(by_file - places_here.keys()) or (len(by_title) > 1 and bool(by_title - places_here.keys()))


def scope_after(answer: Answer, query: Query, catalog: Catalog) -> list[str]:
    """Return the keys of the cases that the answer cites or, failing that, of those that were asked about.

    More than MOST_CASES cases give an empty list.
    """
    cited_ids = {citation.doc_id for citation in answer.citations}
    asked_about = query.answering if (query.firm or query.named) and not query.refusal else []
    cases = whole_cases(
        [document for document in catalog.documents if document.doc_id in cited_ids] or asked_about, catalog
    )
    return [case.key for case in cases] if len(cases) <= MOST_CASES else []
