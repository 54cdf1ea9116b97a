"""The pages that list the library's documents and cases, with search, filters, sorting and paging."""

from collections import defaultdict
from collections.abc import Callable
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Request, Response
from pydantic import BaseModel

from faultbook.web.rendering import FolderSurvey, OpenLibrary, Snapshot, library_for, paged, render, survey_for
from rag_assets.keeping.concerns import attention
from rag_assets.keeping.lookout import catalog_if_any
from rag_assets.keeping.survey import Survey
from rag_query.cases.record import summaries
from rag_query.library import Library
from rag_store.catalog.reader import Catalog
from rag_store.records import Document

router = APIRouter()

_SORT_KEYS: dict[str, Callable[[Document], Any]] = {
    "file": lambda document: document.file.casefold(),
    "status": lambda document: document.status,
    "case": lambda document: document.case_key,
    "client": lambda document: document.client_id,
    "date": lambda document: document.incident_date,
    "pages": lambda document: document.pages,
}


class Listing(BaseModel):
    """The query parameters of a list of documents or cases.

    `check` keeps the documents that failed that check, and `tokens` those with a text chunk of that many tokens, or up
    to 49 more. `guessed` keeps those whose client nobody has given.
    """

    q: str = ""
    sort: Literal["file", "status", "case", "client", "date", "pages"] = "file"
    down: bool = False
    page: int = 1
    status: str = ""
    check: str = ""
    case: str = ""
    guessed: bool = False
    tokens: Annotated[int, Query(ge=0, le=10_000)] | None = None


def _matching_documents(catalog: Catalog, listing: Listing) -> list[Document]:
    """Return the documents that pass the listing's filters."""
    query = "SELECT DISTINCT doc_id FROM chunks WHERE table_id IS NULL AND figure_id IS NULL AND tokens - ? BETWEEN 0 AND 49"
    ids_with_size = None if listing.tokens is None else {row["doc_id"] for row in catalog.rows(query, [listing.tokens])}
    return [
        document
        for document in catalog.documents
        if all(word in _searchable_text(document) for word in listing.q.casefold().split())
        and listing.status in ("", document.status)
        and (not listing.guessed or document.client_basis == "guessed")
        and listing.case in ("", document.case_key)
        and listing.check in ("", *(check.name for check in document.checks if not check.passed))
        and (ids_with_size is None or document.doc_id in ids_with_size)
    ]


def _sorted(documents: list[Document], listing: Listing) -> list[Document]:
    """Return the documents in the listing's order, with those that lack the sort key last."""
    key = _SORT_KEYS[listing.sort]
    with_key = sorted((document for document in documents if key(document) is not None), key=key, reverse=listing.down)
    return with_key + [document for document in documents if key(document) is None]


def _searchable_text(document: Document) -> str:
    fields = [
        document.file,
        document.title,
        document.client_id,
        document.incident_date,
        *document.aliases,
        *document.incident_types,
    ]
    return " ".join(str(field) for field in fields if field).casefold()


def _upkeep(library: Library, survey: Survey) -> dict[str, Any]:
    """Return what stands above the list: the files on their way, what needs attention, and how many were removed."""
    catalog = catalog_if_any(library)
    concerns = attention(library, survey=survey)
    return {"pending": survey.pending, "concerns": concerns, "removed": len(catalog.removed) if catalog else 0}


def empty(request: Request) -> Response:
    """Render what any page shows while nothing can be asked."""
    library = library_for(request)
    return render(request, "empty.html", **_upkeep(library, survey_for(request, library)))


@router.get("/library")
def documents(
    request: Request, library: OpenLibrary, catalog: Snapshot, survey: FolderSurvey, wanted: Annotated[Listing, Query()]
) -> Response:
    listed = paged(_sorted(_matching_documents(catalog, wanted), wanted), wanted.page)
    return render(request, "library.html", wanted=wanted, listed=listed, **_upkeep(library, survey))


@router.get("/library/cases")
def cases(
    request: Request, library: OpenLibrary, catalog: Snapshot, survey: FolderSurvey, wanted: Annotated[Listing, Query()]
) -> Response:
    """Render the cases that have a matching document, each by its own record. What cannot be read, or is no failure, is none."""
    records, by_case = summaries(catalog), defaultdict(list)
    for document in (document for document in _matching_documents(catalog, wanted) if document.version):
        if (record := records.get(document.case)) and record.is_failure:
            by_case[document.case].append(document)
    # Each case sorts as its main document would with the record's client and date.
    stand_ins = [
        own[0].model_copy(update=records[key].model_dump(include={"file", "client_id", "incident_date"}))
        for key, own in by_case.items()
    ]
    listed = paged([(records[row.case], by_case[row.case]) for row in _sorted(stand_ins, wanted)], wanted.page)
    return render(request, "cases.html", wanted=wanted, listed=listed, **_upkeep(library, survey))
