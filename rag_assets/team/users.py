"""Managing accounts and API tokens. Each change goes into the audit trail in the same transaction.

`by` is the account that makes the change. Without one, it is whoever holds the workspace's folder, who may do anything.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rag_assets.commit.state import amend, checked_revision
from rag_assets.corrections.signing import clean_text
from rag_assets.team.passwords import hash_password
from rag_store.catalog.reader import Catalog
from rag_store.errors import UsageError
from rag_store.team_records import EVERYTHING, Action, ApiToken, Grants, Person, Role, client_key, require_role
from rag_store.workspace import FORMAT_VERSION, Workspace
from rag_store.workspace.accounts import Accounts, has_accounts
from rag_store.workspace.audit import audit, name_of
from rag_store.workspace.ledger import open_ledger

Home = str | Path | None
_NAME = re.compile(r"\w[\w.@+\'-]{0,99}")


def users(home: Home = None) -> list[Person]:
    """Return all accounts, sorted by name."""
    if not has_accounts(workspace := Workspace.open(home)):
        return []
    with open_ledger(workspace, to_write=False) as ledger:
        return Accounts(ledger).all()


def add_user(
    name: str,
    home: Home = None,
    *,
    password: str | None = None,
    role: Role = "reader",
    grants: Grants | None = None,
    by: Person | None = None,
) -> Person:
    """Add an account, which turns accounts on if it is the first. Without a password, it signs in through a proxy."""
    require_role(by, "admin")
    if not _NAME.fullmatch(name):
        raise UsageError(f"{name!r} will not do as a name: use up to 100 letters, digits and . @ + - _, with no space.")
    person, workspace = _person(name, role, grants or Grants()), Workspace.open(home)
    password_hash = None if password is None else hash_password(password)
    _upgrade(workspace)
    with _changing(workspace, by, "granted", describe(person)) as accounts:
        if accounts.find(name):
            raise UsageError(f"There is already an account {name!r}.")
        accounts.save(person)
        if password_hash:
            accounts.set_password_hash(name, password_hash)
    workspace.accounts_mark.touch()
    return person


def change_user(
    name: str, home: Home = None, *, role: Role | None = None, grants: Grants | None = None, by: Person | None = None
) -> Person:
    """Give an account another role or other grants, from its next request on. What is not given stays."""
    require_role(by, "admin")
    with open_ledger(_with_accounts(home)) as ledger:
        old = Accounts(ledger).named(name)
        if old.role == "admin" and role not in (None, "admin"):
            _require_somebody_else(old, by)
            grants = grants or Grants()  # an admin's grants were never chosen
        Accounts(ledger).save(person := _person(old.name, role or old.role, grants or old.grants))
        audit(ledger, name_of(by), "granted", describe(person))
    return person


def set_password(name: str, password: str, home: Home = None, *, by: Person | None = None) -> None:
    """Set an account's password, which signs it out everywhere. Its API tokens stay."""
    _require_self_or_admin(name, by)
    password_hash = hash_password(password)
    with _changing(_with_accounts(home), by, "granted", f"a new password for {name}") as accounts:
        accounts.set_password_hash(accounts.named(name).name, password_hash)


def remove_user(name: str, home: Home = None, *, by: Person | None = None) -> None:
    """Delete an account with its sessions and tokens. What it did stays under its name."""
    require_role(by, "admin")
    with _changing(_with_accounts(home), by, "revoked", f"the account {name}") as accounts:
        _require_somebody_else(accounts.named(name), by)
        accounts.delete(name)


def turn_accounts_off(home: Home = None) -> None:
    """Let everybody see everything again. Raise UsageError while there is an account."""
    with _changing(workspace := _with_accounts(home), None, "revoked", "the need to sign in") as accounts:
        if accounts.all():
            raise UsageError("Remove every account first. Whoever reaches the page will then see every client.")
    workspace.accounts_mark.unlink(missing_ok=True)


def issue_token(name: str, label: str, home: Home = None, *, by: Person | None = None) -> str:
    """Return a new API token for the account. It cannot be shown again."""
    _require_self_or_admin(name, by)
    label = clean_text(label) or "unnamed"
    with _changing(_with_accounts(home), by, "granted", f"the token “{label}” to {name}") as accounts:
        return accounts.issue_token(accounts.named(name).name, label)


def tokens(name: str, home: Home = None) -> list[ApiToken]:
    """Return the account's API tokens, without their secrets."""
    with open_ledger(_with_accounts(home), to_write=False) as ledger:
        return Accounts(ledger).tokens(Accounts(ledger).named(name).name)


def revoke_token(name: str, number: int, home: Home = None, *, by: Person | None = None) -> ApiToken:
    """Revoke one of the account's API tokens, and return it."""
    _require_self_or_admin(name, by)
    with _changing(_with_accounts(home), by, "revoked", f"token {number} of {name}") as accounts:
        return accounts.revoke_token(name, number)


def describe(person: Person) -> str:
    return f"{person.name}: {person.role}, who sees {person.grants}"


def _person(name: str, role: Role, grants: Grants) -> Person:
    """Return the account with its clients tidied. An admin could grant themselves anything, and so sees everything."""
    clients = {client_key(client): clean_text(client) for client in grants.clients if client.strip()}
    tidied = Grants(clients=tuple(clients[key] for key in sorted(clients)), no_client=grants.no_client)
    return Person(name=name, role=role, grants=EVERYTHING if role == "admin" or grants.all_clients else tidied)


def _upgrade(workspace: Workspace) -> None:
    """Bring the workspace to the present format, which an older Faultbook that knows no walls refuses to open."""
    is_old = False
    with workspace.committing():
        if workspace.catalog.exists():
            with Catalog(workspace) as catalog:
                checked_revision(catalog)
                is_old = catalog.format < FORMAT_VERSION
    if is_old:
        amend(workspace, lambda *_: None)


def _with_accounts(home: Home) -> Workspace:
    if not has_accounts(workspace := Workspace.open(home)):
        raise UsageError(f"{workspace.home} has no accounts. `faultbook users add` makes the first.")
    return workspace


@contextmanager
def _changing(workspace: Workspace, by: Person | None, action: Action, subject: str) -> Iterator[Accounts]:
    with open_ledger(workspace) as ledger:
        yield Accounts(ledger)
        audit(ledger, name_of(by), action, subject)


def _require_self_or_admin(name: str, by: Person | None) -> None:
    if by and by.name.casefold() != name.casefold():
        require_role(by, "admin")


def _require_somebody_else(person: Person, by: Person | None) -> None:
    if by and by.name == person.name:
        raise UsageError("An admin cannot remove or demote their own account, so that one is always left.")
