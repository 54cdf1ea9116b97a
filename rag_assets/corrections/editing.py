"""Making, undoing and confirming corrections. Each commits a catalog, so that the next answer has it."""

from collections.abc import Callable
from pathlib import Path

from rag_assets.commit.corrections.applying import SOURCE_CHANGED
from rag_assets.commit.state import LibraryState, commit
from rag_assets.corrections.drafting import Change, drafted
from rag_store.catalog.reader import Catalog, EmptyWorkspace
from rag_store.errors import UsageError
from rag_store.records import Correction
from rag_store.workspace import Workspace


def correct(change: Change, home: str | Path | None = None) -> Correction:
    """It takes the place of an earlier correction of the same thing."""

    def edit(state: LibraryState, workspace: Workspace, current: list[Correction]) -> Correction:
        documents = [document for document in state.documents.values() if document.status != "removed"]
        new = drafted(change, 1 + max((one.correction for one in state.corrections), default=0), documents, workspace)
        replaced = {one.correction for one in current if _target(one) == _target(new)}
        state.corrections = [*(one for one in state.corrections if one.correction not in replaced), new]
        return new

    return _committed(edit, home)


def undo(number: int, home: str | Path | None = None) -> Correction:
    def edit(state: LibraryState, _: Workspace, __: list[Correction]) -> Correction:
        state.corrections.remove(undone := _numbered(number, state.corrections))
        return undone

    return _committed(edit, home)


def confirm(number: int, home: str | Path | None = None) -> Correction:
    """Says that it holds for the file as it is now, which takes its flag away."""

    def edit(state: LibraryState, _: Workspace, current: list[Correction]) -> Correction:
        if (review := _numbered(number, current).review) not in (None, SOURCE_CHANGED):
            raise UsageError(f"Correction {number} is not in use: {review}. Undo it, or correct the new value.")
        old = _numbered(number, state.corrections)
        confirmed = old.model_copy(update={"sha256": old.last_sha256})
        state.corrections[state.corrections.index(old)] = confirmed
        return confirmed

    return _committed(edit, home)


def _target(one: Correction) -> tuple[object, ...]:
    return one.doc_id, one.field, one.table_ordinal, one.row, one.col, one.field == "mode" and one.value


def _numbered(number: int, corrections: list[Correction]) -> Correction:
    for correction in corrections:
        if correction.correction == number:
            return correction
    raise UsageError(f"There is no correction {number}; see `faultbook correct --list`.")


def _committed(
    edit: Callable[[LibraryState, Workspace, list[Correction]], Correction], home: str | Path | None
) -> Correction:
    workspace = Workspace.open(home)
    if not workspace.catalog.exists():
        raise EmptyWorkspace(workspace)
    with workspace.writing():
        state = LibraryState.committed(workspace)
        with Catalog(workspace) as catalog:
            correction = edit(state, workspace, catalog.corrections)
        # With the mark there, a crash between the two files is made good by the next batch.
        mark = workspace.unfinished_mark
        was_marked = mark.exists()
        mark.touch()
        commit(workspace, state)
        if not was_marked:
            mark.unlink()
    return correction
