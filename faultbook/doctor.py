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
from rag_assets.ingest.upkeep import find_drift, mend_drift, rebuild_embedded_index
from rag_assets.ingest.writer import open_writer
from rag_assets.pipeline.versioning import recipe, version_id
from rag_assets.recovery import damage, mending
from rag_assets.team.users import users
from rag_assets.workers.run_history import check_history, mend_history
from rag_store.catalog.reader import EmptyWorkspace
from rag_store.errors import Damaged, FaultbookError, IndexUnavailable
from rag_store.files.names import printable
from rag_store.index import Filter, Index, open_index
from rag_store.language.text import counted
from rag_store.language.vocabulary import load_vocabulary
from rag_store.records import Document, Entry, Record
from rag_store.workspace import FORMAT_VERSION, Workspace
from rag_store.workspace.accounts import has_accounts
from rag_store.workspace.versions import VersionFiles

MIN_FREE_BYTES = 500_000_000


class Finding(Record):
    """The result of one of the doctor's checks."""

    name: str
    ok: bool
    detail: str


def examine(workspace: Workspace, *, mend: bool) -> Iterator[Finding]:
    """Yield a finding for the settings, each service in use and each part of the workspace.

    Bad settings raise instead, and damage to a part that the others rest on ends the checks. With `mend`, rebuild what is
    damaged, tidy up an interrupted batch and repair the index.
    """
    load_vocabulary(workspace.settings.vocabulary_file)
    unattended_definitions(workspace.settings)
    yield Finding(name="settings", ok=True, detail=f"valid, for the workspace {workspace.home}")
    for name, probe in PROBES.items():
        yield from _run_check(name, partial(probe, workspace.settings))
    yield from _run_check("llm", partial(probe_llm, workspace))
    if not (workspace.marker.exists() or workspace.catalog.exists()):
        yield Finding(name="catalog", ok=False, detail=str(EmptyWorkspace(workspace)))
        return
    yield from examine_files(workspace, mend=mend)


def examine_files(workspace: Workspace, *, mend: bool) -> Iterator[Finding]:
    """Yield the findings about the workspace's own files and its index."""

    def check_part(name: str) -> list[Finding]:
        return list(_run_check(name, partial(_check_and_mend, workspace, *_PARTS[name], mend=mend)))

    yield from _run_check("disk", partial(_check_disk, workspace))
    for name in ("marker", "ledger", "catalog"):
        yield from (findings := check_part(name))
        if not all(finding.ok for finding in findings):
            return
    yield from _run_check("accounts", partial(_check_accounts, workspace))
    yield from _run_check("sources", partial(_check_sources, workspace))
    for name in ("run history", "evaluations", "versions"):
        yield from check_part(name)
    yield from _run_check("last batch", partial(_check_last_batch, workspace, mend=mend))
    yield from _run_check("index", partial(_check_index, workspace, mend=mend))


def _check_and_mend(
    workspace: Workspace, check: Callable[[Workspace], str | None], repair: Callable[[Workspace], str], *, mend: bool
) -> str:
    """Return the state of one part. If it is damaged, raise that or, with `mend`, repair it and say what that cost."""
    try:
        return check(workspace) or "whole"
    except Damaged as error:
        if not mend:
            raise
        done = repair(workspace)
        check(workspace)
        return f"{error.summary}. Mended: {done}"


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


def _check_catalog(workspace: Workspace) -> str:
    """Return a summary of how many documents answer, have failed, or are out of date."""
    damage.check_catalogs(workspace)
    state = LibraryState.committed(workspace)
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
        != version_id(
            document.sha256, PurePosixPath(document.file).suffix, current_recipe, document.rebuilds, document.twin
        )
    ]
    remarks = [
        f"{len(state.entries)} of {counted(len(documents), 'document')} can answer",
        failed and f"{len(failed)} failed or blocked{_first_few(failed)}, and `faultbook docs` says why",
        stale and f"{len(stale)} made by other code or settings, which the next ingest reads again",
        state.format < FORMAT_VERSION and f"format {state.format}, which the next write raises to {FORMAT_VERSION}",
    ]
    return "; ".join(str(remark) for remark in remarks if remark)


