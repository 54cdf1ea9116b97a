"""Approving a case's record, and setting a recommendation's status and owner."""

from collections.abc import Sequence
from pathlib import Path
from typing import get_args

from rag_assets.commit.state import amend
from rag_assets.corrections.signing import author_of, clean_text, signed
from rag_query.cases.case import case_named
from rag_query.cases.record import FIELD_NAMES, CaseRecord, records_of
from rag_query.cases.register import all_recommendations, tracked_text
from rag_query.walls import open_catalog
from rag_store.case_records import Progress, Review, Tracking
from rag_store.catalog.reader import Catalog
from rag_store.errors import UsageError
from rag_store.team_records import Person, grants_of
from rag_store.workspace import Workspace
from rag_store.workspace.audit import audit, name_of
from rag_store.workspace.ledger import Ledger


def approve(
    case: str,
    home: str | Path | None = None,
    *,
    fields: Sequence[str] = (),
    seen: Sequence[str] | None = None,
    author: str | None = None,
    by: Person | None = None,
) -> CaseRecord:
    """Accept some fields of a case's record, or all, and return the record. It is approved once all are accepted.

    `seen` are the record's `fingerprints` as the reviewer saw them. Raise UsageError if a field has changed since.
    """
    if unknown := [field for field in fields if field not in FIELD_NAMES]:
        raise UsageError(f"A record has no field {unknown[0]!r}; choose from {', '.join(FIELD_NAMES)}.")

    def edit(ledger: Ledger, catalog: Catalog) -> None:
        named = case_named(case, catalog)
        [record] = records_of([named], catalog)
        accepted = {field: record.fingerprints[field] for field in fields or FIELD_NAMES}
        if changed := [field for field, mark in accepted.items() if seen is not None and mark not in seen]:
            raise UsageError(f"{FIELD_NAMES[changed[0]]} has changed since you opened the record. Look at it again.")
        ledger.add(Review(review=0, fingerprints=list(accepted.values()), **signed(named.main, author_of(by, author))))
        audit(ledger, name_of(by), "approved", f"{named.name}: {', '.join(fields) or 'the record'}", named.doc_ids)

    amend(Workspace.open(home), edit, by)
    return _record(case, home, by)


def reopen(
    case: str, home: str | Path | None = None, *, author: str | None = None, by: Person | None = None
) -> CaseRecord:
    """Withdraw every acceptance of a case's record, and return the record."""

    def edit(ledger: Ledger, catalog: Catalog) -> None:
        named = case_named(case, catalog)
        ledger.add(Review(review=0, reopens=True, **signed(named.main, author_of(by, author))))
        audit(ledger, name_of(by), "reopened", named.name, named.doc_ids)

    amend(Workspace.open(home), edit, by)
    return _record(case, home, by)


def _record(case: str, home: str | Path | None, by: Person | None) -> CaseRecord:
    with open_catalog(Workspace.open(home), grants_of(by)) as catalog:
        return records_of([case_named(case, catalog)], catalog)[0]


def track(
    recommendation_id: str,
    home: str | Path | None = None,
    *,
    status: Progress | None = None,
    owner: str | None = None,
    note: str | None = None,
    author: str | None = None,
    by: Person | None = None,
) -> Tracking:
    """Set a recommendation's status, owner or note, and return all three. What is not given stays; "" clears it."""
    if status not in (None, *get_args(Progress)):
        raise UsageError(f"The status is one of {', '.join(get_args(Progress))}.")

    def edit(ledger: Ledger, catalog: Catalog) -> Tracking:
        rows = {row.recommendation_id: (row, fact) for row, fact in all_recommendations(catalog)}
        if recommendation_id not in rows:
            raise UsageError(f"There is no recommendation {recommendation_id!r}.")
        row, fact = rows[recommendation_id]
        tracking = Tracking(
            tracking=0,
            text=tracked_text(fact),
            status=status or row.status,
            owner=row.owner if owner is None else clean_text(owner) or None,
            note=row.note if note is None else clean_text(note) or None,
            **signed(catalog.live[fact.version], author_of(by, author)),
        )
        subject = f"{row.name}: “{row.text}” is {tracking.status}, and {tracking.owner or 'nobody'} owns it"
        audit(ledger, name_of(by), "tracked", subject, [row.doc_id])
        return ledger.add(tracking)

    return amend(Workspace.open(home), edit, by)
