"""Telling who makes a request: by a token, by a trusted proxy's header, or by a session's cookie."""

import base64
from contextlib import suppress
from secrets import compare_digest

from asgi_csrf import asgi_csrf
from fastapi import Request
from starlette.types import ASGIApp, Receive, Scope, Send

from faultbook.web.network import is_https, proxy_header
from faultbook.web.rendering import error_response
from rag_store.errors import NotAllowed
from rag_store.team_records import EVERYTHING, Person
from rag_store.workspace import Workspace
from rag_store.workspace.accounts import Accounts
from rag_store.workspace.ledger import open_ledger

SESSION_COOKIE = "faultbook_session"
SHARED_TOKEN = Person(name="shared token", role="reviewer", grants=EVERYTHING)  # no account's name has a space


def identify(request: Request, workspace: Workspace) -> tuple[Person | None, str | None]:
    """Return the request's person, if it shows one, and the secret that signs forms, unless it comes with a token.

    Raise NotAllowed if the proxy names somebody who has no account.
    """
    if has_shared_token(request):
        return SHARED_TOKEN, None
    header = workspace.settings.user_header
    with open_ledger(workspace, to_write=False) as ledger:
        accounts = Accounts(ledger)
        if (token := _offered_token(request)) and (person := accounts.holder_of(token.decode(errors="replace"))):
            return person, None
        if header and (name := proxy_header(request, header)):
            name = name.encode("latin-1").decode(errors="replace")  # proxies send UTF-8
            if not (person := accounts.find(name)):
                raise NotAllowed(f"{name} has no account in Faultbook. Ask an admin to add one.")
        else:
            person = accounts.holder_of(request.cookies.get(SESSION_COOKIE, ""))
        return person, accounts.signing_secret()


def has_shared_token(request: Request) -> bool:
    """Return whether the request gives the secret of the setting `token`."""
    token = request.app.state.library.workspace.settings.token
    return bool(token) and compare_digest(_offered_token(request), token.get_secret_value().encode())


def _offered_token(request: Request) -> bytes:
    """Return the Bearer token or the Basic password of the Authorization header, or empty bytes."""
    scheme, _, credentials = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() == "basic":
        with suppress(ValueError):
            return base64.b64decode(credentials).partition(b":")[2]
    return credentials.encode("latin-1") if scheme.lower() == "bearer" else b""


def against_forgery(app: ASGIApp) -> ASGIApp:
    """Return the application with a check that a browser's writes carry the token of one of our own pages.

    The secret is known only once accounts are on, which may be while the server runs.
    """

    async def checked(scope: Scope, receive: Receive, send: Send) -> None:
        if not (secret := scope.get("state", {}).get("signing_secret")):
            return await app(scope, receive, send)

        async def refuse(scope: Scope, send: Send, _: object) -> None:
            await error_response(Request(scope), 403, "This page is out of date. Load it again.")(scope, receive, send)

        options = {"cookie_name": "faultbook_csrf", "cookie_secure": is_https(Request(scope))}
        await asgi_csrf(app, signing_secret=secret, send_csrf_failed=refuse, **options)(scope, receive, send)
        return None

    return checked
