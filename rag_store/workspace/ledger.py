"""The ledger: one SQLite database of all that people did, and that the source files therefore cannot give back."""

import secrets
import sqlite3
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TypeVar

from pydantic import TypeAdapter, ValidationError

from rag_store.case_records import Review, Tracking
from rag_store.errors import Damaged, FaultbookError
from rag_store.records import Anchored, Correction, Document, Root
from rag_store.workspace import Workspace

A = TypeVar("A", bound=Anchored)
OLD_FILE, TAKEN_OVER_FILE = "corrections.json", "corrections.format-2.json"

# Each is a table, and the field that numbers its records. A number is never used twice.
_NUMBERED: dict[type[Anchored], str] = {Correction: "correction", Review: "review", Tracking: "tracking"}
_DERIVED = {"in_use", "review"}  # of a correction, at each commit
_TABLES = {
    **dict.fromkeys([*_NUMBERED.values(), "feedback"], "number INTEGER PRIMARY KEY AUTOINCREMENT, record TEXT"),
    "marked": "document TEXT, root TEXT",
    "purged": "sha256 TEXT PRIMARY KEY",
    "dismissed": "key TEXT PRIMARY KEY",
    "account": "key TEXT PRIMARY KEY, record TEXT, password_hash TEXT",
    "credential": "number INTEGER PRIMARY KEY AUTOINCREMENT, hash TEXT UNIQUE, key TEXT, label TEXT, made TEXT, expires TEXT",
    "secret": "value TEXT",
    "audit": "number INTEGER PRIMARY KEY AUTOINCREMENT, at TEXT, who TEXT, action TEXT, subject TEXT, doc_ids TEXT",
}
_APPEND_ONLY = "BEGIN SELECT RAISE(ABORT, 'the audit trail is append-only'); END"
_RULES = [
    "CREATE INDEX IF NOT EXISTS audit_by_time ON audit (at)",
    # A purge may blank what an entry was about, and retention may drop old entries.
    f"CREATE TRIGGER IF NOT EXISTS no_rewriting BEFORE UPDATE OF number, at, who, action ON audit {_APPEND_ONLY}",
    f"CREATE TRIGGER IF NOT EXISTS no_erasing BEFORE DELETE ON audit WHEN old.at > date('now', '-1 day') {_APPEND_ONLY}",
]


class Ledger:
    """The ledger inside one transaction."""

    def __init__(self, workspace: Workspace, connection: sqlite3.Connection) -> None:
        self.workspace, self.connection = workspace, connection

    @property
    def revision(self) -> int:
        """A number that rises with each thing that a person does. A catalog records the one that it shows."""
        return int(self.connection.execute("PRAGMA user_version").fetchone()[0])

    def all(self, kind: type[A]) -> list[A]:
        """Return the records of one kind, oldest first."""
        rows = self.connection.execute(f"SELECT record FROM {_NUMBERED[kind]} ORDER BY number")
        try:
            return [kind.model_validate_json(text) for (text,) in rows]
        except ValidationError as error:
            raise sqlite3.DatabaseError(f"a {_NUMBERED[kind]} cannot be read") from error

    def add(self, record: A) -> A:
        """Store a new record under the next number, and return it with that number."""
        table = _NUMBERED[type(record)]
        number = self.connection.execute(f"INSERT INTO {table} (record) VALUES ('')").lastrowid
        return self.update(record.model_copy(update={table: number}))

    def update(self, record: A) -> A:
        """Store a record in place of the one with its number, and return it."""
        table = _NUMBERED[type(record)]
        text = record.model_dump_json(exclude=_DERIVED if isinstance(record, Correction) else None)
        self.connection.execute(f"REPLACE INTO {table} VALUES (?, ?)", [getattr(record, table), text])
        self.catch_up(self.revision + 1)
        return record

    def catch_up(self, revision: int) -> None:
        """Raise the revision to at least this one."""
        self.connection.execute(f"PRAGMA user_version = {max(self.revision, revision)}")

    def erase(self, doc_ids: Collection[str]) -> None:
        """Delete the corrections, reviews and statuses of these documents."""
        for table in _NUMBERED.values():
            query = f"DELETE FROM {table} WHERE json_extract(record, '$.doc_id') = ?"
            self.connection.executemany(query, [[doc_id] for doc_id in doc_ids])
        self.catch_up(self.revision + 1)

    def purged(self) -> list[str]:
        """Return the hashes of the purged files, which is all that is kept of them."""
        return [sha256 for (sha256,) in self.connection.execute("SELECT sha256 FROM purged ORDER BY sha256")]

    def set_purged(self, hashes: Collection[str]) -> None:
        if set(hashes) != set(self.purged()):
            self.connection.execute("DELETE FROM purged")
            self.connection.executemany("INSERT INTO purged VALUES (?)", [[sha256] for sha256 in set(hashes)])
            self.catch_up(self.revision + 1)

    def dismissed(self) -> set[str]:
        """Return the keys of the concerns that somebody has accepted as they are."""
        return {key for (key,) in self.connection.execute("SELECT key FROM dismissed")}

    def set_dismissed(self, key: str, *, is_dismissed: bool) -> None:
        statement = "REPLACE INTO dismissed VALUES (?)" if is_dismissed else "DELETE FROM dismissed WHERE key = ?"
        self.connection.execute(statement, [key])

    def marked(self) -> tuple[list[Document], list[Root]]:
        """Return the documents that a user removed, or gave a case or client on the command line, and their folders."""
        rows = self.connection.execute("SELECT document, root FROM marked").fetchall()
        roots = dict.fromkeys(Root.model_validate_json(root) for _, root in rows)
        return [Document.model_validate_json(document) for document, _ in rows], list(roots)

    def mark(self, documents: Sequence[Document], roots: Sequence[Root]) -> None:
        """Replace what `marked` returns."""
        by_name = {root.name: root.model_dump_json() for root in roots}
        rows = [(document.model_dump_json(exclude_defaults=True), by_name[document.root]) for document in documents]
        if rows != self.connection.execute("SELECT document, root FROM marked").fetchall():
            self.connection.execute("DELETE FROM marked")
            self.connection.executemany("INSERT INTO marked VALUES (?, ?)", rows)


