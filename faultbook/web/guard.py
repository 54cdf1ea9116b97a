"""The gate that every request passes: where it may come from, how large it may be, and who is making it."""

import re
from collections.abc import Awaitable, Callable

from fastapi import Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import RedirectResponse

from faultbook.web.identity import has_shared_token, identify
from faultbook.web.network import host_of, is_loopback, peer_of
from faultbook.web.rendering import error_response, link, status_of
from rag_store.errors import FaultbookError
from rag_store.workspace import Workspace
from rag_store.workspace.accounts import has_accounts

MAX_BODY_BYTES = 1_000_000
SIGN_IN = "/sign-in"
_LOOPBACK = re.compile(r"(?i)(?:localhost|127(?:\.\d{1,3}){3}|\[::1\])(?::\d+)?")
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
}


async def guard(request: Request, call_next: Callable[[Request], Awaitable[Response]]) -> Response:
    """Refuse a request that is not allowed, and add the security headers to every response."""
    request.state.person = request.state.signing_secret = None
    response = await run_in_threadpool(_refusal_for, request) or await call_next(request)
    response.headers.update(_HEADERS)
    # The next person at the same browser must not page back to what this one saw.
    response.headers.setdefault("Cache-Control", "no-store" if request.state.person else "private, no-cache")
    return response


def _refusal_for(request: Request) -> Response | None:
    """Return the response that turns the request away, or else None, with its person put into its state."""
    workspace: Workspace = request.app.state.library.workspace
    headers, needs_account = request.headers, has_accounts(workspace)
    # Another site can point its own name at 127.0.0.1, but it cannot know a token or a session.
    is_local = _LOOPBACK.fullmatch(headers.get("host", "")) and is_loopback(peer_of(request))
    if not (is_local or workspace.settings.token or needs_account):
        return error_response(request, 403, "Without accounts or a token, only localhost and 127.0.0.1 are served.")
    if _is_from_another_site(request):
        return error_response(request, 403, "Requests from other sites' pages are refused.")
    if request.method == "POST" and (
        "transfer-encoding" in headers or int(headers.get("content-length", 0)) > MAX_BODY_BYTES
    ):
        return error_response(request, 413, f"A request must state its length, of at most {MAX_BODY_BYTES:,} bytes.")
    if needs_account:
        return None if request.url.path.startswith("/static/") else _refusal_without_account(request, workspace)
    if workspace.settings.token and not has_shared_token(request):
        response = error_response(request, 401, "Give the token as the password, or as a Bearer token.")
        response.headers["WWW-Authenticate"] = 'Basic realm="Faultbook", charset="UTF-8"'
        return response
    return None


def _is_from_another_site(request: Request) -> bool:
    headers, host = request.headers, host_of(request)
    is_followed_link = request.method == "GET" and headers.get("sec-fetch-dest") == "document"
    is_foreign = headers.get("sec-fetch-site", "none") not in ("none", "same-origin") and not is_followed_link
    return is_foreign or headers.get("origin", f"http://{host}") not in (f"http://{host}", f"https://{host}")


def _refusal_without_account(request: Request, workspace: Workspace) -> Response | None:
    try:
        request.state.person, request.state.signing_secret = identify(request, workspace)
    except FaultbookError as error:
        return error_response(request, status_of(error), str(error))
    if request.state.person or request.url.path == SIGN_IN:
        return None
    if request.method == "GET" and "text/html" in request.headers.get("accept", ""):
        return RedirectResponse(link(SIGN_IN, next=f"{request.url.path}?{request.url.query}".rstrip("?")), 303)
    response = error_response(request, 401, "Sign in, or give a personal token as a Bearer token.")
    response.headers["WWW-Authenticate"] = "Bearer"
    return response
