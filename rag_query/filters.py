"""Resolves the user's explicit filters and names to documents."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from difflib import get_close_matches
from pathlib import PurePosixPath
from typing import TypeVar, cast, get_args

from rag_store.catalog.reader import Catalog
from rag_store.errors import UsageError
from rag_store.language.dates import parse_single_date
from rag_store.language.identifiers import id_key
from rag_store.records import Document, LiveDocument, SectionType

D = TypeVar("D", bound=Document)


@dataclass(frozen=True)
class Filters:
    """Limits on what is searched. All that are given must hold. The dates bound the incident date, inclusively."""

    doc: str | None = None
    case: str | None = None
    client: str | None = None
    date_from: date | None = None
    date_to: date | None = None
    section: SectionType | None = None
    doc_ids: frozenset[str] | None = None


def filters_of(
    doc: str | None, case: str | None, client: str | None, first: str | None, last: str | None, section: str | None
) -> Filters:
    """Return the filters for what a user typed. An empty text is no filter; `first` and `last` are dates or years."""
    if section and section.capitalize() not in get_args(SectionType):
        raise UsageError(f"The section {section!r} is not one of {', '.join(get_args(SectionType))}.")
    section_type = cast(SectionType, section.capitalize()) if section else None
    return Filters(
        doc or None,
        case or None,
        client or None,
        _parse_date_bound(first, "The first day", (1, 1)),
        _parse_date_bound(last, "The last day", (12, 31)),
        section_type,
    )


def _parse_date_bound(text: str | None, name: str, month_and_day: tuple[int, int]) -> date | None:
    """Return the date that was typed for the bound of this name, or None if it is empty. A bare year is completed with `month_and_day`."""
    if not text:
        return None
    if len(text) == 4 and text.isdecimal() and int(text):
        return date(int(text), *month_and_day)
    return parse_single_date(text, name)


def named_documents(name: str, documents: list[Document]) -> list[Document]:
    """Return the documents with this doc_id, path or file name, each duplicate replaced by its original."""
    ids = {document.duplicate_of or document.doc_id for document in _match_name(name, documents)}
    return [document for document in documents if document.doc_id in ids]


def one_document(name: str, documents: list[Document]) -> Document:
    """Return the only document with this name. Raise UsageError if there is none, or more than one."""
    first, *others = _match_name(name, documents)
    if others:
        choices = ", ".join(f"{document.doc_id} ({document.root}/{document.file})" for document in (first, *others))
        raise UsageError(f"Several documents are called {name!r}; give the doc_id of one: {choices}.")
    return first


def _match_name(name: str, documents: list[Document]) -> list[Document]:
    """Return the documents that match by doc_id, else by path, else by file name with or without its extension.

    Raise UsageError if none matches.
    """
    wanted = name.casefold().replace("\\", "/")
    spellings: list[Callable[[Document], str]] = [
        lambda document: document.doc_id,
        lambda document: document.file,
        lambda document: f"{document.root}/{document.file}",
        lambda document: PurePosixPath(document.file).name,
        lambda document: PurePosixPath(document.file).stem,
    ]
    for spelling in spellings:
        if matches := [document for document in documents if spelling(document).casefold() == wanted]:
            return matches
    raise UsageError(unknown_name_message("document", name, [document.file for document in documents]))


def filter_documents(filters: Filters, catalog: Catalog) -> list[LiveDocument]:
    """Return the live documents that pass the filters. An unknown name is an error, not an empty result.

    A document that gives no incident date has that of its case.
    """
    documents = catalog.documents
    chosen = named_documents(filters.doc, documents) if filters.doc else documents
    if filters.doc_ids is not None:
        chosen = [document for document in chosen if document.doc_id in filters.doc_ids]
    if filters.case:
        in_case = {document.doc_id for document in documents_of_case(filters.case, documents)}
        if not in_case:
            raise UsageError(
                unknown_name_message(
                    "case", filters.case, [alias for document in documents for alias in document.aliases]
                )
            )
        chosen = [document for document in chosen if document.doc_id in in_case]
    if filters.client:
        clients = [document.client_id for document in documents if document.client_id]
        if id_key(filters.client) not in map(id_key, clients):
            raise UsageError(unknown_name_message("client", filters.client, clients))
        chosen = [document for document in chosen if id_key(document.client_id or "") == id_key(filters.client)]
    if filters.date_from or filters.date_to:
        first, last = filters.date_from or date.min, filters.date_to or date.max
        of_case = {
            document.case_key: document.incident_date
            for document in documents
            if document.case_key and document.incident_date
        }
        days = {document.doc_id: document.incident_date or of_case.get(document.case_key or "") for document in chosen}
        chosen = [document for document in chosen if (day := days[document.doc_id]) and first <= day <= last]
    return catalog.live_among(chosen)


def describe_filters(filters: Filters) -> str:
    """Return the filters that are set, in words: "client CL-017, from 2023-01-01"."""
    labels = {
        "doc": "document",
        "case": "case",
        "client": "client",
        "date_from": "from",
        "date_to": "to",
        "section": "section",
    }
    return ", ".join(f"{label} {value}" for name, label in labels.items() if (value := getattr(filters, name)))


def documents_of_case(case: str, documents: list[D]) -> list[D]:
    """Return every document of each case that has this id or alias, in any letter case or punctuation."""
    key = id_key(case)
    case_keys = {
        document.case_key
        for document in documents
        if document.case_key and key in map(id_key, [document.case_key, *document.aliases])
    }
    return [document for document in documents if document.case_key in case_keys]


def nearest_names(name: str, known: list[str]) -> list[str]:
    """Return up to three of the known names that are spelt most like `name`."""
    by_key = {id_key(known_name): known_name for known_name in known}
    return [by_key[key] for key in get_close_matches(id_key(name), by_key, n=3, cutoff=0.7)]


def unknown_name_message(kind: str, name: str, known: list[str]) -> str:
    """Return the message that there is nothing of this kind and name, with the nearest of the known names."""
    suggestions = nearest_names(name, known)
    return f"There is no {kind} {name!r} in the library." + (
        f" Nearest: {', '.join(suggestions)}." if suggestions else ""
    )
