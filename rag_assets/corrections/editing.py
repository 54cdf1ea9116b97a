"""Making, undoing, confirming and moving corrections. Each commits a catalog, so that the next answer has it."""

from datetime import UTC, datetime
from pathlib import Path

from rag_assets.commit.corrections.anchoring import attached_to
from rag_assets.commit.corrections.applying import SOURCE_CHANGED
from rag_assets.commit.state import amend
from rag_assets.corrections.drafting import Change, answering_document, draft_correction
from rag_assets.corrections.signing import author_of
from rag_query.correction_notes import describe_correction
from rag_store.catalog.reader import Catalog
from rag_store.errors import UsageError
from rag_store.records import Correction
from rag_store.team_records import Action, Person
from rag_store.workspace import Workspace
from rag_store.workspace.audit import audit, name_of
from rag_store.workspace.ledger import Ledger


def correct(change: Change, home: str | Path | None = None, *, by: Person | None = None) -> Correction:
    """Store the change as a correction and return it. It replaces an earlier correction of the same thing.

    Here and below, `by` is the account that does it. Its role and grants apply, and its name is the author.
    """
    change = change.model_copy(update={"author": author_of(by, change.author)})

    def edit(ledger: Ledger, catalog: Catalog) -> Correction:
        return _audited(ledger, by, "corrected", ledger.add(draft_correction(change, catalog)))

    return amend(Workspace.open(home), edit, by)


def undo(number: int, home: str | Path | None = None, *, by: Person | None = None) -> Correction:
    """Take back the correction with this number, and return it. One that it replaced applies again."""

    def edit(ledger: Ledger, catalog: Catalog) -> Correction:
        update = {"undone": datetime.now(UTC), "undone_by": name_of(by)}
        return _audited(ledger, by, "undid", ledger.update(_find(number, ledger, catalog).model_copy(update=update)))

    return amend(Workspace.open(home), edit, by)


def confirm(number: int, home: str | Path | None = None, *, by: Person | None = None) -> Correction:
    """Record that a correction holds for the file as it is now, which clears its review flag, and return it.

    Raise UsageError if there is no correction with this number, or its document or cell is gone.
    """

    def edit(ledger: Ledger, catalog: Catalog) -> Correction:
        stored = _find(number, ledger, catalog)
        reviews = {correction.correction: correction.review for correction in catalog.corrections}
        if (review := reviews.get(number, "a later one has replaced it")) not in (None, SOURCE_CHANGED):
            raise UsageError(f"Correction {number} is not in use: {review}. Undo it, or correct the new value.")
        return _audited(
            ledger, by, "confirmed", ledger.update(stored.model_copy(update={"sha256": stored.last_sha256}))
        )

    return amend(Workspace.open(home), edit, by)


def attach(number: int, doc: str, home: str | Path | None = None, *, by: Person | None = None) -> Correction:
    """Give a correction whose document has left the library to the named document, and return it."""

    def edit(ledger: Ledger, catalog: Catalog) -> Correction:
        orphan = _find(number, ledger, catalog)
        if any(document.doc_id == orphan.doc_id for document in catalog.live.values()):
            raise UsageError(f"Correction {number} still has its document, {orphan.file}.")
        document = answering_document(doc, catalog)
        moved = attached_to(orphan, document)
        return _audited(ledger, by, "corrected", ledger.update(moved.model_copy(update={"sha256": moved.last_sha256})))

    return amend(Workspace.open(home), edit, by)


def _find(number: int, ledger: Ledger, catalog: Catalog) -> Correction:
    """Return the ledger's correction with this number. Raise UsageError if the catalog shows none, or it was undone."""
    if number not in (correction.correction for correction in (*catalog.corrections, *catalog.past_corrections)):
        raise UsageError(f"There is no correction {number}.")
    correction = next(correction for correction in ledger.all(Correction) if correction.correction == number)
    if correction.undone:
        raise UsageError(f"Correction {number} is already undone.")
    return correction


def _audited(ledger: Ledger, by: Person | None, action: Action, correction: Correction) -> Correction:
    audit(ledger, name_of(by), action, describe_correction(correction), [correction.doc_id])
    return correction
