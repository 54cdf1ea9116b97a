"""The helpers that every page needs: the library, the templates, links and paging."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from math import ceil
from typing import Annotated, Any, Generic, TypeVar
from urllib.parse import urlencode

from fastapi import Depends, HTTPException, Request, Response
from fastapi.responses import HTMLResponse, JSONResponse
from jinja2 import Environment, PackageLoader, StrictUndefined

from faultbook.hints import aimed_at, command_for
from faultbook.web.passages import as_plain_text
from rag_assets.keeping.concerns import plain_reason
from rag_assets.keeping.survey import Survey
from rag_query.answers import Citation
from rag_query.formatting import format_place, place_of
from rag_query.library import Library
from rag_store.catalog.reader import Catalog, EmptyWorkspace
from rag_store.errors import Damaged, IndexUnavailable, NotAllowed
from rag_store.language.text import counted
from rag_store.records import Document
from rag_store.team_records import Person

T = TypeVar("T")
PER_PAGE = 50
CHECK_NAMES = {
    "page_text": "Every page has text",
    "coverage": "Nothing is unread",
    "table_quality": "Tables are sound",
    "case_fields": "The date is clear",
    "max_tokens": "No chunk is too long",
    "anchors": "Chunks have their places",
    "index_complete": "All is indexed",
    "min_pages": "Ten pages or more",
    "mean_tokens": "Chunk size",
    "summary_share": "Summary size",
    "structure": "Report structure",
}


def link(path: str, **query: Any) -> str:
    """Return the path with a query string of those values that are not empty."""
    parameters = {name: value for name, value in query.items() if value not in (None, "", [])}
    return f"{path}?{urlencode(parameters, doseq=True)}" if parameters else path


def passage_link(citation: Citation) -> str:
    """Return the link to a citation's passage. The start of the quote is enough to find it, and keeps it short."""
    return link("/passage", chunk=citation.chunk_id, quote=citation.quote[:120], length=len(citation.quote))


_TEMPLATES = Environment(
    loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
)
_TEMPLATES.globals |= {"link": link, "place": format_place, "place_of": place_of, "passage_link": passage_link}
_TEMPLATES.filters |= {
    "plain": as_plain_text,
    "reason": plain_reason,
    "check_name": lambda name: CHECK_NAMES.get(name, name),
    "percent": lambda share: f"{share:.0%}" if share in (0, 1) or 0.01 <= share <= 0.99 else f"{share:.1%}",
    "sureness": lambda confidence: f"{min(confidence, 0.99):.0%} sure",
    "moment": lambda moment: f"{moment.astimezone():%Y-%m-%d %H:%M}",
    "counted": counted,
}


def render(request: Request, template: str, status: int = 200, **values: Any) -> HTMLResponse:
    """Return the template as an HTML response, given these values and those that every page uses."""
    return HTMLResponse(b"".join(page_parts(request, template, **values)), status)


def is_api(request: Request) -> bool:
    return request.url.path.startswith("/api/")


def status_of(error: Exception) -> int:
    """Return the HTTP status for one of our errors."""
    return {EmptyWorkspace: 409, IndexUnavailable: 503, Damaged: 503, NotAllowed: 403}.get(type(error), 400)


def error_response(request: Request, status: int, detail: str) -> Response:
    """Return an error as JSON under /api/, and as a page elsewhere."""
    detail = detail.encode(errors="replace").decode()
    if status == 503:  # only a command can mend the workspace
        detail = aimed_at(request.app.state.library.workspace.home, detail)
    if is_api(request):
        return JSONResponse({"detail": detail}, status)
    return render(request, "error.html", status=status, detail=detail)


def download(name: str, content: bytes) -> Response:
    """Return a file to save. `name` must not come from a user."""
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return Response(content, media_type="application/octet-stream", headers=headers)


def page_parts(request: Request, template: str, **values: Any) -> Iterator[bytes]:
    """Return the template's HTML as it is rendered, given these values and those that every page uses."""

    def here(**changes: Any) -> str:
        """Return the link to the current page with some query parameters changed."""
        query = {name: request.query_params.getlist(name) for name in request.query_params}
        return link(request.url.path, **query | changes)

    person: Person | None = request.state.person
    is_reviewer = not person or person.has_role("reviewer")
    parts = _TEMPLATES.get_template(template).generate(
        path=request.url.path,
        here=here,
        person=person,
        is_reviewer=is_reviewer,
        can_remove=request.app.state.can_correct and (not person or person.has_role("admin")),
        is_watching=request.app.state.can_correct,
        command=partial(command_for, request.app.state.library.workspace.home),
        csrf_token=request.scope.get("csrftoken", str)(),
        uploads=request.app.state.uploads if is_reviewer else None,
        can_correct=request.app.state.can_correct and is_reviewer,
        **values,
    )
    return (part.encode(errors="replace") for part in parts)


def library_for(request: Request) -> Library:
    """Return the library as the request's person may see it. No route has another way to it."""
    library: Library = request.app.state.library
    return library.opened_for(request.state.person) if request.state.person else library


OpenLibrary = Annotated[Library, Depends(library_for)]


def survey_for(request: Request, library: OpenLibrary) -> Survey:
    """Return what the request's person may know of the source folders."""
    survey: Survey = request.app.state.lookout.survey(library.grants)
    return survey


FolderSurvey = Annotated[Survey, Depends(survey_for)]


def _catalog(library: OpenLibrary) -> Catalog:
    """Return the current catalog, or raise EmptyWorkspace if it has no documents."""
    if not (catalog := library.snapshot()).documents:
        raise EmptyWorkspace(library.workspace)
    return catalog


Snapshot = Annotated[Catalog, Depends(_catalog)]


def _document(doc_id: str, catalog: Snapshot) -> Document:
    """Return the document that the URL's path names, or raise a 404."""
    for document in catalog.documents:
        if document.doc_id == doc_id:
            return document
    raise HTTPException(404, "There is no such document; it may have been removed.")


DocumentInPath = Annotated[Document, Depends(_document)]


@dataclass(frozen=True)
class Paged(Generic[T]):
    """One page of a list: its items, its number, the last page's number and the length of the whole list."""

    shown: Sequence[T]
    number: int
    last: int
    total: int


def paged(items: Sequence[T], number: int, size: int = PER_PAGE) -> Paged[T]:
    """Return the page of the items with this number, or the nearest page that exists."""
    last = max(1, ceil(len(items) / size))
    number = min(max(1, number), last)
    return Paged(items[(number - 1) * size : number * size], number, last, len(items))
