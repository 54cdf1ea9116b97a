"""The pages and routes for one's own account, and for an admin's work on everybody's."""

from collections import Counter
from typing import Annotated, get_args

from fastapi import APIRouter, Depends, HTTPException, Request, Response
from pydantic import BaseModel, ConfigDict

from faultbook.web.identity import SHARED_TOKEN
from faultbook.web.rendering import OpenLibrary, render
from rag_assets.team import users
from rag_store.records import Record
from rag_store.team_records import ApiToken, Grants, Person, Role

router = APIRouter()


def _account(library: OpenLibrary) -> Person:
    """Return the request's person. The first account is made on the command line, by whoever holds the workspace."""
    if library.person is None or library.person == SHARED_TOKEN:
        raise HTTPException(404, "This needs an account, and you have not signed in with one.")
    return library.person


Account = Annotated[Person, Depends(_account)]


class Access(BaseModel):
    """An account's role and all that it sees. A `password` that is left out stays as it is."""

    model_config = ConfigDict(extra="forbid")

    role: Role
    all_clients: bool = False
    clients: list[str] = []
    no_client: bool = False
    password: str | None = None

    @property
    def grants(self) -> Grants:
        return Grants(all_clients=self.all_clients, clients=tuple(self.clients), no_client=self.no_client)


class NewAccount(Access):
    """An account to add."""

    name: str


class NewPassword(BaseModel):
    """A change of one's own password."""

    model_config = ConfigDict(extra="forbid")

    old: str
    new: str


class TokenRequest(BaseModel):
    """What a new token is for."""

    model_config = ConfigDict(extra="forbid")

    label: str


class NewToken(Record):
    """The secret of a new token, which is not shown again."""

    token: str


@router.get("/account", include_in_schema=False)
def own_page(request: Request, library: OpenLibrary, person: Account) -> Response:
    return render(request, "team/account.html", tokens=users.tokens(person.name, library.workspace.home))


@router.get("/api/me")
def me(person: Account) -> Person:
    """Gives your own role and grants."""
    return person


@router.post("/api/password", status_code=204)
def change_password(request: Request, library: OpenLibrary, person: Account, given: NewPassword) -> None:
    """Changes your password, which signs you out everywhere."""
    request.app.state.attempts.check(request, library.workspace, person.name, given.old)
    users.set_password(person.name, given.new, library.workspace.home, by=person)


@router.get("/api/tokens")
def tokens(library: OpenLibrary, person: Account) -> list[ApiToken]:
    """Lists your API tokens."""
    return users.tokens(person.name, library.workspace.home)


@router.post("/api/tokens", status_code=201)
def issue_token(library: OpenLibrary, person: Account, given: TokenRequest) -> NewToken:
    """Makes an API token that has your role and grants."""
    return NewToken(token=users.issue_token(person.name, given.label, library.workspace.home, by=person))


@router.delete("/api/tokens/{number}")
def revoke_token(library: OpenLibrary, person: Account, number: int) -> ApiToken:
    """Revokes one of your API tokens."""
    return users.revoke_token(person.name, number, library.workspace.home, by=person)


@router.get("/admin/users", include_in_schema=False)
def users_page(request: Request, library: OpenLibrary, _: Account) -> Response:
    """Render every account with what it sees, and the documents that only a grant of all clients shows."""
    documents = library.documents() if library.workspace.catalog.exists() else []
    people = users.users(library.workspace.home)
    return render(
        request,
        "team/users.html",
        people=[(person, sum(map(person.grants.admits, documents))) for person in people],
        clients=Counter(document.client_id for document in documents if document.client_basis == "given"),
        guessed=sum(document.client_basis == "guessed" for document in documents),
        roles=get_args(Role),
    )


@router.get("/api/users")
def list_users(library: OpenLibrary, _: Account) -> list[Person]:
    """Lists the accounts."""
    return users.users(library.workspace.home)


@router.post("/api/users", status_code=201)
def add_user(library: OpenLibrary, admin: Account, given: NewAccount) -> Person:
    """Adds an account."""
    home, password = library.workspace.home, given.password or None
    return users.add_user(given.name, home, password=password, role=given.role, grants=given.grants, by=admin)


@router.post("/api/users/{name}")
def change_user(library: OpenLibrary, admin: Account, name: str, given: Access) -> Person:
    """Sets an account's role and grants, and its password if one is given."""
    if given.password:
        users.set_password(name, given.password, library.workspace.home, by=admin)
    return users.change_user(name, library.workspace.home, role=given.role, grants=given.grants, by=admin)


@router.delete("/api/users/{name}", status_code=204)
def remove_user(library: OpenLibrary, admin: Account, name: str) -> None:
    """Deletes an account with its sessions and tokens."""
    users.remove_user(name, library.workspace.home, by=admin)
