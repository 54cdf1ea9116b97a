"""Making, undoing and confirming corrections. Each commits a catalog, so that the next answer has it."""

from collections.abc import Callable
from pathlib import Path

from rag_assets.commit.corrections.applying import SOURCE_CHANGED
from rag_assets.commit.state import LibraryState, commit
from rag_assets.corrections.drafting import Change, draft_correction
from rag_store.catalog.reader import Catalog, EmptyWorkspace
from rag_store.errors import UsageError
from rag_store.records import Correction
from rag_store.workspace import Workspace


def correct(change: Change, home: str | Path | None = None) -> Correction:
    """Store the change as a correction and return it. It replaces an earlier correction of the same thing."""

    def edit(state: LibraryState, workspace: Workspace, current: list[Correction]) -> Correction:
        documents = [document for document in state.documents.values() if document.status != "removed"]
        new = draft_correction(
            change,
            1 + max((correction.correction for correction in state.corrections), default=0),
            documents,
            workspace,
        )
        replaced = {correction.correction for correction in current if _target(correction) == _target(new)}
        state.corrections = [
            *(correction for correction in state.corrections if correction.correction not in replaced),
            new,
        ]
        return new

    return _edit_and_commit(edit, home)


def undo(number: int, home: str | Path | None = None) -> Correction:
    """Delete the correction with this number and return it."""

    def edit(state: LibraryState, _: Workspace, __: list[Correction]) -> Correction:
        state.corrections.remove(undone := _find_by_number(number, state.corrections))
        return undone

    return _edit_and_commit(edit, home)


def confirm(number: int, home: str | Path | None = None) -> Correction:
    """Record that a correction holds for the file as it is now, which clears its review flag, and return it.

    Raise UsageError if there is no correction with this number, or its document or cell is gone.
    """

    def edit(state: LibraryState, _: Workspace, current: list[Correction]) -> Correction:
        if (review := _find_by_number(number, current).review) not in (None, SOURCE_CHANGED):
            raise UsageError(f"Correction {number} is not in use: {review}. Undo it, or correct the new value.")
        old = _find_by_number(number, state.corrections)
        confirmed = old.model_copy(update={"sha256": old.last_sha256})
        state.corrections[state.corrections.index(old)] = confirmed
        return confirmed

    return _edit_and_commit(edit, home)


def _target(correction: Correction) -> tuple[object, ...]:
    """Return a key that is equal for two corrections of the same thing."""
    return (
        correction.doc_id,
        correction.field,
        correction.table_ordinal,
        correction.row,
        correction.col,
        correction.field == "mode" and correction.value,
    )


def _find_by_number(number: int, corrections: list[Correction]) -> Correction:
    """Return the correction with this number, or raise UsageError."""
    for correction in corrections:
        if correction.correction == number:
            return correction
    raise UsageError(f"There is no correction {number}; see `faultbook correct --list`.")


def _edit_and_commit(
    edit: Callable[[LibraryState, Workspace, list[Correction]], Correction], home: str | Path | None
) -> Correction:
    """Run `edit` on the library's state under the writer's lock, commit it, and return what `edit` returned.

    `edit` changes the state in place. Its third argument is the catalog's corrections, which have `review` set.
    """
    workspace = Workspace.open(home)
    if not workspace.catalog.exists():
        raise EmptyWorkspace(workspace)
    with workspace.writing():
        state = LibraryState.committed(workspace)
        with Catalog(workspace) as catalog:
            correction = edit(state, workspace, catalog.corrections)
        # After a crash between writing corrections.json and the catalog, the mark makes the next batch commit.
        mark = workspace.unfinished_mark
        was_marked = mark.exists()
        mark.touch()
        commit(workspace, state)
        if not was_marked:
            mark.unlink()
    return correction
