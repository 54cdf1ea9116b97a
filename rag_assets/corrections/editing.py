"""Making, undoing and confirming corrections. Each commits a catalog, so that the next answer has it."""

from datetime import UTC, datetime
from pathlib import Path

from rag_assets.commit.corrections.applying import SOURCE_CHANGED
from rag_assets.commit.state import amend
from rag_assets.corrections.drafting import Change, draft_correction
from rag_store.catalog.reader import Catalog
from rag_store.errors import UsageError
from rag_store.records import Correction
from rag_store.workspace import Workspace
from rag_store.workspace.ledger import Ledger


def correct(change: Change, home: str | Path | None = None) -> Correction:
    """Store the change as a correction and return it. It replaces an earlier correction of the same thing."""
    return amend(Workspace.open(home), lambda ledger, catalog: ledger.add(draft_correction(change, catalog)))


def undo(number: int, home: str | Path | None = None) -> Correction:
    """Take back the correction with this number, and return it. One that it replaced applies again."""

    def edit(ledger: Ledger, _: Catalog) -> Correction:
        return ledger.update(_find_by_number(number, ledger).model_copy(update={"undone": datetime.now(UTC)}))

    return amend(Workspace.open(home), edit)


def confirm(number: int, home: str | Path | None = None) -> Correction:
    """Record that a correction holds for the file as it is now, which clears its review flag, and return it.

    Raise UsageError if there is no correction with this number, or its document or cell is gone.
    """

    def edit(ledger: Ledger, catalog: Catalog) -> Correction:
        stored = _find_by_number(number, ledger)
        reviews = {correction.correction: correction.review for correction in catalog.corrections}
        if (review := reviews.get(number, "a later one has replaced it")) not in (None, SOURCE_CHANGED):
            raise UsageError(f"Correction {number} is not in use: {review}. Undo it, or correct the new value.")
        return ledger.update(stored.model_copy(update={"sha256": stored.last_sha256}))

    return amend(Workspace.open(home), edit)


def _find_by_number(number: int, ledger: Ledger) -> Correction:
    """Return the correction with this number. Raise UsageError if there is none, or it was undone."""
    correction = next((correction for correction in ledger.all(Correction) if correction.correction == number), None)
    if correction is None:
        raise UsageError(f"There is no correction {number}; see `faultbook correct --list`.")
    if correction.undone:
        raise UsageError(f"Correction {number} is already undone.")
    return correction
