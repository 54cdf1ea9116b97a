"""The user's explicit filters, resolved to documents."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from difflib import get_close_matches
from pathlib import PurePosixPath
from typing import TypeVar, cast, get_args

from rag_store.catalog.reader import Catalog
from rag_store.errors import UsageError
from rag_store.language.dates import one_date
from rag_store.language.identifiers import id_key
from rag_store.records import Document, LiveDocument, SectionType

D = TypeVar("D", bound=Document)


@dataclass(frozen=True)
class Filters:
    """All that are given must hold. The dates bound the incident date, and are included."""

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
    """From what a user typed, where an empty text is no filter."""
    if section and section.capitalize() not in get_args(SectionType):
        raise UsageError(f"--section {section!r} is not one of {', '.join(get_args(SectionType))}.")
    section_type = cast(SectionType, section.capitalize()) if section else None
    return Filters(
        doc or None,
        case or None,
        client or None,
        _day(first, "--from", (1, 1)),
        _day(last, "--to", (12, 31)),
        section_type,
    )


def _day(text: str | None, flag: str, of_a_year: tuple[int, int]) -> date | None:
    if not text:
        return None
    if len(text) == 4 and text.isdecimal() and int(text):
        return date(int(text), *of_a_year)
    return one_date(text, flag)


def named_documents(name: str, documents: list[Document]) -> list[Document]:
    """A duplicate leads to its original."""
    ids = {one.duplicate_of or one.doc_id for one in _called(name, documents)}
    return [document for document in documents if document.doc_id in ids]


def one_document(name: str, documents: list[Document]) -> Document:
    first, *others = _called(name, documents)
    if others:
        choices = ", ".join(f"{one.doc_id} ({one.root}/{one.file})" for one in (first, *others))
        raise UsageError(f"Several documents are called {name!r}; give the doc_id of one: {choices}.")
    return first


def _called(name: str, documents: list[Document]) -> list[Document]:
    """By doc_id, else by path, else by file name with or without its extension."""
    wanted = name.casefold().replace("\\", "/")
    spellings: list[Callable[[Document], str]] = [
        lambda one: one.doc_id,
        lambda one: one.file,
        lambda one: f"{one.root}/{one.file}",
        lambda one: PurePosixPath(one.file).name,
        lambda one: PurePosixPath(one.file).stem,
    ]
    for spell in spellings:
        if found := [one for one in documents if spell(one).casefold() == wanted]:
            return found
    raise UsageError(_unknown("document", name, [document.file for document in documents]))


def filtered(filters: Filters, catalog: Catalog) -> list[LiveDocument]:
    """The live documents that pass. A name that the library does not know is an error, not an empty result."""
    documents = catalog.documents
    chosen = named_documents(filters.doc, documents) if filters.doc else documents
    if filters.doc_ids is not None:
        chosen = [document for document in chosen if document.doc_id in filters.doc_ids]
    if filters.case:
        in_case = {one.doc_id for one in documents_of_case(filters.case, documents)}
        if not in_case:
            raise UsageError(_unknown("case", filters.case, [alias for one in documents for alias in one.aliases]))
        chosen = [document for document in chosen if document.doc_id in in_case]
    if filters.client:
        clients = [document.client_id for document in documents if document.client_id]
        if id_key(filters.client) not in map(id_key, clients):
            raise UsageError(_unknown("client", filters.client, clients))
        chosen = [document for document in chosen if id_key(document.client_id or "") == id_key(filters.client)]
    if filters.date_from or filters.date_to:
        first, last = filters.date_from or date.min, filters.date_to or date.max
        chosen = [document for document in chosen if document.incident_date and first <= document.incident_date <= last]
    return catalog.live_among(chosen)


def documents_of_case(case: str, documents: list[D]) -> list[D]:
    """Every document of each case that goes by this id, in any letter case or punctuation."""
    key = id_key(case)
    cases = {one.case_key for one in documents if one.case_key and key in map(id_key, [one.case_key, *one.aliases])}
    return [document for document in documents if document.case_key in cases]


def nearest(name: str, known: list[str]) -> list[str]:
    by_key = {id_key(one): one for one in known}
    return [by_key[key] for key in get_close_matches(id_key(name), by_key, n=3, cutoff=0.7)]


def _unknown(kind: str, name: str, known: list[str]) -> str:
    near = nearest(name, known)
    return f"There is no {kind} {name!r} in the library. " + (
        f"Nearest: {', '.join(near)}." if near else "See `faultbook docs`."
    )
