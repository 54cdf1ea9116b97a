"""The workspace's own evaluation set: the wrong answers that people reported and a reviewer accepted."""

from rag_query.answers import Answer
from rag_query.evaluation.questions import Question, question_of
from rag_query.filters import Filters, filters_of
from rag_query.library import Library
from rag_store.catalog.reader import EmptyWorkspace
from rag_store.errors import UsageError
from rag_store.team_records import Asking, Feedback


def accepted_feedback(library: Library) -> list[Feedback]:
    """Return the accepted reports. Raise UsageError if there is none."""
    if accepted := [report for report in library.feedback() if report.state == "accepted"]:
        return accepted
    raise UsageError("No report of a wrong answer has been accepted yet, so name a question file.")


def as_question(report: Feedback) -> Question:
    return question_of(f"feedback {report.number}", report.question, report.right_value or "")


def filters_for(asking: Asking) -> Filters:
    return filters_of(asking.doc, asking.case, asking.client, asking.date_from, asking.date_to, asking.section)


def ask_again(report: Feedback, library: Library) -> Answer:
    """Return today's answer to the question, asked with the same filters and behind the same wall."""
    asking = report.asking
    try:
        return library.limited_to(report.grants).ask(
            report.question, filters_for(asking), scope=asking.scope, previous=asking.previous
        )
    except (UsageError, EmptyWorkspace) as error:  # what it was about has left the library
        return Answer(question=report.question, agent="needle", status="not_found", answer=str(error))
