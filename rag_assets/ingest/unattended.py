"""The batch that the sensor and the schedule run over every watched folder. It skips files still being written."""

import hashlib
import os
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from rag_assets.commit.state import LibraryState, source_path
from rag_assets.ingest.batch import ingest_scan
from rag_assets.ingest.removal import remove
from rag_assets.ingest.report import Report
from rag_assets.ingest.requests import Request, close_request, open_requests
from rag_assets.ingest.scan import Scan, scan
from rag_assets.ingest.sources import stamp_of
from rag_assets.ingest.writer import open_writer
from rag_store.errors import UsageError
from rag_store.files.names import printable
from rag_store.records import CaseFields
from rag_store.workspace import Workspace


@dataclass(frozen=True)
class SourceSnapshot:
    """The scan of the watched paths at one moment, with each file's stamp."""

    found: Scan
    stamps: dict[Path, str]

    @property
    def signature(self) -> str:
        """A hash that changes when any file, or the set of listed or of empty folders, changes."""
        return hashlib.sha256(
            ascii((sorted(self.stamps.items()), sorted(self.found.listed), self.found.emptied)).encode()
        ).hexdigest()[:16]


def snapshot_sources(workspace: Workspace, state: LibraryState) -> SourceSnapshot:
    """Return a snapshot of the ingested folders and single files, and of the folders in the setting `watch`."""
    root_folders = {root.name: Path(root.path) for root in state.roots if root.whole}
    single_files = {source_path(row, state.roots) for row in state.on_disk if row.root not in root_folders}
    watched = [path.expanduser().resolve() for path in workspace.settings.watch]
    paths = dict.fromkeys(
        [*root_folders.values(), *sorted(single_files), *(path for path in watched if not _is_empty_folder(path))]
    )
    missing = dict.fromkeys(path for path in paths if not os.path.exists(path))  # noqa: PTH110 (Path.exists raises where it may not look)
    scanned = scan([path for path in paths if path not in missing], workspace.home)
    # A missing single file may have moved into a folder.
    scanned.unlisted += [path for path in missing if path not in single_files]
    scanned.problems += [f"{printable(path)} is missing; nothing was removed" for path in missing]
    stamps = {}
    for path in (*scanned.files, *scanned.sheets):
        with suppress(OSError):
            stamps[path] = stamp_of(path.stat())
    return SourceSnapshot(scanned, stamps)


def _is_empty_folder(path: Path) -> bool:
    """Return whether the path is a folder that can be listed and holds nothing."""
    with suppress(OSError):
        return not any(path.iterdir())
    return False


def reconcile(workspace: Workspace, *, retry: bool = False) -> tuple[Report, str | None]:
    """Run a batch over every watched path, and return its report and the signature of the files that it saw.

    A file that changes during a wait of `settle_seconds` is left for a later batch, and the signature is then None.
    With `retry`, unchanged files that failed before are tried again. People's requests are done too.
    """
    requests = open_requests(workspace)
    for request in (request for request in requests if request.action in ("remove", "purge")):
        with suppress(UsageError):  # it has gone meanwhile
            remove([request.name], workspace.home, purge=request.action == "purge", by=request.by)
        close_request(workspace, request)
    with open_writer(workspace) as writer:
        # Compare two snapshots, and not the files' ages, because a file server's clock need not agree with ours.
        first_snapshot = snapshot_sources(workspace, writer.committed)
        time.sleep(workspace.settings.settle_seconds)
        snapshot = snapshot_sources(workspace, writer.committed)
        changing = {path for path, _ in first_snapshot.stamps.items() ^ snapshot.stamps.items()}
        signature = None if changing else snapshot.signature
        snapshot.found.files = [path for path in snapshot.found.files if path not in changing]
        snapshot.found.unlisted += changing
        marks = list(workspace.uncommitted.glob("*"))
        again = {*(mark.name for mark in marks), *(request.name for request in requests)}
        report = ingest_scan(
            writer, snapshot.found, CaseFields(), _to_put_back(requests, writer.committed), retry=retry or again
        )
        for mark in marks:
            mark.unlink()
        for request in requests:
            close_request(workspace, request)
        writer.index.compact()  # also deletes the index files that an earlier compaction had to keep for readers
    return report, signature


def _to_put_back(requests: list[Request], state: LibraryState) -> set[Path]:
    """Return the paths of the files that were asked back. An attachment comes back by the file that holds it."""
    wanted = filter(None, (state.documents.get(request.name) for request in requests if request.action == "put_back"))
    return {source_path(state.documents.get(row.attached_to or "", row), state.roots) for row in wanted}
