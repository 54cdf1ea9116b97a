"""Running the agents that suit a question's form, and having the arbiter choose among their candidates."""

import re

from rag_query.agents.candidate import Candidate
from rag_query.agents.needle.agent import needle_candidates
from rag_query.agents.needle.figure import answer_with_caption
from rag_query.agents.needle.record import answer_from_record
from rag_query.agents.needle.sentences import SentenceSearch
from rag_query.agents.needle.yes_no import yes_no_candidates
from rag_query.agents.summary.agent import answer_summary
from rag_query.agents.table import table_candidates
from rag_query.analysis import Intent
from rag_query.answering.arbiter import judge
from rag_query.answering.case_questions import answer_comparison, answer_from_correction, answer_timeline
from rag_query.answering.decision import ask_which, case_option, decide, not_found
from rag_query.answering.precedent_questions import answer_precedents
from rag_query.answers import Agent, Answer
from rag_query.cases.case import Case, cases_of
from rag_query.linear import load_weights
from rag_query.retrieval.ranking import Scored
from rag_query.toolkit import Toolkit

MAX_CASE_OPTIONS = 10
_CITATION_MARK = re.compile(r"(?<=\S)\[(\d+)\]")


def route_to_cases(
    intent: Intent, retrieved: list[Scored], discussed: list[Case], kit: Toolkit, steps: list[str]
) -> Answer | None:
    """Return an answer from a correction, a comparison, precedents or a timeline, or None if none of them applies.

    Passages would give only a part of such an answer. The route taken is appended to `steps`.
    """
    if answer := answer_from_correction(intent, kit):
        steps.append("cases: a user has corrected this fact")
    elif intent.form == "comparison" and (answer := answer_comparison(intent, discussed, kit)):
        steps.append("cases: a comparison")
    elif intent.form == "precedents" and (answer := answer_precedents(intent, discussed, kit)):
        steps.append("cases: precedents")
    elif intent.form == "timeline":
        steps.append("cases: a timeline")
        answer = answer_timeline(intent, retrieved, kit) or not_found("summary")
    return answer


def route(
    intent: Intent, retrieved: list[Scored], kit: Toolkit, agent: Agent | None, min_confidence: float, steps: list[str]
) -> Answer:
    """Return the answer of the agents that suit the question, or of the one chosen. Append what was tried to `steps`."""
    if agent == "summary" or (agent is None and intent.form in ("summary", "comparison")):
        steps.append("summary: asked for")
        summarise = answer_timeline if intent.form == "timeline" else answer_summary
        return summarise(intent, retrieved, kit) or not_found("summary")
    if agent != "table" and intent.form in ("figure", "table"):
        steps.append(f"needle: a {intent.form} is asked for")
        answer = answer_with_caption(intent, retrieved, kit)
        if answer or intent.form == "figure":  # a number from the text could pass for one read off the chart
            return answer or not_found("needle")
    if agent is None and intent.form == "cause":
        steps.append("summary: a failure's cause is asked for")
        return _answer_cause(intent, retrieved, kit, min_confidence, steps)
    answer = _answer_fact(intent, retrieved, kit, agent, min_confidence, steps)
    is_from_table = answer.status == "answered" and answer.agent == "table"
    if agent != "table" and intent.form in ("case", "client") and not intent.scope.is_named and not is_from_table:
        steps.append(f"needle: a {intent.form} is asked for")
        return answer_from_record(SentenceSearch(intent, retrieved, kit)) or not_found("needle", closest=answer.closest)
    return answer


def gather_candidates(
    intent: Intent, retrieved: list[Scored], kit: Toolkit, agent: Agent | None = None
) -> list[Candidate]:
    """Return the candidates of the Needle and Table agents, or of the one chosen."""
    candidates = []
    if agent != "table" and not intent.scope.table_ids:
        search = SentenceSearch(intent, retrieved, kit)
        candidates += yes_no_candidates(search) if intent.form == "yes_no" else needle_candidates(search)
    if agent == "table" or (agent is None and intent.form != "yes_no"):
        candidates += table_candidates(intent, retrieved, kit)
    return candidates


def _answer_fact(
    intent: Intent, retrieved: list[Scored], kit: Toolkit, agent: Agent | None, min_confidence: float, steps: list[str]
) -> Answer:
    judged = judge(gather_candidates(intent, retrieved, kit, agent), intent, kit.catalog, load_weights("arbiter"))
    steps += [
        f"{entry.candidate.answer.agent}: {entry.candidate.answer.value}, confidence {entry.confidence:.2f}"
        for entry in judged[:4]
    ]
    return decide(judged, min_confidence, agent or "needle")


def _answer_cause(
    intent: Intent, retrieved: list[Scored], kit: Toolkit, min_confidence: float, steps: list[str]
) -> Answer:
    """Return the summary of why a case failed, led by a short value if the arbiter is sure of one.

    If the question fits several cases, ask which.
    """
    scope = intent.scope
    if not scope.is_firm and not scope.is_described:
        cases = cases_of(scope.answering)[:MAX_CASE_OPTIONS]
        return ask_which("summary", "cases", [case_option(case.main) for case in cases])
    summary, lead = (
        answer_summary(intent, retrieved, kit),
        _answer_fact(intent, retrieved, kit, "needle", min_confidence, steps),
    )
    if not summary or lead.status != "answered":
        return summary or lead
    text = _CITATION_MARK.sub(lambda mark: f"[{int(mark[1]) + len(lead.citations)}]", summary.answer)
    return summary.model_copy(
        update={
            "value": lead.value,
            "confidence": lead.confidence,
            "answer": text,
            "citations": lead.citations + summary.citations,
        }
    )
