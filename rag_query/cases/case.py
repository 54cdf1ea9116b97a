"""Groups documents into cases, and finds the case that a user names."""

import re
from collections import ChainMap, defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass

from rag_query.analysis.scoping import find_scope
from rag_query.filters import Filters, documents_of_case, named_documents, unknown_name_message
from rag_store.catalog.reader import Catalog
from rag_store.errors import UsageError
from rag_store.language.identifiers import find_ids
from rag_store.language.text import search_terms
from rag_store.records import CaseFields, Document, LiveDocument, versions_of


@dataclass(frozen=True)
class Case:
    """The live documents of one case, longest first. A document without a case id is a case by itself."""

    documents: tuple[LiveDocument, ...]

    @property
    def main(self) -> LiveDocument:
        """Return the longest document."""
        return self.documents[0]

    @property
    def key(self) -> str:
        """Return the key that identifies the case: its case key, or else its document's doc_id."""
        return self.main.case

    @property
    def name(self) -> str:
        """Return the name to show: the case key, or else the document's file."""
        return self.main.case_key or self.main.file

    @property
    def fields(self) -> CaseFields:
        """Return its id, client and incident date, each from the first document that gives one."""
        given = [
            document.model_dump(include=set(CaseFields.model_fields), exclude_none=True) for document in self.documents
        ]
        return CaseFields(**ChainMap(*given))

    @property
    def versions(self) -> list[str]:
        return [document.version for document in self.documents]

    @property
    def doc_ids(self) -> frozenset[str]:
        return frozenset(document.doc_id for document in self.documents)


def cases_of(documents: Iterable[LiveDocument]) -> list[Case]:
    """Return the documents grouped into cases."""
    by_key = defaultdict(list)
    for document in documents:
        by_key[document.case].append(document)
    return [
        Case(tuple(sorted(group, key=lambda document: (-(document.pages or 0), -document.entries))))
        for group in by_key.values()
    ]


def whole_cases(documents: Iterable[Document], catalog: Catalog) -> list[Case]:
    """Return the cases of these documents, in their order, each with all of its live documents."""
    keys = dict.fromkeys(document.case for document in documents)
    by_key = {
        case.key: case for case in cases_of(document for document in catalog.live.values() if document.case in keys)
    }
    return [by_key[key] for key in keys if key in by_key]


def case_named(name: str, catalog: Catalog) -> Case:
    """Return the case named by its id, by one of its documents, or by a description that fits no other.

    Raise UsageError if no case fits, or several do.
    """
    cases = whole_cases(_documents_named(name.strip(), catalog), catalog)
    if len(cases) > 1:
        choices = "; ".join(f"{case.key} ({case.main.file})" for case in cases[:8])
        raise UsageError(f"{name!r} fits several cases; name one of: {choices}.")
    if not cases:
        known = [known_name for document in catalog.documents for known_name in (*document.aliases, document.file)]
        raise UsageError(unknown_name_message("case", name, known))
    return cases[0]


def _documents_named(name: str, catalog: Catalog) -> Sequence[Document]:
    """Return the documents that `name` means as a case id, else as a document's name, else as a description."""
    documents = catalog.documents
    if matches := [document for document in documents if document.case_key == name] or documents_of_case(
        name, documents
    ):
        return matches
    with suppress(UsageError):
        return named_documents(name, documents)
    scope = find_scope(name, Filters(), catalog).scope
    if scope.refusal or scope.is_named:
        return [] if scope.refusal else scope.allowed
    # An id is never guessed at: FA-2102 does not describe FA-2101, and one report may mention another's.
    if not scope.is_described or find_ids(name) == [name]:
        return []
    best = [document for document in scope.answering if document.case == scope.likely_cases[0]]
    # Nor is "the Exeter pump" the pump at Derby.
    names = {term for word in name.split()[1:] if word.istitle() for term in search_terms(word)}
    has_names = names <= {term.term for term in catalog.terms(names, versions_of(best))} | scope.naming_terms
    return best if has_names else []


def case_or_none(name: str, catalog: Catalog) -> Case | None:
    """Return the case with this name, or None. Use it for words from a question, which may well name no case."""
    with suppress(UsageError):
        return case_named(re.sub(r"(?i)^(?:the )?cases? ", "", name), catalog)
    return None
