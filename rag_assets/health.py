"""What `faultbook doctor` looks at."""

from collections.abc import Iterator
from contextlib import closing, nullcontext

from rag_assets.ingest.state import LibraryState
from rag_assets.ingest.upkeep import find_drift, mend_drift
from rag_store.catalog.reader import EmptyWorkspace
from rag_store.errors import FaultbookError
from rag_store.index import open_index
from rag_store.records import Record
from rag_store.vocabulary import load_vocabulary
from rag_store.workspace import Workspace


class Finding(Record):
    name: str
    ok: bool
    detail: str


def examine(workspace: Workspace, *, mend: bool) -> Iterator[Finding]:
    load_vocabulary(workspace.settings.vocabulary_file)
    yield Finding(name="settings", ok=True, detail=f"valid, for the workspace {workspace.home}")
    if not workspace.marker.exists():
        yield Finding(name="catalog", ok=False, detail=str(EmptyWorkspace(workspace)))
        return
    with workspace.writing() if mend else nullcontext():
        part = "catalog"
        try:
            state = LibraryState.committed(workspace)
            yield Finding(
                name=part, ok=True, detail=f"{len(state.entries)} of {len(state.documents)} document(s) answer"
            )
            part = "index"
            yield _index(workspace, state, mend=mend)
        except FaultbookError as error:
            yield Finding(name=part, ok=False, detail=str(error))


def _index(workspace: Workspace, state: LibraryState, *, mend: bool) -> Finding:
    with closing(open_index(workspace)) as index:
        drift = find_drift(workspace, index, state.entries)
        if not drift.wrong and not drift.stray:
            return Finding(name="index", ok=True, detail=f"{index.name} matches the catalog")
        files = [document.file for document in state.documents.values() if document.version in drift.wrong]
        named = f" ({', '.join(files[:3])}{', ...' if len(files) > 3 else ''})" if files else ""
        detail = f"{index.name}: {len(files)} document(s) out of step{named}, {len(drift.stray)} stray version(s)"
        if not mend:
            return Finding(name="index", ok=False, detail=f"{detail}. Run `faultbook doctor --mend`.")
        mend_drift(workspace, index, drift)
        index.compact()
        left = find_drift(workspace, index, state.entries)
        mended = not left.wrong and not left.stray
        return Finding(name="index", ok=mended, detail=f"{detail}; {'mended' if mended else 'still out of step'}")
