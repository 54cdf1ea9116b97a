"""The stored records of whole cases: what reviewers did, and the catalog's rows for cases and recommendations."""

from datetime import date, datetime
from typing import Literal

from rag_store.records import FAILURE_KINDS, Anchored, DocumentKind, Record

ReviewState = Literal["unreviewed", "approved"]
Progress = Literal["open", "in_progress", "done", "rejected"]


class Review(Anchored):
    """A reviewer's acceptance of some fields of a case's record. One that `reopens` withdraws all earlier ones.

    Each fingerprint stands for one field with its values and quotes, so it lapses when any of them changes.
    """

    review: int
    fingerprints: list[str] = []
    reopens: bool = False


class Tracking(Anchored):
    """The status and owner that a user gave to the recommendation with this text."""

    tracking: int
    text: str
    status: Progress
    owner: str | None = None
    note: str | None = None


class CaseSummary(Record):
    """A case's record without its quotes, and with all corrections applied. A field without support is empty."""

    case_key: str
    name: str
    doc_id: str
    file: str
    kind: DocumentKind | None  # unknown for a document that has not been read since records got a kind
    review: ReviewState
    reviewed_by: str | None
    reviewed: datetime | None
    open_fields: list[str]  # those that nobody has accepted as they now stand
    confidence: float  # that of the least sure open field
    title: str | None
    case_id: str | None
    client_id: str | None
    incident_date: date | None
    asset: str | None
    model: str | None
    operator: str | None
    material: str | None
    component: str | None
    modes: list[str]  # confirmed or likely, the main one first
    cause: str | None
    contributing_causes: list[str]
    service_life: str | None
    recommendations: list[str]

    @property
    def is_failure(self) -> bool:
        """Whether it tells of a failure, and so counts as a case."""
        return self.kind in (*FAILURE_KINDS, None)


class Recommendation(Record):
    """A row of the register of recommendations. `recommendation_id` is what a user names it by."""

    recommendation_id: str
    case_key: str
    name: str
    review: ReviewState
    client_id: str | None
    incident_date: date | None
    doc_id: str
    file: str
    ordinal: int  # that of its fact
    label: str | None
    addressee: str | None
    text: str
    page: int | None
    status: Progress = "open"
    owner: str | None = None
    note: str | None = None
    updated_by: str | None = None
    updated: datetime | None = None
