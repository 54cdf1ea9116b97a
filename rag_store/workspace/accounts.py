"""Accounts, and the sessions and API tokens that stand for them, as the ledger keeps them."""

import hashlib
import secrets
import sqlite3
from contextlib import closing, suppress
from datetime import UTC, datetime, timedelta

from rag_store.errors import UsageError
from rag_store.team_records import ApiToken, Person
from rag_store.workspace import Workspace
from rag_store.workspace.ledger import Ledger, open_ledger

TOKEN_PREFIX = "fb_"


def has_accounts(workspace: Workspace) -> bool:
    """Return whether people must sign in. Either the mark or an account says so, and one may be lost. Nothing is written."""
    if workspace.accounts_mark.exists():
        return True
    address = f"{workspace.ledger.as_uri()}?mode=ro"
    with suppress(sqlite3.DatabaseError), closing(sqlite3.connect(address, uri=True, timeout=60)) as connection:
        return bool(connection.execute("SELECT 1 FROM account").fetchone())
    return False


def person_named(name: str, workspace: Workspace) -> Person:
    """Return the person with this account. Raise UsageError if there is none."""
    if not has_accounts(workspace):
        raise UsageError(f"There is no account {name!r}, since accounts are off.")
    with open_ledger(workspace, to_write=False) as ledger:
        return Accounts(ledger).named(name)


class Accounts:
    """The accounts inside one transaction of the ledger. Names are the same in any letter case."""

    def __init__(self, ledger: Ledger) -> None:
        self._execute = ledger.connection.execute

    def all(self) -> list[Person]:
        rows = self._execute("SELECT record FROM account ORDER BY key")
        return [Person.model_validate_json(record) for (record,) in rows]

    def find(self, name: str) -> Person | None:
        row = self._execute("SELECT record FROM account WHERE key = ?", [account_key(name)]).fetchone()
        return Person.model_validate_json(row[0]) if row else None

    def named(self, name: str) -> Person:
        if person := self.find(name):
            return person
        raise UsageError(f"There is no account {name!r}.")

    def save(self, person: Person) -> None:
        self._execute(
            "INSERT INTO account (key, record) VALUES (?, ?) ON CONFLICT (key) DO UPDATE SET record = excluded.record",
            [account_key(person.name), person.model_dump_json()],
        )

    def delete(self, name: str) -> None:
        """Delete the account with its sessions and tokens."""
        for table in ("account", "credential"):
            self._execute(f"DELETE FROM {table} WHERE key = ?", [account_key(name)])

    def password_hash(self, name: str) -> str | None:
        row = self._execute("SELECT password_hash FROM account WHERE key = ?", [account_key(name)]).fetchone()
        return row[0] if row else None

    def set_password_hash(self, name: str, password_hash: str) -> None:
        """Store the hash, and end the sessions that the old password began."""
        self._execute("UPDATE account SET password_hash = ? WHERE key = ?", [password_hash, account_key(name)])
        self._execute("DELETE FROM credential WHERE key = ? AND expires IS NOT NULL", [account_key(name)])

    def begin_session(self, name: str, hours: float) -> str:
        """Return the secret of a new session."""
        now = datetime.now(UTC)
        self._execute("DELETE FROM credential WHERE expires < ?", [now.isoformat()])
        return self._issue(name, "", now + timedelta(hours=hours))

    def end_session(self, secret: str) -> None:
        self._execute("DELETE FROM credential WHERE hash = ? AND expires IS NOT NULL", [_digest(secret)])

    def issue_token(self, name: str, label: str) -> str:
        """Return the secret of a new API token, which lasts until it is revoked."""
        return self._issue(name, label, None)

    def tokens(self, name: str) -> list[ApiToken]:
        query = "SELECT number, label, made FROM credential WHERE key = ? AND expires IS NULL ORDER BY number"
        rows = self._execute(query, [account_key(name)])
        return [ApiToken(number=number, user=name, label=label, made=made) for number, label, made in rows]

    def revoke_token(self, name: str, number: int) -> ApiToken:
        token = next((token for token in self.tokens(name) if token.number == number), None)
        if token is None:
            raise UsageError(f"{name} has no token {number}.")
        self._execute("DELETE FROM credential WHERE number = ?", [number])
        return token

    def revoke_all(self) -> None:
        """End every session, and revoke every token."""
        self._execute("DELETE FROM credential")

    def holder_of(self, secret: str) -> Person | None:
        """Return the person whose session or token this is, or None if it is unknown, revoked or over."""
        query = "SELECT key FROM credential WHERE hash = ? AND (expires IS NULL OR expires > ?)"
        row = self._execute(query, [_digest(secret), datetime.now(UTC).isoformat()]).fetchone()
        return self.find(row[0]) if row else None

    def signing_secret(self) -> str:
        """Return the workspace's secret for signing forms."""
        return str(self._execute("SELECT value FROM secret").fetchone()[0])

    def _issue(self, name: str, label: str, expires: datetime | None) -> str:
        secret = TOKEN_PREFIX + secrets.token_urlsafe()
        self._execute(
            "INSERT INTO credential (hash, key, label, made, expires) VALUES (?, ?, ?, ?, ?)",
            [_digest(secret), account_key(name), label, datetime.now(UTC).isoformat(), expires and expires.isoformat()],
        )
        return secret


def account_key(name: str) -> str:
    """Return what is the same for every way of typing a name."""
    return name.strip().casefold().encode(errors="replace").decode()


def _digest(secret: str) -> str:
    """Return what is stored of a secret. A plain hash will do, since the secret is random and too long to guess."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
