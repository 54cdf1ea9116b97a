"""The web application: its routes and its error responses."""

from importlib.metadata import version
from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from faultbook.web import api, asking, cases, dashboard, documents, failures, files, listing, records
from faultbook.web.guard import guard
from faultbook.web.rendering import render
from rag_query.library import Library
from rag_store.catalog.reader import EmptyWorkspace
from rag_store.errors import FaultbookError, IndexUnavailable, UsageError


def create_app(library: Library) -> FastAPI:
    """Return the read-only web application for a library: the pages and the JSON API."""
    # FastAPI's own pages for the schema load their scripts from a CDN.
    app = FastAPI(title="Faultbook", version=version("faultbook"), docs_url=None, redoc_url=None)
    app.state.library, app.state.uploads, app.state.can_correct = library, None, False
    app.middleware("http")(guard)
    app.include_router(api.router)
    for pages in (asking, cases, records, listing, documents, files, dashboard, failures):
        app.include_router(pages.router, include_in_schema=False)
    app.mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
    for kind in (FaultbookError, HTTPException, RequestValidationError):
        app.add_exception_handler(kind, _error_response)
    return app


def _error_response(request: Request, error: Exception) -> Response:
    """Return the response for an error: JSON under /api/, and a page elsewhere."""
    if isinstance(error, RequestValidationError):
        status, detail = 422, "; ".join(f"{problem['loc'][-1]}: {problem['msg']}" for problem in error.errors())
    elif isinstance(error, HTTPException):
        status, detail = error.status_code, error.detail
    else:
        status, detail = {EmptyWorkspace: 409, IndexUnavailable: 503, UsageError: 400}.get(type(error), 400), str(error)
    detail = detail.encode(errors="replace").decode()
    if request.url.path.startswith("/api/"):
        return JSONResponse({"detail": detail}, status)
    if isinstance(error, EmptyWorkspace):
        return render(request, "empty.html")
    return render(request, "error.html", status=status, detail=detail)
