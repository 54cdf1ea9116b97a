"""The routes that save people's work: corrections, reviews and statuses. `up` adds them to the page and the API."""

from fastapi import APIRouter
from pydantic import BaseModel, ConfigDict, Field

from faultbook.web.rendering import OpenLibrary
from rag_assets.corrections import editing, reviewing
from rag_assets.corrections.drafting import Change
from rag_query.cases.record import CaseRecord
from rag_store.case_records import Progress, Tracking
from rag_store.records import Correction

router = APIRouter(prefix="/api")


class Verdict(BaseModel):
    """A reviewer's acceptance of a record, or of some of its fields."""

    model_config = ConfigDict(extra="forbid")

    case: str
    fields: list[str] = Field(default=[], description="All of them if left out.")
    seen: list[str] | None = Field(
        default=None, description="The record's fingerprints; a field that differs is refused."
    )
    reopen: bool = Field(default=False, description="Withdraw every acceptance instead.")
    author: str | None = None


class Target(BaseModel):
    """The document that a correction is to belong to."""

    model_config = ConfigDict(extra="forbid")

    doc: str


class Update(BaseModel):
    """What to set of a recommendation. What is left out stays."""

    model_config = ConfigDict(extra="forbid")

    status: Progress | None = None
    owner: str | None = None
    note: str | None = None
    author: str | None = None


@router.post("/corrections", status_code=201)
def correct(library: OpenLibrary, change: Change) -> Correction:
    """Puts a document's case, client or date, a fact or a table cell right."""
    return editing.correct(change, library.workspace.home, by=library.person)


@router.delete("/corrections/{number}")
def undo(library: OpenLibrary, number: int) -> Correction:
    """Takes a correction back."""
    return editing.undo(number, library.workspace.home, by=library.person)


@router.post("/corrections/{number}/confirm")
def confirm(library: OpenLibrary, number: int) -> Correction:
    """Says that a flagged correction holds for the file as it is now."""
    return editing.confirm(number, library.workspace.home, by=library.person)


@router.post("/corrections/{number}/attach")
def attach(library: OpenLibrary, number: int, target: Target) -> Correction:
    """Gives a correction whose document is gone to another document."""
    return editing.attach(number, target.doc, library.workspace.home, by=library.person)


@router.post("/reviews")
def review(library: OpenLibrary, verdict: Verdict) -> CaseRecord:
    """Accepts fields of a case's record, which is approved once all are accepted."""
    home = library.workspace.home
    if verdict.reopen:
        return reviewing.reopen(verdict.case, home, author=verdict.author, by=library.person)
    return reviewing.approve(
        verdict.case, home, fields=verdict.fields, seen=verdict.seen, author=verdict.author, by=library.person
    )


@router.post("/recommendations/{recommendation_id}")
def track(library: OpenLibrary, recommendation_id: str, update: Update) -> Tracking:
    """Sets a recommendation's status, owner or note."""
    return reviewing.track(recommendation_id, library.workspace.home, **update.model_dump(), by=library.person)
