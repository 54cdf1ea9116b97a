"""The source folders as they are now, set against the last commit. Nothing is read or written."""

import os
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Literal

from rag_assets.commit.history import UNREAD
from rag_assets.commit.state import LibraryState, source_path
from rag_assets.ingest.requests import open_requests
from rag_assets.ingest.roots import bind_roots, doc_id_of, locate
from rag_assets.ingest.sheets import NO_FIELDS, SheetProblem, listed_fields
from rag_assets.ingest.sources import size_refusal
from rag_assets.ingest.unattended import snapshot_sources
from rag_store.files.atomic import PARTIAL
from rag_store.files.checksums import file_sha256
from rag_store.files.names import printable
from rag_store.records import Document, Record
from rag_store.team_records import Grants
from rag_store.workspace import Workspace


class Pending(Record):
    """A file that the library does not show yet as it is. `client` is the one that it has been given."""

    file: str
    path: str
    doc_id: str
    state: Literal["waiting", "reading", "leaving"]
    client: str | None = None


@dataclass(frozen=True)
class Absence:
    """A source that cannot be seen, and how many documents go on answering from it. `name` is what `remove` calls it."""

    path: Path
    cause: str
    documents: int
    name: str | None


@dataclass(frozen=True)
class Survey:
    """What the folders hold that the catalog does not show."""

    pending: list[Pending] = field(default_factory=list)
    absences: list[Absence] = field(default_factory=list)
    unsupported: list[Path] = field(default_factory=list)
    sheets: list[Path] = field(default_factory=list)
    sheet_problems: list[SheetProblem] = field(default_factory=list)

    def limited_to(self, grants: Grants) -> "Survey":
        """Return what these grants may know of it. Folders and sheets are shared by all clients."""
        if grants.all_clients:
            return self
        return Survey([entry for entry in self.pending if entry.client and grants.admits_client(entry.client)])


def survey_of(workspace: Workspace, committed: LibraryState) -> Survey:
    snapshot = snapshot_sources(workspace, committed)
    found, state = snapshot.found, bind_roots(committed, snapshot.found)
    listed, sheet_problems = listed_fields(found, state.roots, workspace)
    asked = {request.name: request.action for request in open_requests(workspace)}
    begun, pending = _begun(workspace), []
    for path in found.files:
        if (place := locate(path, state.roots)) and (stamp := snapshot.stamps.get(path)):
            row = state.documents.get(doc_id := doc_id_of(*place))
            is_leaving = asked.get(doc_id) in ("remove", "purge")
            if doc_id in asked or _is_due(path, stamp, row, state, workspace):
                stage = "leaving" if is_leaving else "reading" if doc_id in begun else "waiting"
                client = _client_of(row) if row and row.client_id else listed.get(path, NO_FIELDS).client_id
                pending.append(Pending(file=place[1], path=printable(path), doc_id=doc_id, state=stage, client=client))
    unsupported = [path for path in found.unsupported if path.suffix != PARTIAL]  # not an upload on its way in
    return Survey(
        pending,
        _absences([*found.unlisted, *committed.holding(found.emptied)], committed),
        unsupported,
        found.sheets,
        sheet_problems,
    )


def _client_of(document: Document) -> str | None:
    return document.client_id if document.client_basis == "given" else None


def _begun(workspace: Workspace) -> set[str]:
    """Return the doc_ids that a batch has begun to read. Marks that a dead batch left do not count."""
    with suppress(OSError):
        if marks := {mark.name for mark in workspace.reading.iterdir()}:
            with workspace.idle() as is_idle:
                return set() if is_idle else marks
    return set()


def _is_due(path: Path, stamp: str, row: Document | None, state: LibraryState, workspace: Workspace) -> bool:
    """Return whether the next batch will read the file. A stamp's ctime is ignored, since any copy of a folder changes it."""
    if row is None:
        return not state.purged or _hash_of(path, stamp) not in state.purged
    if row.stamp is None:  # it was refused unread, and is due once the cause has gone
        size = int(stamp.partition(":")[0])
        return bool(size) and not size_refusal(size, workspace.settings) and path.is_file() and os.access(path, os.R_OK)
    return row.reason == UNREAD or row.stamp.rpartition(":")[0] != stamp.rpartition(":")[0]


@lru_cache(maxsize=10_000)
def _hash_of(path: Path, _stamp: str) -> str | None:
    with suppress(OSError):
        return file_sha256(path)
    return None


def _absences(unlisted: list[Path], state: LibraryState) -> list[Absence]:
    """Return the folders that could not be listed or are empty, and the single files that are missing."""
    rows = [row for row in state.on_disk if row.status != "removed"]
    roots = {Path(root.path) for root in state.roots}
    folders = [
        Absence(
            folder,
            _why_unlisted(folder),
            len(state.below(folder)),
            printable(folder) if folder in roots or os.access(folder, os.R_OK) else None,
        )
        for folder in unlisted
    ]
    whole = {root.name for root in state.roots if root.whole}
    single = [(row, source_path(row, state.roots)) for row in rows if row.root not in whole]
    return [
        *(absence for absence in folders if absence.documents or absence.cause != _EMPTY),
        *(Absence(path, "The file is missing.", 1, row.doc_id) for row, path in single if not os.path.lexists(path)),
    ]


_EMPTY = "The folder holds no file, which is also how a share looks that has lost its mount."


def _why_unlisted(folder: Path) -> str:
    try:
        os.scandir(folder).close()
    except FileNotFoundError:
        return "The folder is missing."
    except OSError as error:
        return f"The folder cannot be listed: {error.strerror}."
    return _EMPTY
