"""The routes that make, undo and confirm corrections, which `up` adds to the web page and the API."""

from collections.abc import Callable
from pathlib import Path

from fastapi import APIRouter, HTTPException

from faultbook.web.rendering import OpenLibrary
from rag_assets.corrections import editing
from rag_assets.corrections.drafting import Change
from rag_store.records import Correction
from rag_store.workspace import Workspace

router = APIRouter(prefix="/api/corrections")


def _unless_busy(workspace: Workspace, edit: Callable[[Path], Correction]) -> Correction:
    """Make the edit and return its correction, or refuse with 409 if the workspace is being written to.

    A batch may hold the lock for hours, which a browser would not wait for.
    """
    with workspace.idle() as is_idle:
        if not is_idle:
            raise HTTPException(409, "Reports are being read just now; try again when that has ended.")
    return edit(workspace.home)


@router.post("", status_code=201)
def correct(library: OpenLibrary, change: Change) -> Correction:
    """Puts a document's case, client or date, a fact or a table cell right."""
    return _unless_busy(library.workspace, lambda home: editing.correct(change, home))


@router.delete("/{number}")
def undo(library: OpenLibrary, number: int) -> Correction:
    """Takes a correction back."""
    return _unless_busy(library.workspace, lambda home: editing.undo(number, home))


@router.post("/{number}/confirm")
def confirm(library: OpenLibrary, number: int) -> Correction:
    """Says that a flagged correction holds for the file as it is now."""
    return _unless_busy(library.workspace, lambda home: editing.confirm(number, home))
