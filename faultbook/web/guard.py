"""Access control: only this machine's own pages, or whoever has the token, may make requests."""

import base64
import re
from collections.abc import Awaitable, Callable
from contextlib import suppress
from secrets import compare_digest

from fastapi import Request, Response
from fastapi.responses import JSONResponse

MAX_BODY_BYTES = 1_000_000
_LOOPBACK = re.compile(r"(?i)(?:localhost|127(?:\.\d{1,3}){3}|\[::1\])(?::\d+)?")
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
}


async def guard(request: Request, call_next: Callable[[Request], Awaitable[Response]]) -> Response:
    """Refuse a request that is not allowed, and add the security headers to every response."""
    response = _refusal_for(request) or await call_next(request)
    response.headers.update(_HEADERS)
    response.headers.setdefault("Cache-Control", "private, no-cache")
    return response


def _refusal_for(request: Request) -> Response | None:
    """Return an error response if the request's host, origin, token or length is not allowed, else None."""
    headers, token = request.headers, request.app.state.library.workspace.settings.token
    host = headers.get("host", "")
    # Another site can point its own name at 127.0.0.1, but it cannot know the token.
    if not token and not _LOOPBACK.fullmatch(host):
        return _error_response(403, "Without a token, only localhost and 127.0.0.1 are served.")
    is_followed_link = request.method == "GET" and headers.get("sec-fetch-dest") == "document"
    is_foreign = headers.get("sec-fetch-site", "none") not in ("none", "same-origin") and not is_followed_link
    if is_foreign or headers.get("origin", f"http://{host}") not in (f"http://{host}", f"https://{host}"):
        return _error_response(403, "Requests from other sites' pages are refused.")
    if token and not compare_digest(
        _offered_token(headers.get("authorization", "")), token.get_secret_value().encode()
    ):
        return _error_response(
            401,
            "Give the token as a Bearer token, or as the password.",
            **{"WWW-Authenticate": 'Basic realm="Faultbook", charset="UTF-8"'},
        )
    if request.method == "POST" and (
        "transfer-encoding" in headers or int(headers.get("content-length", 0)) > MAX_BODY_BYTES
    ):
        return _error_response(413, f"A request must state its length, of at most {MAX_BODY_BYTES:,} bytes.")
    return None


def _offered_token(authorization: str) -> bytes:
    """Return the Bearer token or the Basic password of an Authorization header, or empty bytes."""
    scheme, _, credentials = authorization.partition(" ")
    if scheme.lower() == "basic":
        with suppress(ValueError):
            return base64.b64decode(credentials).partition(b":")[2]
    return credentials.encode("latin-1") if scheme.lower() == "bearer" else b""


def _error_response(status: int, detail: str, **headers: str) -> Response:
    return JSONResponse({"detail": detail}, status, headers)
