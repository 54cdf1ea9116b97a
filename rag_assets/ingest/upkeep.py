"""Keeping the index and the version folders in step with the catalog. The caller holds the workspace's lock."""

import shutil
import time
from collections.abc import Collection
from contextlib import closing
from dataclasses import dataclass

from filelock import FileLock

from rag_store.files.atomic import PARTIAL, lock_if_free
from rag_store.index import Index
from rag_store.records import Entry
from rag_store.workspace import Workspace
from rag_store.workspace.replies import forget_replies
from rag_store.workspace.seals import RETIRED, SEAL_FILE, seal
from rag_store.workspace.versions import VersionFiles

VERSIONS_PER_WRITE = 25  # each write has a cost of its own, which grows with the index


@dataclass(frozen=True)
class Drift:
    """The differences between the index and the catalog.

    `wrong` are live versions with too few or too many entries in the index. `stray` are versions that only the index
    knows.
    """

    wrong: list[str]
    stray: list[str]


def find_drift(workspace: Workspace, index: Index, entries: dict[str, int]) -> Drift:
    """Return how the index differs from `entries`, the expected number of entries of each live version."""
    index_counts = index.counts()
    return Drift(
        wrong=[version for version, count in entries.items() if index_counts.get(version, 0) != count],
        stray=[
            version
            for version in index_counts
            if version not in entries and not (workspace.versions / version).exists()
        ],
    )


def mend_drift(workspace: Workspace, index: Index, drift: Drift) -> None:
    """Drop the stray versions from the index, and refill the wrong ones from stored vectors without embedding."""
    index.drop(drift.stray)
    for first in range(0, len(drift.wrong), VERSIONS_PER_WRITE):
        versions = drift.wrong[first : first + VERSIONS_PER_WRITE]
        entries = [entry for version in versions for entry in VersionFiles(workspace, version).read(Entry)]
        index.drop(versions)
        index.add(entries)


def rebuild_embedded_index(workspace: Workspace, versions: list[str]) -> None:
    """Replace the LanceDB folder by a new one that is filled from these versions' stored vectors.

    Only this rids it of a deleted document's words and keyword statistics. The old one answers until the new is whole.
    """
    from rag_store.index.lance import LanceIndex

    scratch = workspace.home / f"index{PARTIAL}"
    shutil.rmtree(scratch, ignore_errors=True)
    (scratch / "new").mkdir(parents=True)
    with closing(LanceIndex(scratch / "new", 0)) as index:
        index.fill([VersionFiles(workspace, version).path(Entry) for version in versions])
        index.compact()
    if workspace.embedded_index.exists():
        workspace.embedded_index.rename(scratch / "old")
    (scratch / "new").rename(workspace.embedded_index)
    shutil.rmtree(scratch)


def expired_versions(workspace: Workspace) -> list[str]:
    """Return the versions that `prune` marked as retired at least `grace_seconds` ago, time for readers to finish."""
    deadline = time.time() - workspace.settings.grace_seconds
    return [
        marker.parent.name for marker in workspace.versions.glob(f"*/{RETIRED}") if marker.stat().st_mtime <= deadline
    ]


def prune(
    workspace: Workspace, index: Index, live: set[str], at_once: Collection[str] = (), attempts: Collection[str] = ()
) -> bool:
    """Delete the expired versions, and those in `at_once` that are not live. Return whether any was deleted.

    Every other version that is not live is marked as retired, which starts its grace period, and a new one is sealed.
    What failed `attempts` left is kept for their lineage. While a backup is being taken, nothing expires, and deleting at once waits for it.
    """
    stored = {folder.name for folder in workspace.versions.glob("*/")}
    for version in stored:
        files = VersionFiles(workspace, version)
        if version in live or version in attempts:
            (files.folder / RETIRED).unlink(missing_ok=True)
            if version in live and not (files.folder / SEAL_FILE).exists():
                seal(files)
        elif not (files.folder / RETIRED).exists():
            (files.folder / RETIRED).touch()
    if not (expired := (stored - live) & {*expired_versions(workspace), *at_once}):
        return False
    with FileLock(workspace.backup_lock) if at_once else lock_if_free(workspace.backup_lock) as is_held:
        if is_held:
            _delete_versions(workspace, index, expired)
        return bool(is_held)


def _delete_versions(workspace: Workspace, index: Index, versions: Collection[str]) -> None:
    index.drop(versions)
    forget_replies(workspace)
    for version in versions:
        # Renamed first, so that a crash cannot leave half a version under its own name.
        shutil.rmtree((workspace.versions / version).rename(workspace.home / f"{version}{PARTIAL}"))


def clear_leftovers(workspace: Workspace) -> None:
    """Delete whatever a killed process was in the middle of writing."""
    shutil.rmtree(workspace.reading, ignore_errors=True)
    for path in [*workspace.home.glob(f"*{PARTIAL}*"), *workspace.versions.glob(f"*/**/*{PARTIAL}")]:
        shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)
