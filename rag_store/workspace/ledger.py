"""The ledger: one SQLite database of all that people did, and that the source files therefore cannot give back."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TypeVar

from pydantic import TypeAdapter, ValidationError

from rag_store.case_records import Review, Tracking
from rag_store.errors import FaultbookError
from rag_store.records import Anchored, Correction, Document, Root
from rag_store.workspace import Workspace

A = TypeVar("A", bound=Anchored)

# Each is a table, and the field that numbers its records. A number is never used twice.
_NUMBERED: dict[type[Anchored], str] = {Correction: "correction", Review: "review", Tracking: "tracking"}
_DERIVED = {"in_use", "review"}  # of a correction, at each commit


class Ledger:
    """The ledger inside one transaction."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    @property
    def revision(self) -> int:
        """A number that rises with each thing that a person does. A catalog records the one that it shows."""
        return int(self._connection.execute("PRAGMA user_version").fetchone()[0])

    def all(self, kind: type[A]) -> list[A]:
        """Return the records of one kind, oldest first."""
        rows = self._connection.execute(f"SELECT record FROM {_NUMBERED[kind]} ORDER BY number")
        return [kind.model_validate_json(text) for (text,) in rows]

    def add(self, record: A) -> A:
        """Store a new record under the next number, and return it with that number."""
        table = _NUMBERED[type(record)]
        number = self._connection.execute(f"INSERT INTO {table} (record) VALUES ('')").lastrowid
        return self.update(record.model_copy(update={table: number}))

    def update(self, record: A) -> A:
        """Store a record in place of the one with its number, and return it."""
        table = _NUMBERED[type(record)]
        text = record.model_dump_json(exclude=_DERIVED if isinstance(record, Correction) else None)
        self._connection.execute(f"REPLACE INTO {table} VALUES (?, ?)", [getattr(record, table), text])
        self._connection.execute(f"PRAGMA user_version = {self.revision + 1}")
        return record

    def marked(self) -> tuple[list[Document], list[Root]]:
        """Return the documents that a user removed, or gave a case or client on the command line, and their folders."""
        rows = self._connection.execute("SELECT document, root FROM marked").fetchall()
        roots = dict.fromkeys(Root.model_validate_json(root) for _, root in rows)
        return [Document.model_validate_json(document) for document, _ in rows], list(roots)

    def mark(self, documents: Sequence[Document], roots: Sequence[Root]) -> None:
        """Replace what `marked` returns."""
        by_name = {root.name: root.model_dump_json() for root in roots}
        rows = [(document.model_dump_json(exclude_defaults=True), by_name[document.root]) for document in documents]
        if rows != self._connection.execute("SELECT document, root FROM marked").fetchall():
            self._connection.execute("DELETE FROM marked")
            self._connection.executemany("INSERT INTO marked VALUES (?, ?)", rows)


@contextmanager
def open_ledger(workspace: Workspace) -> Iterator[Ledger]:
    """Yield the ledger in a transaction, which is kept only if the block ends without an error.

    A new ledger takes over the corrections.json of format 2. Raise FaultbookError if either file is damaged.
    """
    old_file = workspace.home / "corrections.json"
    try:
        with closing(sqlite3.connect(workspace.ledger, timeout=60, isolation_level=None)) as connection, connection:
            connection.execute("BEGIN IMMEDIATE")
            ledger = Ledger(connection)
            if is_new := not connection.execute("SELECT 1 FROM sqlite_master").fetchone():
                for table in _NUMBERED.values():
                    connection.execute(f"CREATE TABLE {table} (number INTEGER PRIMARY KEY AUTOINCREMENT, record TEXT)")
                connection.execute("CREATE TABLE marked (document TEXT, root TEXT)")
                for correction in _old_corrections(old_file):
                    ledger.update(correction)
            yield ledger
    except (sqlite3.Error, ValidationError) as error:
        raise FaultbookError(f"Cannot use {workspace.ledger} ({error}). If it is damaged, restore it.") from error
    if is_new and old_file.exists():
        old_file.replace(old_file.with_suffix(".format-2.json"))


def _old_corrections(path: Path) -> list[Correction]:
    try:
        return TypeAdapter(list[Correction]).validate_json(path.read_bytes()) if path.exists() else []
    except ValidationError as error:
        raise FaultbookError(f"{path} is damaged ({error.errors()[0]['msg']}); restore it from a backup.") from error
