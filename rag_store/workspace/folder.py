"""The workspace: one folder that is the Dagster instance and holds all data."""

import hashlib
import json
import logging
import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from rag_store.errors import Damaged, FaultbookError, UsageError
from rag_store.files.atomic import lock_if_free, write_file
from rag_store.settings import Settings, load_settings

FORMAT_VERSION = 4
SET_ASIDE = ".damaged"  # ends the name of a file that was mended, and is kept in case more can be saved from it

log = logging.getLogger("faultbook")


@dataclass(frozen=True)
class Workspace:
    """A workspace folder and its settings. `audience` keeps the LLM's replies to one set of grants from all others."""

    home: Path
    settings: Settings
    audience: str = ""

    @classmethod
    def open(cls, home: str | Path | None = None, **settings: Any) -> "Workspace":
        """Return the workspace at `home`, else FAULTBOOK_HOME, else ./dagster_home. Keywords override its settings.

        Nothing is created, so that a mistyped --home leaves no folder behind.
        """
        workspace = cls.unchecked(home, **settings)
        if workspace.marker.exists() and (stored_format := workspace._read_marker()["format"]) > FORMAT_VERSION:
            raise FaultbookError(
                f"The workspace {workspace.home} has format {stored_format}, and this Faultbook reads up to {FORMAT_VERSION}. "
                "Upgrade Faultbook, or use another workspace."
            )
        return workspace

    @classmethod
    def unchecked(cls, home: str | Path | None = None, **settings: Any) -> "Workspace":
        """Return the workspace as `open` does, without reading its marker, which may be what needs mending."""
        path = Path(home or os.environ.get("FAULTBOOK_HOME") or "dagster_home").expanduser().resolve()
        if path.exists() and not path.is_dir():
            raise UsageError(f"The workspace {path} is a file; name a folder.")
        return cls(path, load_settings(path, **settings))

    @property
    def marker(self) -> Path:
        """Return the path of the file that holds the workspace's format and id."""
        return self.home / "workspace.json"

    @property
    def catalog(self) -> Path:
        return self.home / "catalog.duckdb"

    @property
    def spare_catalog(self) -> Path:
        """Return the path of a copy of the catalog's small tables. The rest can be read again from the versions."""
        return self.home / "spare.duckdb"

    @property
    def accounts_mark(self) -> Path:
        """Return the path of the file that says that accounts are on, so that losing the ledger opens no door."""
        return self.home / "accounts_on"

    @property
    def backup_lock(self) -> Path:
        """Return the path of the lock that keeps versions from being deleted while a backup reads them."""
        return self.home / "backup.lock"

    @property
    def embedded_index(self) -> Path:
        return self.home / "index"

    @property
    def evaluations(self) -> Path:
        return self.home / "evaluations"

    @property
    def ledger(self) -> Path:
        """Return the path of the database of what people did, which no ingest can make again."""
        return self.home / "ledger.sqlite"

    @property
    def versions(self) -> Path:
        """Return the folder that holds a subfolder for each stored version of a document."""
        return self.home / "versions"

    @property
    def replies(self) -> Path:
        """Return the folder that holds an LLM's replies, by request."""
        return self.home / "llm_replies"

    @property
    def unfinished_mark(self) -> Path:
        """Return the path of the file that exists while a batch is being written.

        One that was cut short leaves the file behind, which makes the next batch commit even if nothing has changed.
        """
        return self.home / "unfinished"

    @property
    def uncommitted(self) -> Path:
        """Return the folder that has an empty file, named by doc_id, for each document processed outside a batch."""
        return self.home / "uncommitted"

    @property
    def reading(self) -> Path:
        """Return the folder that has an empty file, named by doc_id, for each document that the batch has begun."""
        return self.home / "reading"

    @property
    def requests(self) -> Path:
        """Return the folder that has a file for each thing that somebody has asked of the next batch."""
        return self.home / "requests"

    @property
    def identity(self) -> str:
        """Return an id that survives renaming the folder, but differs in a copy, whose marker is another file."""
        seed = f"{self._read_marker()['id']}:{self.marker.stat().st_ino}"
        return hashlib.sha256(seed.encode()).hexdigest()[:16]

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Hold the workspace's write lock, waiting for it if need be. The workspace is created on first use."""
        self.home.mkdir(parents=True, exist_ok=True)
        lock = FileLock(self.home / "write.lock")
        try:
            lock.acquire(blocking=False)
        except Timeout:
            log.warning("Another command is writing to %s; waiting for it to finish.", self.home)
            lock.acquire()
        try:
            with self.committing():
                pass  # creates or upgrades the marker
            yield
        finally:
            lock.release()

    @contextmanager
    def committing(self) -> Iterator[None]:
        """Hold the lock on the ledger and the catalog, and bring the workspace's marker up to date.

        A batch takes it only for each commit, so that people can save their work while it reads.
        """
        self.home.mkdir(parents=True, exist_ok=True)
        with FileLock(self.home / "commit.lock"):
            if not self.marker.exists():
                write_file(self.marker, json.dumps({"format": FORMAT_VERSION, "id": uuid.uuid4().hex}))
            elif self._read_marker()["format"] < FORMAT_VERSION:
                self._upgrade_format()
            yield

    @contextmanager
    def idle(self) -> Iterator[bool]:
        """Yield whether nobody is writing. If so, no writer can start until the block ends."""
        with lock_if_free(self.home / "write.lock") as is_free:
            yield is_free

    def _upgrade_format(self) -> None:
        """Write the current format number into the marker. The next commit adds the newer tables.

        The file is changed in place, since its inode is part of the workspace's identity.
        """
        text = json.dumps(self._read_marker() | {"format": FORMAT_VERSION})
        with self.marker.open("r+b") as marker:
            marker.write(text.ljust(self.marker.stat().st_size).encode())

    def _read_marker(self) -> dict[str, Any]:
        try:
            marker = json.loads(self.marker.read_bytes())
            return {"format": int(marker["format"]), "id": str(marker["id"])}
        except (FileNotFoundError, ValueError, KeyError, TypeError) as error:
            raise Damaged(self.marker, error) from error
