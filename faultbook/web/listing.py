"""The pages that list the library's documents and cases, with search, filters, sorting and paging."""

from collections import defaultdict
from collections.abc import Callable
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Request, Response
from pydantic import BaseModel

from faultbook.web.rendering import Snapshot, paged, render
from rag_query.cases.record import summaries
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
    """Return the documents that pass the listing's filters, sorted, with those that lack the sort key last."""
    query = "SELECT DISTINCT doc_id FROM chunks WHERE table_id IS NULL AND figure_id IS NULL AND tokens - ? BETWEEN 0 AND 49"
    ids_with_size = None if listing.tokens is None else {row["doc_id"] for row in catalog.rows(query, [listing.tokens])}
    documents = [
        document
        for document in catalog.documents
        if all(word in _searchable_text(document) for word in listing.q.casefold().split())
        and listing.status in ("", document.status)
        and (not listing.guessed or document.client_basis == "guessed")
        and listing.case in ("", document.case_key)
        and listing.check in ("", *(check.name for check in document.checks if not check.passed))
        and (ids_with_size is None or document.doc_id in ids_with_size)
    ]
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


@router.get("/library")
def documents(request: Request, catalog: Snapshot, wanted: Annotated[Listing, Query()]) -> Response:
    return render(
        request, "library.html", wanted=wanted, listed=paged(_matching_documents(catalog, wanted), wanted.page)
    )


@router.get("/library/cases")
def cases(request: Request, catalog: Snapshot, wanted: Annotated[Listing, Query()]) -> Response:
    """Render the matching documents, grouped by case."""
    by_case = defaultdict(list)
    for document in _matching_documents(catalog, wanted):
        by_case[document.case_key or document.duplicate_of or document.case].append(document)
    listed = paged(list(by_case.items()), wanted.page)
    return render(request, "cases.html", wanted=wanted, listed=listed, records=summaries(catalog))
