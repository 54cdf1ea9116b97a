"""The pages that work on whole cases."""

from collections.abc import Callable
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Request, Response

from faultbook.web.rendering import OpenLibrary, Snapshot, download, render
from rag_query.cases.case import cases_of
from rag_query.cases.export.formats import exporter_for
from rag_query.correction_notes import subject_of
from rag_store.catalog.reader import Catalog
from rag_store.errors import UsageError

router = APIRouter(prefix="/cases")

RepeatedQuery = Annotated[list[str] | None, Query()]


def _render_result(
    request: Request, catalog: Catalog, template: str, work: Callable[[], object], **values: Any
) -> Response:
    """Render a case page with the result of `work`. A refused request keeps its form, with the cause below it."""
    try:
        result, problem = work(), None
    except UsageError as error:
        result, problem = None, str(error)
    cases = sorted(cases_of(catalog.live.values()), key=lambda case: case.name.casefold())
    return render(
        request, f"cases/{template}", 400 if problem else 200, result=result, problem=problem, cases=cases, **values
    )


@router.get("")
def precedents(request: Request, library: OpenLibrary, catalog: Snapshot, q: str = "", like: str = "") -> Response:
    """Render the cases that are like the failure described in `q`, or else like the case `like`."""

    def work() -> object:
        return library.precedents(q) if q.strip() else library.precedents(like=like) if like else None

    return _render_result(request, catalog, "precedents.html", work, q=q, like="" if q.strip() else like)


@router.get("/compare")
def compare(
    request: Request, library: OpenLibrary, catalog: Snapshot, case: RepeatedQuery = None, ask: str = ""
) -> Response:
    """Render the chosen cases side by side. `ask` holds the user's own questions, one a line."""

    def work() -> object:
        return library.compare(case, ask.splitlines()) if case else None

    return _render_result(request, catalog, "compare.html", work, chosen=case or [], ask=ask)


@router.get("/comparison.{suffix}")
def export(
    library: OpenLibrary, suffix: Literal["xlsx", "docx", "csv", "md"], case: RepeatedQuery = None, ask: str = ""
) -> Response:
    """Return the comparison of the chosen cases as a file to download."""
    name = f"comparison.{suffix}"
    return download(name, exporter_for(name)(library.compare(case or [], ask.splitlines())))


@router.get("/timeline")
def timeline(request: Request, library: OpenLibrary, catalog: Snapshot, case: str = "") -> Response:
    """Render a case's dated events."""
    return _render_result(request, catalog, "timeline.html", lambda: library.timeline(case) if case else None)


@router.get("/corrections")
def corrections(request: Request, catalog: Snapshot) -> Response:
    """Render all corrections, newest first, with those to review at the top and the replaced and undone below."""
    flagged_first = sorted(catalog.corrections, key=lambda correction: (not correction.review, -correction.correction))
    return _render_result(
        request,
        catalog,
        "corrections.html",
        lambda: [(correction, subject_of(correction)) for correction in flagged_first],
        documents=list(catalog.live.values()),
        past=[(correction, subject_of(correction)) for correction in reversed(catalog.past_corrections)],
    )
