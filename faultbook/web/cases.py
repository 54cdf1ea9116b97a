"""The pages that work on whole cases."""

from collections.abc import Callable
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Request, Response

from faultbook.web.rendering import OpenLibrary, Snapshot, render
from rag_query.cases.case import cases_of
from rag_query.cases.export.formats import exporter_for
from rag_query.correction_notes import subject_of
from rag_store.catalog.reader import Catalog
from rag_store.errors import UsageError

router = APIRouter(prefix="/cases")

Several = Annotated[list[str] | None, Query()]


def _page(request: Request, catalog: Catalog, template: str, work: Callable[[], object], **values: Any) -> Response:
    """A request that is refused keeps its form, with the cause below it."""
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
    def work() -> object:
        return library.precedents(q) if q.strip() else library.precedents(like=like) if like else None

    return _page(request, catalog, "precedents.html", work, q=q, like="" if q.strip() else like)


@router.get("/compare")
def compare(request: Request, library: OpenLibrary, catalog: Snapshot, case: Several = None, ask: str = "") -> Response:
    def work() -> object:
        return library.compare(case, ask.splitlines()) if case else None

    return _page(request, catalog, "compare.html", work, chosen=case or [], ask=ask)


@router.get("/comparison.{suffix}")
def export(
    library: OpenLibrary, suffix: Literal["xlsx", "docx", "csv", "md"], case: Several = None, ask: str = ""
) -> Response:
    name = f"comparison.{suffix}"
    content = exporter_for(name)(library.compare(case or [], ask.splitlines()))
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return Response(content, media_type="application/octet-stream", headers=headers)


@router.get("/timeline")
def timeline(request: Request, library: OpenLibrary, catalog: Snapshot, case: str = "") -> Response:
    return _page(request, catalog, "timeline.html", lambda: library.timeline(case) if case else None)


@router.get("/corrections")
def corrections(request: Request, catalog: Snapshot) -> Response:
    flagged_first = sorted(catalog.corrections, key=lambda one: (not one.review, -one.correction))
    return _page(request, catalog, "corrections.html", lambda: [(one, subject_of(one)) for one in flagged_first])
