"""The library's documents and cases: searched, narrowed, sorted and paged."""

from collections import defaultdict
from collections.abc import Callable
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Request, Response
from pydantic import BaseModel

from faultbook.web.rendering import Snapshot, paged, render
from rag_store.catalog.reader import Catalog
from rag_store.records import Document

router = APIRouter()

_KEYS: dict[str, Callable[[Document], Any]] = {
    "file": lambda one: one.file.casefold(),
    "status": lambda one: one.status,
    "case": lambda one: one.case_key,
    "client": lambda one: one.client_id,
    "date": lambda one: one.incident_date,
    "pages": lambda one: one.pages,
}


class Listing(BaseModel):
    """`check` keeps the documents that failed it, and `tokens` those with a text chunk of that many, or up to 49 more."""

    q: str = ""
    sort: Literal["file", "status", "case", "client", "date", "pages"] = "file"
    down: bool = False
    page: int = 1
    status: str = ""
    check: str = ""
    case: str = ""
    tokens: Annotated[int, Query(ge=0, le=10_000)] | None = None


def _listed(catalog: Catalog, wanted: Listing) -> list[Document]:
    query = "SELECT DISTINCT doc_id FROM chunks WHERE table_id IS NULL AND figure_id IS NULL AND tokens - ? BETWEEN 0 AND 49"
    sized = None if wanted.tokens is None else {row["doc_id"] for row in catalog.rows(query, [wanted.tokens])}
    documents = [
        one
        for one in catalog.documents
        if all(word in _searched(one) for word in wanted.q.casefold().split())
        and wanted.status in ("", one.status)
        and wanted.case in ("", one.case_key)
        and wanted.check in ("", *(check.name for check in one.checks if not check.passed))
        and (sized is None or one.doc_id in sized)
    ]
    key = _KEYS[wanted.sort]
    known = sorted((one for one in documents if key(one) is not None), key=key, reverse=wanted.down)
    return known + [one for one in documents if key(one) is None]


def _searched(document: Document) -> str:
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
    return render(request, "library.html", wanted=wanted, listed=paged(_listed(catalog, wanted), wanted.page))


@router.get("/library/cases")
def cases(request: Request, catalog: Snapshot, wanted: Annotated[Listing, Query()]) -> Response:
    by_case = defaultdict(list)
    for document in _listed(catalog, wanted):
        by_case[document.case_key or document.duplicate_of or document.doc_id].append(document)
    return render(request, "cases.html", wanted=wanted, listed=paged(list(by_case.values()), wanted.page))
