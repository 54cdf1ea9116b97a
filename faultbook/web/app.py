"""The web application: its routes and its error responses."""

from importlib.metadata import version
from pathlib import Path

from fastapi import Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import RedirectResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from faultbook.web import (
    accounts,
    api,
    asking,
    audit,
    cases,
    dashboard,
    documents,
    failures,
    feedback,
    files,
    listing,
    records,
    signing_in,
    viewer,
)
from faultbook.web.guard import guard
from faultbook.web.identity import against_forgery
from faultbook.web.network import as_the_browser_asked
from faultbook.web.renames import follow_renames
from faultbook.web.rendering import error_response, is_api, status_of
from faultbook.web.rules import apply_rule
from faultbook.web.strictness import require_known_parameters, require_unicode
from rag_assets.keeping.lookout import Lookout
from rag_query.library import Library
from rag_store.catalog.reader import EmptyWorkspace
from rag_store.errors import FaultbookError


def create_app(library: Library) -> FastAPI:
    """Return the pages and the JSON API for a library. They change no report and no record."""
    # FastAPI's own pages for the schema load their scripts from a CDN.
    app = FastAPI(
        title="Faultbook",
        version=version("faultbook"),
        docs_url=None,
        redoc_url=None,
        dependencies=[Depends(apply_rule), Depends(require_unicode), Depends(require_known_parameters)],
    )
    app.state.library, app.state.uploads, app.state.can_correct = library, None, False
    app.state.attempts, app.state.lookout = signing_in.Attempts(), Lookout(library)
    app.add_middleware(against_forgery)
    app.add_middleware(as_the_browser_asked)
    app.middleware("http")(guard)  # the last to be added is the first to see a request
    for routes in (api, feedback, accounts, audit):
        app.include_router(routes.router)
    for pages in (asking, cases, records, listing, documents, viewer, files, dashboard, failures, signing_in):
        app.include_router(pages.router, include_in_schema=False, dependencies=[Depends(follow_renames)])
    app.mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
    for kind in (FaultbookError, HTTPException, RequestValidationError):
        app.add_exception_handler(kind, _on_error)
    return app


def _on_error(request: Request, error: Exception) -> Response:
    if isinstance(error, RequestValidationError):
        problems = "; ".join(f"{problem['loc'][-1]}: {problem['msg']}" for problem in error.errors())
        return error_response(request, 422, problems)
    if isinstance(error, HTTPException):
        if error.headers and "Location" in error.headers:
            return RedirectResponse(error.headers["Location"], error.status_code)
        return error_response(request, error.status_code, error.detail)
    if isinstance(error, EmptyWorkspace):
        return error_response(request, 409, "There are no reports yet.") if is_api(request) else listing.empty(request)
    return error_response(request, status_of(error), str(error))
