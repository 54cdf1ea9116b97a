"""Signing in and out."""

import re
from typing import Annotated

from fastapi import APIRouter, Form, HTTPException, Request, Response
from fastapi.responses import RedirectResponse
from limits import RateLimitItemPerMinute
from limits.storage import MemoryStorage
from limits.strategies import MovingWindowRateLimiter

from faultbook.web.identity import SESSION_COOKIE
from faultbook.web.network import address_of, is_https
from faultbook.web.rendering import OpenLibrary, render
from rag_assets.team.passwords import is_right_password
from rag_store.team_records import Person
from rag_store.workspace import Workspace
from rag_store.workspace.accounts import Accounts, account_key, has_accounts
from rag_store.workspace.audit import audit, audit_now
from rag_store.workspace.ledger import open_ledger

router = APIRouter()

WINDOW_MINUTES = 15
PER_NAME, PER_ADDRESS = RateLimitItemPerMinute(5, WINDOW_MINUTES), RateLimitItemPerMinute(50, WINDOW_MINUTES)
Typed = Annotated[str, Form()]


class Attempts:
    """Checks passwords, and refuses to after too many wrong ones for a name or from an address."""

    def __init__(self) -> None:
        self._limiter = MovingWindowRateLimiter(MemoryStorage())

    def check(self, request: Request, workspace: Workspace, name: str, password: str) -> Person:
        """Return the person whose password this is. Raise a 401 if it is nobody's, and a 429 past a limit."""
        key, address = account_key(name)[:200], address_of(request)
        # The name is counted before the check, so that guesses which are sent at once count too.
        if not self._limiter.test(PER_ADDRESS, address) or not self._limiter.hit(PER_NAME, key):
            raise HTTPException(429, f"There were too many wrong passwords. Try again in {WINDOW_MINUTES} minutes.")
        with open_ledger(workspace, to_write=False) as ledger:
            person, password_hash = Accounts(ledger).find(name), Accounts(ledger).password_hash(name)
        if is_right_password(password, password_hash) and person:
            self._limiter.clear(PER_NAME, key)
            return person
        self._limiter.hit(PER_ADDRESS, address)
        # What is typed for a name is now and then a password, so an unknown one is not recorded.
        audit_now(workspace, person.name if person else "unknown name", "refused", f"a wrong password from {address}")
        raise HTTPException(401, "The name or the password is wrong.")


@router.get("/sign-in")
def form(request: Request, library: OpenLibrary, next: str = "/") -> Response:
    if library.person or not has_accounts(library.workspace):
        return RedirectResponse(_on_this_site(next), 303)
    return render(request, "sign_in.html", next=next, name="", problem=None)


@router.post("/sign-in")
def sign_in(
    request: Request, library: OpenLibrary, name: Typed = "", password: Typed = "", next: Typed = "/"
) -> Response:
    """Begin a session, and go on to the page that was wanted."""
    response, workspace = RedirectResponse(_on_this_site(next), 303), library.workspace
    if not has_accounts(workspace):
        return response
    try:
        person = request.app.state.attempts.check(request, workspace, name, password)
    except HTTPException as error:
        return render(request, "sign_in.html", error.status_code, next=next, name=name, problem=error.detail)
    with open_ledger(workspace) as ledger:
        secret = Accounts(ledger).begin_session(person.name, workspace.settings.session_hours)
        audit(ledger, person.name, "signed_in", f"from {address_of(request)}")
    response.set_cookie(SESSION_COOKIE, secret, httponly=True, samesite="lax", secure=is_https(request))
    return response


@router.post("/sign-out")
def sign_out(request: Request, library: OpenLibrary) -> Response:
    """End the session on the server too, so that a copy of its cookie is worth nothing."""
    if library.person:
        with open_ledger(library.workspace) as ledger:
            Accounts(ledger).end_session(request.cookies.get(SESSION_COOKIE, ""))
            audit(ledger, library.person.name, "signed_out", "")
    response = RedirectResponse("/sign-in", 303)
    response.delete_cookie(SESSION_COOKIE)
    return response


def _on_this_site(address: str) -> str:
    """Return the address if it is a path of this site, and else the first page."""
    return address if re.fullmatch(r"/(?![/\\])[!-~]*", address) else "/"
