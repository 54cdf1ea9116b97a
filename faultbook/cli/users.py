"""The command `users`, with its subcommands."""

import sys
from typing import Annotated

import typer

from faultbook.cli.options import Home, Json
from faultbook.cli.output import print_json, print_table, say
from rag_query.library import Library
from rag_store.errors import UsageError
from rag_store.language.text import counted
from rag_store.records import Document
from rag_store.team_records import Grants, Person, Role
from rag_store.workspace import Workspace

app = typer.Typer(help="Manage accounts, what each sees, and their API tokens.", no_args_is_help=True)

Name = Annotated[str, typer.Argument(help="The account's name.")]
Clients = Annotated[list[str] | None, typer.Option("--client", help="Sees this client; may be repeated.", metavar="ID")]
AllClients = Annotated[bool, typer.Option("--all-clients", help="Sees everything.")]
NoClient = Annotated[bool, typer.Option("--no-client", help="Sees the documents that have no client.")]


@app.command("list")
def list_users(home: Home = None, as_json: Json = False) -> None:
    """List the accounts, and how many documents each sees."""
    from rag_assets.team import users

    _print_people(users.users(home), home, as_json=as_json)


@app.command()
def add(
    name: Name,
    role: Annotated[Role, typer.Option(help="What it may do.")] = "reader",
    clients: Clients = None,
    all_clients: AllClients = False,
    no_client: NoClient = False,
    sso: Annotated[bool, typer.Option("--sso", help="It signs in through the proxy, and has no password.")] = False,
    home: Home = None,
    as_json: Json = False,
) -> None:
    """Add an account; the first turns accounts on. Its password is asked for, or read from standard input."""
    from rag_assets.team import users

    grants = Grants(all_clients=all_clients, clients=tuple(clients or ()), no_client=no_client)
    person = users.add_user(name, home, password=None if sso else _read_password(), role=role, grants=grants)
    _print_people([person], home, as_json=as_json)
    if guessed := sum(document.client_basis == "guessed" for document in _documents(home)):
        say(f"Only --all-clients shows {counted(guessed, 'document')} whose client was guessed.", "yellow", stderr=True)
    if Workspace.open(home).settings.token:
        say("Whoever has FAULTBOOK_TOKEN still sees every client; unset it.", "yellow", stderr=True)


@app.command("set")
def change(
    name: Name,
    role: Annotated[Role | None, typer.Option(help="What it may do.")] = None,
    clients: Clients = None,
    all_clients: AllClients = False,
    no_client: NoClient = False,
    password: Annotated[bool, typer.Option("--password", help="Ask for a new password.")] = False,
    home: Home = None,
    as_json: Json = False,
) -> None:
    """Change an account's role or password, or replace all that it sees."""
    from rag_assets.team import users

    grants = Grants(all_clients=all_clients, clients=tuple(clients or ()), no_client=no_client)
    if not (role or password or grants != Grants()):
        raise UsageError("Give a --role, --password, or what the account sees.")
    if password:
        users.set_password(name, _read_password(), home)
    person = users.change_user(name, home, role=role, grants=None if grants == Grants() else grants)
    _print_people([person], home, as_json=as_json)


@app.command()
def remove(name: Name, home: Home = None) -> None:
    """Delete an account with its sessions and tokens."""
    from rag_assets.team import users

    users.remove_user(name, home)
    say(f"Deleted the account {name}.")


@app.command()
def token(
    name: Name,
    label: Annotated[str | None, typer.Option("--new", help="Make a token, and print it.", metavar="LABEL")] = None,
    revoke: Annotated[int | None, typer.Option(help="Revoke this one.", metavar="N")] = None,
    home: Home = None,
    as_json: Json = False,
) -> None:
    """List an account's API tokens, make one, or revoke one."""
    from rag_assets.team import users

    if revoke is not None:
        users.revoke_token(name, revoke, home)
    if label is not None:
        secret = users.issue_token(name, label, home)
        return print_json({"token": secret}) if as_json else say(secret)
    listed = users.tokens(name, home)
    for entry in listed * as_json:
        print_json(entry)
    rows = [(entry.number, entry.label, f"{entry.made.astimezone():%Y-%m-%d %H:%M}") for entry in listed]
    return None if as_json else print_table(("N", "For", "Made"), rows)


@app.command()
def off(home: Home = None) -> None:
    """Turn accounts off again, once all are deleted."""
    from rag_assets.team import users

    users.turn_accounts_off(home)
    say("Accounts are off: whoever reaches the page sees everything.")


def _read_password() -> str:
    if sys.stdin.isatty():
        return str(typer.prompt("Password", hide_input=True, confirmation_prompt=True, err=True))
    return sys.stdin.readline().rstrip("\r\n")


def _documents(home: Home) -> list[Document]:
    with Library(home) as library:
        return library.documents() if library.workspace.catalog.exists() else []


def _print_people(people: list[Person], home: Home, *, as_json: bool) -> None:
    documents = _documents(home)
    counted = [(person, sum(map(person.grants.admits, documents))) for person in people]
    for person, count in counted * as_json:
        print_json(person.model_dump() | {"documents": count})
    if not as_json:
        rows = [(person.name, person.role, person.grants, count) for person, count in counted]
        print_table(("Name", "Role", "Sees", "Documents"), rows)
