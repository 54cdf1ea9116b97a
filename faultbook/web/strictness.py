"""Refusing requests that FastAPI would accept: those with unknown arguments, or with text that is not Unicode."""

import json
from contextlib import suppress

from fastapi import HTTPException, Request

from faultbook.web.rendering import is_api


async def require_unicode(request: Request) -> None:
    """Refuse JSON with half of a surrogate pair, which is valid JSON but no text."""
    if request.method == "POST" and "json" in request.headers.get("content-type", ""):
        with suppress(json.JSONDecodeError, UnicodeDecodeError):  # FastAPI says so, where a body is wanted
            text = json.dumps(await request.json(), ensure_ascii=False)
            if text.encode(errors="replace").decode() != text:
                raise HTTPException(422, "The text has half of a surrogate pair, and so is not valid Unicode.")


def require_known_parameters(request: Request) -> None:
    """Refuse a query parameter that the API's schema does not give the route, since a dropped filter changes the answer."""
    if is_api(request) and request.query_params:
        operation = request.app.openapi()["paths"][request.scope["route"].path][request.method.lower()]
        known = [parameter["name"] for parameter in operation.get("parameters", ()) if parameter["in"] == "query"]
        if unknown := [name for name in request.query_params if name not in known]:
            raise HTTPException(
                422, f"{unknown[0]}: no such query parameter; this route takes {', '.join(known) or 'none'}"
            )
