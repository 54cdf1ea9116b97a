"""From a question as it was typed to its `Intent`."""

import re
from collections.abc import Sequence
from dataclasses import replace

from rag_query.analysis.abbreviations import with_abbreviations
from rag_query.analysis.follow_up import fragment_of, substituted
from rag_query.analysis.forms import form_of, forms_of, question_vector, settled_forms, value_kinds_of
from rag_query.analysis.intent import Intent
from rag_query.analysis.operations import parse_operations
from rag_query.analysis.qualifiers import qualifiers_in
from rag_query.analysis.scoping import find_scope
from rag_query.analysis.spelling import respell, respellings
from rag_query.filters import Filters
from rag_query.toolkit import Toolkit
from rag_store.catalog.reader import Catalog
from rag_store.errors import UsageError
from rag_store.language.identifiers import find_ids, id_key
from rag_store.language.text import search_terms, words

MAX_QUESTION_CHARACTERS = 2000
MAX_DOCUMENTS_FOR_ABBREVIATIONS = 4  # over a whole library, two letters mean many things
_OVER_CASES = re.compile(
    r"(?i)\b(?:(?:which|how many)(?: of)?(?: the)?|across(?: all)?(?: the)?|(?:of|in|among|over) all(?: the)?|(?:in|of) any)"
    r" (?:case|report|document|file|failure|incident|accident|investigation)s?\b"
)


def checked_question(question: str) -> str:
    """Return the question on one line. Raise UsageError if it is empty or too long."""
    question = " ".join(question.encode(errors="replace").decode().split())
    if not words(question):
        raise UsageError("The question is empty.")
    if len(question) > MAX_QUESTION_CHARACTERS:
        raise UsageError(f"The question has {len(question):,} characters; the limit is {MAX_QUESTION_CHARACTERS:,}.")
    return question


def parse_question(
    question: str, filters: Filters, kit: Toolkit, discussed: Sequence[str] = (), previous: str | None = None
) -> Intent:
    """Return what the question asks, and of which documents.

    In a conversation, `discussed` has the keys of the cases, or the ids of the tables, that it is about so far, and
    `previous` the focus of the last question, from which a follow-up is completed.
    """
    catalog, embedder = kit.catalog, kit.default_embedder
    question = checked_question(question)
    spellings = respellings(question, catalog, embedder.model.tokenizer)
    question = respell(question, spellings)
    fragment = fragment_of(question) if previous else None
    vector = question_vector(question, embedder)
    spans_cases = bool(_OVER_CASES.search(question))
    cases, table_ids = _cases_and_tables(discussed, catalog)
    is_library_wide = spans_cases or (fragment is None and form_of(vector) == "precedents")
    scoping = find_scope(fragment or question, filters, catalog, () if is_library_wide else cases)
    focus, scope = scoping.focus, replace(scoping.scope, table_ids=table_ids)
    is_follow_up = bool(previous) and (fragment is not None or scoping.only_names)
    if previous and is_follow_up:
        previous = checked_question(previous)
        question = focus = previous if scoping.only_names else substituted(previous, focus, embedder)
        vector = question_vector(focus, embedder)
    if len(scope.answering) <= MAX_DOCUMENTS_FOR_ABBREVIATIONS:
        focus = with_abbreviations(focus, catalog.abbreviations([document.version for document in scope.answering]))
    # An id that names the case does so with its pieces too: the 505 of N505SW.
    pieces = {term for found in find_ids(focus) if id_key(found) in scope.naming_terms for term in search_terms(found)}
    terms = frozenset(search_terms(focus)) - scope.naming_terms - pieces or frozenset(search_terms(focus))
    exact_ids = tuple(identifier for identifier in scoping.exact_ids if id_key(identifier) in terms)
    focus_vector = question_vector(focus, embedder)
    return Intent(
        question=question,
        focus=focus,
        scope=scope,
        focus_with_names=focus if is_follow_up else scoping.focus_with_names,
        forms=settled_forms(focus, forms_of((vector + focus_vector) / 2)),
        value_kinds=value_kinds_of(focus_vector),
        operations=parse_operations(focus),
        terms=terms,
        qualifiers=qualifiers_in(focus),
        exact_ids=exact_ids,
        exact_terms=(*map(id_key, exact_ids), *(word for word in words(focus) if "." in word)),
        spans_cases=spans_cases and len(scope.allowed) > 1,
        respellings=spellings,
    )


def _cases_and_tables(discussed: Sequence[str], catalog: Catalog) -> tuple[set[str], frozenset[str]]:
    """Return the keys of the cases under discussion, and the ids of any tables among them.

    Raise UsageError if one has gone, since the rest of the library would answer with a neighbour's values.
    """
    cases = {document.case for document in catalog.live.values() if document.case in discussed} if discussed else set()
    tables = catalog.tables_by_id(set(discussed) - cases) if set(discussed) - cases else []
    table_ids = frozenset(table.table_id for table in tables)
    if gone := [key for key in discussed if key not in cases | table_ids]:
        raise UsageError(f"The case under discussion, {gone[0]}, is no longer in the library. Clear it and ask again.")
    return cases | {catalog.live[table.version].case for table in tables}, table_ids
