"""Running the agents that suit a question's form."""

from rag_query.agents.needle.figure import answer_with_caption
from rag_query.agents.needle.item import answer_with_item
from rag_query.agents.needle.record import answer_from_record
from rag_query.agents.needle.sentences import SentenceSearch
from rag_query.agents.summary.agent import answer_summary
from rag_query.answering.case_questions import answer_comparison, answer_from_correction, answer_timeline
from rag_query.answering.decision import ask_which, case_option, not_found
from rag_query.answering.facts import answer_fact
from rag_query.answering.inquiry import Inquiry
from rag_query.answering.precedent_questions import answer_precedents
from rag_query.answers import Agent, Answer
from rag_query.cases.case import cases_of
from rag_query.citations import CITATION_MARK
from rag_query.llm.figure import read_figure
from rag_query.llm.summary import write_summary

MAX_CASE_OPTIONS = 10


def route_to_cases(inquiry: Inquiry) -> Answer | None:
    """Return an answer from a correction, a comparison, precedents or a timeline, or None if none of them applies.

    Passages would give only a part of such an answer.
    """
    intent, kit, steps, scope = inquiry.intent, inquiry.kit, inquiry.progress.route, inquiry.request.scope
    discussed = cases_of(document for document in kit.catalog.live.values() if document.case in scope) if scope else []
    if answer := answer_from_correction(intent, kit):
        steps.append("cases: a user has corrected this fact")
    elif intent.form == "comparison" and (answer := answer_comparison(intent, discussed, kit)):
        steps.append("cases: a comparison")
    elif intent.form == "precedents" and (answer := answer_precedents(intent, discussed, kit)):
        steps.append("cases: precedents")
    elif intent.form == "timeline":
        steps.append("cases: a timeline")
        answer = answer_timeline(intent, inquiry.retrieved, kit) or not_found("summary")
    return answer


def route(inquiry: Inquiry) -> Answer:
    """Return the answer of the agents that suit the question, or of the one chosen."""
    intent, retrieved, kit = inquiry.intent, inquiry.retrieved, inquiry.kit
    agent, steps = inquiry.request.agent, inquiry.progress.route
    if agent in (None, "needle") and (item := answer_with_item(intent, kit)):
        steps.append("needle: an item of a list is asked for by its number")
        return item
    if agent == "summary" or (agent is None and intent.form in ("summary", "comparison")):
        steps.append("summary: asked for")
        if agent is None and intent.may_want("fact"):
            return _summary_with_a_value(inquiry, None)
        answer = answer_timeline(intent, retrieved, kit) if intent.form == "timeline" else _summarise(inquiry)
        return answer or not_found("summary")
    if agent != "table" and intent.form in ("figure", "table"):
        steps.append(f"needle: a {intent.form} is asked for")
        answer = answer_with_caption(intent, retrieved, kit)
        if answer and inquiry.llm and kit.workspace.settings.llm_images:
            return read_figure(answer, intent, inquiry.llm, kit)
        if answer or intent.form == "figure":  # a number from the text could pass for one read off the chart
            return answer or not_found("needle")
    if agent is None and intent.form == "cause":
        steps.append("summary: a failure's cause is asked for")
        return _answer_cause(inquiry)
    answer = answer_fact(inquiry, agent)
    is_settled = intent.calculates_over_cases or (
        answer.status == "answered" and (answer.agent == "table" or answer.llm)
    )
    if agent != "table" and intent.form in ("case", "client") and not intent.scope.is_named and not is_settled:
        steps.append(f"needle: a {intent.form} is asked for")
        return answer_from_record(SentenceSearch(intent, retrieved, kit)) or not_found("needle", closest=answer.closest)
    if agent is None and answer.status == "not_found" and intent.may_want("summary") and intent.scope.is_firm:
        steps.append("summary: no value was found, and one may be asked for")
        return _summarise(inquiry) or answer
    return answer


def _summarise(inquiry: Inquiry) -> Answer | None:
    """Return a summary in the reports' own sentences or, if an LLM has passed the exam, in its prose."""
    extract, llm = answer_summary(inquiry.intent, inquiry.retrieved, inquiry.kit), inquiry.llm
    if extract and llm and llm.grade.has_passed:
        return write_summary(extract, inquiry.intent, inquiry.retrieved, llm, inquiry.kit)
    return extract


def _answer_cause(inquiry: Inquiry) -> Answer:
    """Return the summary of why a case failed or, if the question fits several cases, ask which."""
    scope = inquiry.intent.scope
    if not scope.is_firm and not scope.is_described:
        cases = cases_of(scope.answering)[:MAX_CASE_OPTIONS]
        return ask_which("summary", "cases", [case_option(case.main) for case in cases])
    return _summary_with_a_value(inquiry, "needle")


def _summary_with_a_value(inquiry: Inquiry, agent: Agent | None) -> Answer:
    """Return a summary, led by a short value if the arbiter is sure of one. `agent` is the only one to ask for it."""
    summary, lead = _summarise(inquiry), answer_fact(inquiry, agent)
    if not summary or lead.status != "answered":
        return summary or lead
    text = CITATION_MARK.sub(lambda mark: f"[{int(mark[1]) + len(lead.citations)}]", summary.answer)
    return summary.model_copy(
        update={
            "value": lead.value,
            "sql": lead.sql,
            "confidence": lead.confidence,
            "answer": text,
            "citations": lead.citations + summary.citations,
        }
    )