@contextmanager
def open_ledger(workspace: Workspace, *, to_write: bool = True, anew: bool = False) -> Iterator[Ledger]:
    """Yield the ledger in a transaction, which is kept only if the block ends without an error.

    A new ledger takes over the corrections.json of format 2. Raise Damaged if either file is, or if a ledger that the
    workspace once had is gone, unless it is to be made `anew`.
    """
    old_file, path = workspace.home / OLD_FILE, workspace.ledger
    had_one = workspace.spare_catalog.exists() or workspace.accounts_mark.exists()
    if had_one and not anew and not (path.exists() and path.stat().st_size):
        raise Damaged(path, "it is empty")
    is_stand_in = not to_write and not path.exists()  # reading makes no file
    try:
        with (
            closing(
                sqlite3.connect(":memory:" if is_stand_in else path, timeout=60, isolation_level=None)
            ) as connection,
            connection,
        ):
            is_outdated = _table_names(connection) < _TABLES.keys()
            connection.execute("BEGIN IMMEDIATE" if to_write or is_outdated else "BEGIN")
            ledger, is_new = Ledger(workspace, connection), not _table_names(connection)
            if is_outdated:
                _create_tables(connection)
            for correction in read_old_corrections(old_file) if is_new else ():
                ledger.update(correction)
            yield ledger
    except sqlite3.OperationalError as error:  # locked, full or read-only
        raise FaultbookError(f"Cannot use {path}: {error}.") from error
    except sqlite3.DatabaseError as error:
        raise Damaged(path, error) from error
    if is_new and not is_stand_in and old_file.exists():
        old_file.replace(workspace.home / TAKEN_OVER_FILE)


def _table_names(connection: sqlite3.Connection) -> set[str]:
    return {name for (name,) in connection.execute("SELECT name FROM sqlite_master")} & _TABLES.keys()


def _create_tables(connection: sqlite3.Connection) -> None:
    for name, columns in _TABLES.items():
        connection.execute(f"CREATE TABLE IF NOT EXISTS {name} ({columns})")
    for rule in _RULES:
        connection.execute(rule)
    connection.execute("INSERT INTO secret SELECT ? WHERE NOT EXISTS (SELECT 1 FROM secret)", [secrets.token_urlsafe()])


def read_old_corrections(path: Path) -> list[Correction]:
    try:
        return TypeAdapter(list[Correction]).validate_json(path.read_bytes()) if path.exists() else []
    except ValidationError as error:
        raise Damaged(path, error.errors()[0]["msg"]) from error
