"""The batch that nobody asked for: over every watched folder, and patient with files that are being written."""

import hashlib
import os
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from rag_assets.commit.state import LibraryState, source_of
from rag_assets.ingest.batch import take_in
from rag_assets.ingest.report import Report
from rag_assets.ingest.scan import Scan, scan
from rag_assets.ingest.sources import stamp_of
from rag_assets.ingest.writer import writer_of
from rag_store.files.names import printable
from rag_store.records import CaseFields
from rag_store.workspace import Workspace


@dataclass(frozen=True)
class Look:
    """The watched paths at one moment."""

    found: Scan
    stamps: dict[Path, str]

    @property
    def signature(self) -> str:
        return hashlib.sha256(ascii((sorted(self.stamps.items()), sorted(self.found.listed))).encode()).hexdigest()[:16]


def look_at_sources(workspace: Workspace, state: LibraryState) -> Look:
    """At the folders and single files that were ever ingested, and the folders of the setting `watch`."""
    whole = {root.name: Path(root.path) for root in state.roots if root.whole}
    singles = [source_of(one, state.roots) for one in state.documents.values() if one.root not in whole]
    new = [path.expanduser().resolve() for path in workspace.settings.watch]
    paths = dict.fromkeys([*whole.values(), *singles, *(path for path in new if not _is_empty_folder(path))])
    missing = [path for path in paths if not os.path.exists(path)]  # noqa: PTH110 (Path.exists raises where it may not look)
    found = scan([path for path in paths if path not in missing], workspace.home)
    found.unlisted += [path for path in missing if path not in singles]  # a single file may have moved into a folder
    found.problems += [f"{printable(path)} is missing; nothing was removed" for path in missing]
    stamps = {}
    for path in (*found.files, *found.sheets):
        with suppress(OSError):
            stamps[path] = stamp_of(path.stat())
    return Look(found, stamps)


def _is_empty_folder(path: Path) -> bool:
    with suppress(OSError):
        return not any(path.iterdir())
    return False


def reconcile(workspace: Workspace, *, retry: bool = False) -> tuple[Report, str | None]:
    """Also gives the signature of what was taken in, or None if a file was still changing and had to wait."""
    with writer_of(workspace) as writer:
        # Two looks, and not the files' times, because a file server's clock need not agree with ours.
        first = look_at_sources(workspace, writer.committed)
        time.sleep(workspace.settings.settle_seconds)
        look = look_at_sources(workspace, writer.committed)
        changing = {path for path, _ in first.stamps.items() ^ look.stamps.items()}
        signature = None if changing else look.signature
        look.found.files = [path for path in look.found.files if path not in changing]
        look.found.unlisted += changing
        marks = list(workspace.uncommitted.glob("*"))
        report = take_in(writer, look.found, CaseFields(), (), retry=retry or {mark.name for mark in marks})
        for mark in marks:
            mark.unlink()
        writer.index.compact()  # which also deletes the index files that an earlier compaction had to leave to readers
    return report, signature
