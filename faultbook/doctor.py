"""What `faultbook doctor` looks at."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import closing, nullcontext
from functools import partial
from pathlib import PurePosixPath

from faultbook.probes import PROBES
from rag_assets.automation import unattended_definitions
from rag_assets.commit.state import LibraryState
from rag_assets.ingest.unattended import look_at_sources
from rag_assets.ingest.upkeep import find_drift, mend_drift
from rag_assets.ingest.writer import writer_of
from rag_assets.pipeline.versioning import recipe, version_id
from rag_store.catalog.reader import EmptyWorkspace
from rag_store.errors import FaultbookError
from rag_store.index import open_index
from rag_store.language.vocabulary import load_vocabulary
from rag_store.records import Record
from rag_store.workspace import FORMAT_VERSION, Workspace
from rag_store.workspace.versions import LATER_PARTS, PARTS, VersionFiles

LITTLE_ROOM_BYTES = 500_000_000


class Finding(Record):
    name: str
    ok: bool
    detail: str


def examine(workspace: Workspace, *, mend: bool) -> Iterator[Finding]:
    load_vocabulary(workspace.settings.vocabulary_file)
    unattended_definitions(workspace.settings)
    yield Finding(name="settings", ok=True, detail=f"valid, for the workspace {workspace.home}")
    for name, probe in PROBES.items():
        yield from _tried(name, partial(probe, workspace.settings))
    if not workspace.marker.exists():
        yield Finding(name="catalog", ok=False, detail=str(EmptyWorkspace(workspace)))
        return
    yield from _tried("disk", partial(_disk, workspace))
    try:
        state = LibraryState.committed(workspace)
    except FaultbookError as error:
        yield Finding(name="catalog", ok=False, detail=str(error))
        return
    for name, look in {"catalog": _catalog, "sources": _sources, "versions": _versions}.items():
        yield from _tried(name, partial(look, workspace, state))
    yield from _tried("last batch", partial(_last_batch, workspace, mend=mend))
    yield from _tried("index", partial(_index, workspace, mend=mend))


def _tried(name: str, look: Callable[[], str | None]) -> Iterator[Finding]:
    """A look raises its problem, and gives None where there is nothing to look at."""
    try:
        if detail := look():
            yield Finding(name=name, ok=True, detail=detail)
    except FaultbookError as error:
        yield Finding(name=name, ok=False, detail=str(error))


def _some(files: list[str]) -> str:
    return f" ({', '.join(files[:3])}{', ...' if len(files) > 3 else ''})" if files else ""


def _disk(workspace: Workspace) -> str:
    if (free := shutil.disk_usage(workspace.home).free) < LITTLE_ROOM_BYTES:
        raise FaultbookError(f"only {free / 1e6:,.0f} MB free. Make room; each commit writes a whole new catalog.")
    return f"{free / 1e9:,.1f} GB free"


def _catalog(workspace: Workspace, state: LibraryState) -> str:
    documents, current = (
        [one for one in state.documents.values() if one.status != "removed"],
        recipe(workspace.settings),
    )
    failed = [one.file for one in documents if one.status in ("failed", "blocked")]
    stale = [
        one.file
        for one in documents
        if one.status == "indexed" and one.sha256 and not one.attempted
        if one.version != version_id(one.sha256, PurePosixPath(one.file).suffix, current, one.rebuilds)
    ]
    remarks = [
        f"{len(state.entries)} of {len(documents)} document(s) answer",
        failed and f"{len(failed)} failed or blocked{_some(failed)}, and `faultbook docs` says why",
        stale and f"{len(stale)} made by other code or settings, which the next ingest reads again",
        state.format < FORMAT_VERSION and f"format {state.format}, which the next write raises to {FORMAT_VERSION}",
    ]
    return "; ".join(str(remark) for remark in remarks if remark)


def _sources(workspace: Workspace, state: LibraryState) -> str:
    found = look_at_sources(workspace, state).found
    if found.unlisted:
        raise FaultbookError(f"{'; '.join(found.problems)}. Mount it, ingest its new path, or `faultbook remove` it.")
    return "; ".join([f"{len(found.files)} file(s) in reach", *found.problems[:3]])


def _versions(workspace: Workspace, state: LibraryState) -> str:
    stored = {one.file: VersionFiles(workspace, one.version) for one in state.documents.values() if one.version}
    damaged = [
        file
        for file, files in stored.items()
        if not any(files.folder.glob("original.*"))
        or not all(files.has(kind) for kind in PARTS if kind not in LATER_PARTS)
    ]
    if damaged:
        raise FaultbookError(
            f"{len(damaged)} lack stored files{_some(damaged)}. `faultbook remove` them, and ingest them by name."
        )
    return "each has all its files"


def _last_batch(workspace: Workspace, *, mend: bool) -> str:
    with workspace.idle() as is_idle:
        if not is_idle or not workspace.unfinished_mark.exists():
            return "ended" if is_idle else "under way"
    if not mend:
        raise FaultbookError("it was cut short. Ingest again for the rest; `faultbook doctor --mend` only tidies up.")
    with writer_of(workspace) as writer:
        writer.finish(writer.committed, [])
    return "it was cut short, and its runs and leftovers are now cleared"


def _index(workspace: Workspace, *, mend: bool) -> str:
    with workspace.writing() if mend else nullcontext(), closing(open_index(workspace)) as index:
        state = LibraryState.committed(workspace)
        drift = find_drift(workspace, index, state.entries)
        if not drift.wrong and not drift.stray:
            return f"{index.name} matches the catalog"
        files = [document.file for document in state.documents.values() if document.version in drift.wrong]
        detail = (
            f"{index.name}: {len(files)} document(s) out of step{_some(files)}, {len(drift.stray)} stray version(s)"
        )
        if not mend:
            raise FaultbookError(f"{detail}. Run `faultbook doctor --mend`.")
        mend_drift(workspace, index, drift)
        index.compact()
        left = find_drift(workspace, index, state.entries)
        if left.wrong or left.stray:
            raise FaultbookError(f"{detail}; still out of step")
        return f"{detail}; mended"
