"""Chooses the agent for a question, by its wording and by what each agent finds."""

import re

from rag_query.agents.needle.agent import answer_needle
from rag_query.agents.needle.figure import ASKS_FOR_AN_ANCHOR, answer_anchor
from rag_query.agents.needle.record import ASKS_FOR_A_RECORD, answer_record
from rag_query.agents.summary.agent import answer_summary
from rag_query.agents.summary.cause import answer_cause
from rag_query.agents.table import answer_table
from rag_query.agents.table.request import requests_of
from rag_query.analysis import Query
from rag_query.answering.case_questions import answer_comparison, answer_from_correction, answer_timeline
from rag_query.answering.precedent_questions import ASKS_FOR_PRECEDENTS, answer_precedents
from rag_query.answers import Agent, Answer
from rag_query.cases.case import Case
from rag_query.retrieval.hybrid import Scored
from rag_query.toolkit import Toolkit

SURE_TABLE_FIT = 0.7
SURE_NEEDLE = 9.0
_SUMMARY = re.compile(
    r"(?i)(?:^|[.?] )(?:please |briefly,? |can you |could you )?(?:summari[sz]e|sum up|explain(?! why\.| your)|describe|compare|outline|recap|list the"
    r"|(?:tell me|brief me|walk me|take me|talk me) (?:about|on|through|what|how)|give (?:me )?(?:an?|the) (?:\w+ )?(?:overview|summary|account|rundown|gist))"
    r"|\bwhat (?:happened|went wrong)\b|\bwhat (?:part|role) did\b|\bwhat (?:are|were) the (?:main|key|recommendations|conclusions|findings|lessons|failure modes)"
    r"|\bwhat (?:was|were) (?:recommended|concluded|learn\w+)\b|\b(?:summary|overview) of\b[^?]*$|\bwhat (?:recommendations|lessons|safety actions)\b"
    r"|\bwhat (?:did|does|do) .{1,60} (?:recommend|conclude)(?:\?| after| following| in\b| about)"
)
_TIMELINE = re.compile(
    r"(?i)\b(?:timeline|chronology|sequence of events) (?:of|for|in)\b(?!.*, (?:how|what|which|when|who)\b)|\bin (?:date|chronological) order\b|^timeline\b"
)
_RESULT_WORDING = {
    "max": r"\b(?:most|best|worst|(?:high|larg|great|long|deep|heavi|fast|hott|big)\w*est|maximum|peak|outperform\w*)\b",
    "min": r"\b(?:least|(?:low|small|short|few|thinn|light|cold)est|minimum)\b",
    "difference": r"\b(?:than|by (?:about )?\d[\d.,]*|difference|over(?:size|due|weight)|undersize)\b",
    "ratio": r"\b(?:ratio|times|factor)\b",
    "sum": r"\b(?:total\w*|combined|sum|altogether|together|of which|comprising)\b",
    "mean": r"\b(?:averag\w+|mean)\b",
}
_CAUSE = re.compile(r"(?i)(?:^|, )why\b|\bwhat caused\b|\bwhat (?:was|were) the (?:\w+ )?causes?\b")
_OF_THE_WHOLE_EVENT = re.compile(r"(?i)\b(?:fail\w*|accident|incident|crash\w*|derail\w*|fire|causes?)\b")


def wants_summary(query: Query) -> bool:
    """Return whether the question asks for a summary or a timeline."""
    return bool(_SUMMARY.search(query.question) or _TIMELINE.search(query.question))


def route_to_cases(
    query: Query, retrieved: list[Scored], discussed: list[Case], kit: Toolkit, steps: list[str]
) -> Answer | None:
    """Return an answer from a correction, a comparison, precedents or a timeline, or None if none of them applies.

    Passages would give only a part of such an answer. The route taken is appended to `steps`.
    """
    if answer := answer_from_correction(query, kit):
        steps.append("cases: a user has corrected this fact")
    elif answer := answer_comparison(query, discussed, kit):
        steps.append("cases: a comparison")
    elif ASKS_FOR_PRECEDENTS.search(query.question):
        table, fit = answer_table(query, retrieved, kit) or (None, 0.0)
        if not (table and fit >= SURE_TABLE_FIT) and (answer := answer_precedents(query, discussed, kit)):
            steps.append("cases: precedents")
    elif _TIMELINE.search(query.question):
        steps.append("cases: a timeline")
        answer = answer_timeline(query, retrieved, kit) or not_found("summary")
    return answer


def route(query: Query, retrieved: list[Scored], kit: Toolkit, agent: Agent | None, steps: list[str]) -> Answer:
    """Return the answer of the agent that suits the question, and append what was tried to `steps`.

    An agent that finds nothing passes the question on, unless the user chose it.
    """
    if agent == "summary" or (agent is None and wants_summary(query)):
        steps.append("summary: asked for")
        summarise = answer_timeline if _TIMELINE.search(query.question) else answer_summary
        return summarise(query, retrieved, kit) or not_found("summary")
    if agent != "table" and ASKS_FOR_AN_ANCHOR.search(query.focus):
        steps.append("needle: a figure or table is asked for")
        return answer_anchor(query, retrieved, kit) or not_found("needle")
    table, fit = None, 0.0
    if agent != "needle":
        table, fit = answer_table(query, retrieved, kit) or (None, 0.0)
        steps.append(f"table: labels account for {fit:.0%} of the question" if table else "table: no plan fits")
    if agent == "table" or (table and fit >= SURE_TABLE_FIT):
        return table or not_found("table")
    if ASKS_FOR_A_RECORD.search(query.question) and not query.named:
        steps.append("needle: a case or a client is asked for")
        return answer_record(query, retrieved, kit) or not_found("needle")
    needle, confidence = answer_needle(query, retrieved, kit) or (None, 0.0)
    if needle and not _states_the_result(needle, query):
        needle = None
    steps.append(f"needle: confidence {confidence:.1f}" if needle else "needle: no sentence answers")
    if table and (not needle or confidence < SURE_NEEDLE * fit / SURE_TABLE_FIT):
        return table
    if agent is None and _CAUSE.search(query.question) and _OF_THE_WHOLE_EVENT.search(query.question) and query.firm:
        steps.append("summary: a failure's cause is asked for")
        return answer_cause(query, retrieved, needle, kit) or not_found("needle")
    return needle or not_found("needle")


def _states_the_result(needle: Answer, query: Query) -> bool:
    """Return whether the needle answer states the result that the question asks to be calculated, if it asks for one.

    A sentence can answer such a question only if the report has done the calculation itself.
    """
    request = next(iter(requests_of(query.focus)), None)
    if request is None:
        return True
    if request.condition and request.operation == "count":
        return f"{request.condition.bound.number:g}" in needle.answer or not request.condition.bound.number
    is_plain_fact = request.cue in ("total", "mean") or (request.operation in ("max", "min") and request.which is None)
    return is_plain_fact or bool(re.search(_RESULT_WORDING.get(request.operation, ""), needle.answer, re.IGNORECASE))


def not_found(agent: Agent, reason: str = "The reports do not say.") -> Answer:
    """Return a "not found" answer from this agent, with the reason as its text."""
    return Answer(agent=agent, status="not_found", answer=reason)
