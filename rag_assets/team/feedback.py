"""Reporting a wrong answer, and a reviewer's verdict on the report."""

from datetime import UTC, datetime

from pydantic import BaseModel, ConfigDict, Field

from rag_assets.corrections.signing import MAX_CHARACTERS, author_of, clean_text
from rag_query.evaluation.reported import filters_for
from rag_query.filters import filter_documents
from rag_query.library import Library
from rag_store.errors import UsageError
from rag_store.team_records import Asking, Feedback, require_role
from rag_store.workspace.audit import audit, name_of
from rag_store.workspace.feedback import save_feedback
from rag_store.workspace.ledger import open_ledger


class Complaint(BaseModel):
    """A user's word that an answer is wrong."""

    model_config = ConfigDict(extra="forbid")

    question: str
    given: str = Field(description="The answer that was given.")
    right_value: str | None = Field(default=None, description="What is right, if known; `not found` if nothing is.")
    note: str | None = None
    asking: Asking = Field(default=Asking(), description="The filters, scope and previous that it was asked with.")
    doc_ids: list[str] = Field(default=[], description="The documents that the answer cited.")
    author: str | None = None


def flag_answer(library: Library, complaint: Complaint) -> Feedback:
    """Put a wrong answer into the reviewers' queue, in the name of the library's person, and return the report."""
    if not (question := clean_text(complaint.question)):
        raise UsageError("Give the question that was answered wrongly.")
    catalog = library.snapshot()
    filter_documents(filters_for(complaint.asking), catalog)  # a filter that cannot be asked again is refused now
    report = Feedback(
        number=0,
        question=question,
        asking=complaint.asking,
        given=clean_text(complaint.given[:MAX_CHARACTERS]),
        right_value=clean_text(complaint.right_value or "") or None,
        note=clean_text(complaint.note or "") or None,
        doc_ids=[document.doc_id for document in catalog.documents if document.doc_id in complaint.doc_ids],
        author=author_of(library.person, complaint.author),
        made=datetime.now(UTC),
        grants=library.grants,
    )
    with open_ledger(library.workspace) as ledger:
        audit(ledger, name_of(library.person), "flagged", question, report.doc_ids)
        return save_feedback(ledger, report)


def judge_feedback(
    library: Library, number: int, *, accept: bool, right_value: str | None = None, author: str | None = None
) -> Feedback:
    """Accept or reject a report, and return it. An accepted one is in the workspace's evaluation set until rejected.

    `right_value` takes the place of the report's own. Raise UsageError if an accepted report would have none.
    """
    require_role(library.person, "reviewer")
    report = next((report for report in library.feedback() if report.number == number), None)
    if report is None:
        raise UsageError(f"There is no report {number} of a wrong answer.")
    right_value = clean_text(right_value or "") or report.right_value
    if accept and not right_value:
        raise UsageError("Give the right value, or `not found` if the reports do not answer the question.")
    verdict = {
        "state": "accepted" if accept else "rejected",
        "right_value": right_value,
        "judged_by": author_of(library.person, author),
        "judged": datetime.now(UTC),
    }
    with open_ledger(library.workspace) as ledger:
        audit(ledger, name_of(library.person), "judged", f"{verdict['state']}: {report.question}", report.doc_ids)
        return save_feedback(ledger, report.model_copy(update=verdict))
