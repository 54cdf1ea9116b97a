"""The checks that `faultbook doctor` runs."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import closing, nullcontext
from functools import partial
from pathlib import PurePosixPath

from faultbook.probes import PROBES, probe_llm
from rag_assets.automation import unattended_definitions
from rag_assets.commit.state import LibraryState, is_behind_ledger
from rag_assets.ingest.unattended import snapshot_sources
from rag_assets.ingest.upkeep import find_drift, mend_drift
from rag_assets.ingest.writer import open_writer
from rag_assets.pipeline.versioning import recipe, version_id
from rag_store.catalog.reader import EmptyWorkspace
from rag_store.errors import FaultbookError
from rag_store.index import open_index
from rag_store.language.vocabulary import load_vocabulary
from rag_store.records import Record
from rag_store.workspace import FORMAT_VERSION, Workspace
from rag_store.workspace.versions import LATER_PARTS, PARTS, VersionFiles

MIN_FREE_BYTES = 500_000_000


class Finding(Record):
    """The result of one of the doctor's checks."""

    name: str
    ok: bool
    detail: str


def examine(workspace: Workspace, *, mend: bool) -> Iterator[Finding]:
    """Yield a finding for the settings, each service in use and each part of the workspace.

    Bad settings raise instead, and a missing or unreadable catalog ends the checks. With `mend`, also tidy up an
    interrupted batch and repair the index.
    """
    load_vocabulary(workspace.settings.vocabulary_file)
    unattended_definitions(workspace.settings)
    yield Finding(name="settings", ok=True, detail=f"valid, for the workspace {workspace.home}")
    for name, probe in PROBES.items():
        yield from _run_check(name, partial(probe, workspace.settings))
    yield from _run_check("llm", partial(probe_llm, workspace))
    if not workspace.marker.exists():
        yield Finding(name="catalog", ok=False, detail=str(EmptyWorkspace(workspace)))
        return
    yield from _run_check("disk", partial(_check_disk, workspace))
    try:
        state = LibraryState.committed(workspace)
    except FaultbookError as error:
        yield Finding(name="catalog", ok=False, detail=str(error))
        return
    for name, check in {"catalog": _check_catalog, "sources": _check_sources, "versions": _check_versions}.items():
        yield from _run_check(name, partial(check, workspace, state))
    yield from _run_check("last batch", partial(_check_last_batch, workspace, mend=mend))
    yield from _run_check("index", partial(_check_index, workspace, mend=mend))


def _run_check(name: str, check: Callable[[], str | None]) -> Iterator[Finding]:
    """Call `check` and yield at most one finding under `name`.

    A returned message is a pass, and a raised FaultbookError is a failure. None means that there is nothing to check,
    and yields nothing.
    """
    try:
        if detail := check():
            yield Finding(name=name, ok=True, detail=detail)
    except FaultbookError as error:
        yield Finding(name=name, ok=False, detail=str(error))


def _first_few(files: list[str]) -> str:
    """Return the first three file names in brackets, for a message, or an empty string if there are none."""
    return f" ({', '.join(files[:3])}{', ...' if len(files) > 3 else ''})" if files else ""


def _check_disk(workspace: Workspace) -> str:
    """Return a message with the free space on the workspace's disk. Raise FaultbookError below MIN_FREE_BYTES."""
    if (free := shutil.disk_usage(workspace.home).free) < MIN_FREE_BYTES:
        raise FaultbookError(f"only {free / 1e6:,.0f} MB free. Make room; each commit writes a whole new catalog.")
    return f"{free / 1e9:,.1f} GB free"


def _check_catalog(workspace: Workspace, state: LibraryState) -> str:
    """Return a summary of how many documents answer, have failed, or are out of date."""
    documents, current_recipe = (
        [document for document in state.documents.values() if document.status != "removed"],
        recipe(workspace.settings),
    )
    failed = [document.file for document in documents if document.status in ("failed", "blocked")]
    stale = [
        document.file
        for document in documents
        if document.status == "indexed" and document.sha256 and not document.attempted
        if document.version
        != version_id(document.sha256, PurePosixPath(document.file).suffix, current_recipe, document.rebuilds)
    ]
    remarks = [
        f"{len(state.entries)} of {len(documents)} document(s) answer",
        failed and f"{len(failed)} failed or blocked{_first_few(failed)}, and `faultbook docs` says why",
        stale and f"{len(stale)} made by other code or settings, which the next ingest reads again",
        state.format < FORMAT_VERSION and f"format {state.format}, which the next write raises to {FORMAT_VERSION}",
    ]
    return "; ".join(str(remark) for remark in remarks if remark)


def _check_sources(workspace: Workspace, state: LibraryState) -> str:
    """Return a message with the number of source files found, and the first few problems in finding them.

    Raise FaultbookError if an ingested or watched folder is missing or cannot be listed, or an ingested one is empty.
    """
    scan = snapshot_sources(workspace, state).found
    if scan.unlisted:
        raise FaultbookError(f"{'; '.join(scan.problems)}. Mount it, ingest its new path, or `faultbook remove` it.")
    return "; ".join([f"{len(scan.files)} file(s) in reach", *scan.problems[:3]])


def _check_versions(workspace: Workspace, state: LibraryState) -> str:
    """Return a message that each document's version has its original and Parquet files, or raise FaultbookError."""
    stored = {
        document.file: VersionFiles(workspace, document.version)
        for document in state.documents.values()
        if document.version
    }
    damaged = [
        file
        for file, files in stored.items()
        if not any(files.folder.glob("original.*"))
        or not all(files.has(kind) for kind in PARTS if kind not in LATER_PARTS)
    ]
    if damaged:
        raise FaultbookError(
            f"{len(damaged)} lack stored files{_first_few(damaged)}. `faultbook remove` them, and ingest them by name."
        )
    return "each has all its files"


def _check_last_batch(workspace: Workspace, *, mend: bool) -> str:
    """Return the state of the last batch. One that was cut short is a problem, unless `mend` tidies it up."""
    with workspace.idle() as is_idle:
        if not is_idle or not (workspace.unfinished_mark.exists() or is_behind_ledger(workspace)):
            return "ended" if is_idle else "under way"
    if not mend:
        raise FaultbookError("it was cut short. Ingest again for the rest; `faultbook doctor --mend` only tidies up.")
    with open_writer(workspace) as writer:
        writer.finish(writer.committed, [])
    return "it was cut short, and its runs and leftovers are now cleared"


def _check_index(workspace: Workspace, *, mend: bool) -> str:
    """Return how the index compares with the catalog. A difference is a problem, unless `mend` repairs it."""
    with workspace.writing() if mend else nullcontext(), closing(open_index(workspace)) as index:
        state = LibraryState.committed(workspace)
        drift = find_drift(workspace, index, state.entries)
        if not drift.wrong and not drift.stray:
            return f"{index.name} matches the catalog"
        files = [document.file for document in state.documents.values() if document.version in drift.wrong]
        detail = f"{index.name}: {len(files)} document(s) out of step{_first_few(files)}, {len(drift.stray)} stray version(s)"
        if not mend:
            raise FaultbookError(f"{detail}. Run `faultbook doctor --mend`.")
        mend_drift(workspace, index, drift)
        index.compact()
        remaining = find_drift(workspace, index, state.entries)
        if remaining.wrong or remaining.stray:
            raise FaultbookError(f"{detail}; still out of step")
        return f"{detail}; mended"