def _check_sources(workspace: Workspace) -> str:
    """Return a message with the number of source files found, and the first few problems in finding them.

    Raise FaultbookError if an ingested or watched folder is missing or cannot be listed, or an ingested one is empty.
    """
    scan = snapshot_sources(workspace, state := LibraryState.committed(workspace)).found
    held = [f"{printable(folder)} holds no file" for folder in state.holding(scan.emptied)]
    if scan.unlisted or held:
        raise FaultbookError(
            f"{'; '.join([*scan.problems, *held])}. Mount it, ingest its new path, or `faultbook remove` it."
        )
    return "; ".join([f"{counted(len(scan.files), 'file')} in reach", *scan.problems[:3]])


def _check_accounts(workspace: Workspace) -> str | None:
    """Return how many accounts there are, with what gets past their walls or is stuck behind them."""
    if not has_accounts(workspace):
        return None
    if workspace.settings.token:
        raise FaultbookError(
            "whoever has the setting token sees every client. Give programs personal tokens, and unset it."
        )
    guessed = [row.file for row in _documents(workspace) if row.client_basis == "guessed" and row.status != "removed"]
    hidden = (
        f"; only a grant of all shows {counted(len(guessed), 'document')} with a guessed client{_first_few(guessed)}"
    )
    return f"{counted(len(users(workspace.home)), 'account')}{hidden if guessed else ''}"


def _documents(workspace: Workspace) -> list[Document]:
    return list(LibraryState.committed(workspace).documents.values())


def _check_history(workspace: Workspace) -> None:
    check_history(workspace, _documents(workspace))


def _mend_history(workspace: Workspace) -> str:
    with workspace.writing():
        return mend_history(workspace, _documents(workspace))


_PARTS: dict[str, tuple[Callable[[Workspace], str | None], Callable[[Workspace], str]]] = {
    "marker": (damage.check_marker, mending.mend_marker),
    "ledger": (damage.check_ledger, mending.mend_ledger),
    "catalog": (_check_catalog, mending.mend_catalogs),
    "run history": (_check_history, _mend_history),
    "evaluations": (damage.check_evaluations, mending.mend_evaluations),
    "versions": (damage.check_versions, mending.mend_versions),
}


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
        try:
            drift = find_drift(workspace, index, state.entries)
            _try_searches(workspace, index, [version for version in state.entries if version not in drift.wrong])
        except IndexUnavailable:
            if not mend or workspace.settings.weaviate_url:
                raise
            rebuild_embedded_index(workspace, list(state.entries))
            return f"{index.name} could not be read. Mended: it is built again from the stored vectors"
        if not drift.wrong and not drift.stray:
            return f"{index.name} matches the catalog"
        files = [document.file for document in state.documents.values() if document.version in drift.wrong]
        detail = f"{index.name}: {counted(len(files), 'document')} out of step{_first_few(files)}, {counted(len(drift.stray), 'stray version')}"
        if not mend:
            raise FaultbookError(f"{detail}. Run `faultbook doctor --mend`.")
        mend_drift(workspace, index, drift)
        index.compact()
        remaining = find_drift(workspace, index, state.entries)
        if remaining.wrong or remaining.stray:
            raise FaultbookError(f"{detail}; still out of step")
        return f"{detail}; mended"


def _try_searches(workspace: Workspace, index: Index, versions: list[str]) -> None:
    """Search the index both ways, since counting its entries does not touch the files that searches read."""
    for entry in VersionFiles(workspace, versions[0]).read(Entry)[:1] if versions else ():
        index.dense(entry.vector, Filter(versions), 1)
        index.keyword(entry.terms.split(), Filter(versions), 1)
