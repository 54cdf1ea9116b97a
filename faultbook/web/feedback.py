"""The routes behind "This is wrong": reporting an answer, and the reviewers' queue of such reports."""

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel, ConfigDict, Field

from faultbook.web.rendering import OpenLibrary, paged, render
from rag_assets.team.feedback import Complaint, flag_answer, judge_feedback
from rag_store.team_records import Feedback

router = APIRouter()


class Judgement(BaseModel):
    """A reviewer's verdict on a report."""

    model_config = ConfigDict(extra="forbid")

    accept: bool
    right_value: str | None = Field(default=None, description="In place of the report's own.")
    author: str | None = None


@router.post("/api/feedback", status_code=201)
def flag(library: OpenLibrary, complaint: Complaint) -> Feedback:
    """Reports an answer as wrong."""
    return flag_answer(library, complaint)


@router.get("/api/feedback")
def reports(library: OpenLibrary) -> list[Feedback]:
    """Lists the reports of wrong answers, oldest first."""
    return library.feedback()


@router.post("/api/feedback/{number}")
def judge(library: OpenLibrary, number: int, judgement: Judgement) -> Feedback:
    """Accepts a report into the workspace's evaluation set, or rejects it."""
    return judge_feedback(library, number, **judgement.model_dump())


@router.get("/cases/feedback", include_in_schema=False)
def queue(request: Request, library: OpenLibrary, page: int = 1) -> Response:
    """Render the open reports, oldest first, and then those that were judged."""
    listed = sorted(library.feedback(), key=lambda report: report.state != "open")
    accepted = sum(report.state == "accepted" for report in listed)
    return render(request, "cases/feedback.html", result=paged(listed, page), accepted=accepted, problem=None)
