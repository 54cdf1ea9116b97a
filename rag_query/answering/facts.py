"""Answering a question of fact: the agents and any LLM offer candidates, and the arbiter chooses."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from math import inf

from rag_query.agents.candidate import Candidate, same_value
from rag_query.agents.needle.agent import needle_candidates
from rag_query.agents.needle.sentences import SentenceSearch
from rag_query.agents.needle.yes_no import yes_no_candidates
from rag_query.agents.table import table_candidates
from rag_query.analysis import Intent
from rag_query.answering.arbiter import arbiter_features, judge, with_opinion
from rag_query.answering.decision import decide, not_found
from rag_query.answering.inquiry import Inquiry
from rag_query.answers import Agent, Answer
from rag_query.linear import Features, load_weights
from rag_query.llm.consultant import Consultant
from rag_query.llm.opinion import Opinion, opinion_on
from rag_query.retrieval.ranking import Scored
from rag_query.toolkit import Toolkit

LEADS = 3  # the LLM first sees the passages of this many of the best candidates


def gather_candidates(
    intent: Intent, retrieved: list[Scored], kit: Toolkit, agent: Agent | None = None
) -> list[Candidate]:
    """Return the candidates of the Needle and Table agents, or of the one chosen."""
    candidates, wants_a_value = [], intent.forms.keys() != {"yes_no"}  # only grammar or an LLM is that sure
    wants_tables = agent == "table" or (agent is None and wants_a_value)
    # Side by side, since each leaves a core idle while its witness or its Python runs.
    with ThreadPoolExecutor(1) as pool:
        from_tables = pool.submit(table_candidates, intent, retrieved, kit) if wants_tables else None
        if agent != "table" and not intent.scope.table_ids:
            search = SentenceSearch(intent, retrieved, kit)
            candidates += yes_no_candidates(search) if intent.may_want("yes_no") else []
            candidates += needle_candidates(search) if wants_a_value else []
    return candidates + (from_tables.result() if from_tables else [])


def consult(
    candidates: list[Candidate],
    rows: Sequence[Features],
    intent: Intent,
    retrieved: list[Scored],
    llm: Consultant,
    kit: Toolkit,
) -> Opinion | None:
    """Return the LLM's opinion, having shown it where the agents' best candidates come from. It never sees their values."""
    judged = judge(candidates, rows, kit.catalog, load_weights("arbiter"))
    chunk_ids = dict.fromkeys(entry.candidate.answer.citations[0].chunk_id or "" for entry in judged)
    return opinion_on(intent, kit.catalog.passages(list(filter(None, chunk_ids))[:LEADS]), retrieved, llm, kit)


def answer_fact(inquiry: Inquiry, agent: Agent | None) -> Answer:
    """Return the best candidate if the arbiter is sure enough of it, or else a question back or the closest places."""
    intent, kit, llm = inquiry.intent, inquiry.kit, inquiry.llm
    candidates = gather_candidates(intent, inquiry.retrieved, kit, agent)
    rows = arbiter_features(candidates, intent, kit.catalog)
    opinion = consult(candidates, rows, intent, inquiry.retrieved, llm, kit) if llm else None
    if opinion and opinion.answer and inquiry.request.agent not in (None, opinion.answer.agent):
        opinion = None
    if llm and opinion:
        candidates, rows = with_opinion(candidates, rows, opinion, llm.grade)
    judged = judge(candidates, rows, kit.catalog, {**load_weights("arbiter"), **load_weights("llm")})
    inquiry.progress.route += [
        f"{'llm' if entry.candidate.answer.llm else entry.candidate.answer.agent}: {entry.candidate.answer.value}, "
        f"confidence {entry.confidence:.2f}"
        for entry in judged[:4]
    ]
    best = judged[0].candidate.answer if judged else None
    is_barred = best and best.agent == "needle" and not best.llm and intent.calculates_over_cases
    answer = decide(judged, inf if is_barred else inquiry.request.min_confidence, agent or "needle")
    return _in_its_words(answer, opinion, llm) if llm and opinion else answer


def _in_its_words(answer: Answer, opinion: Opinion, llm: Consultant) -> Answer:
    """Return the LLM's wording of the chosen value, or what it found of an answer that the reports give only in part."""
    if not (own := opinion.answer):
        return answer
    if answer.status == "not_found" and opinion.denies:
        partial = not_found(own.agent, "The reports answer only in part.", own.citations)
        return partial.model_copy(update={"notes": own.notes, "llm": own.llm})
    if answer.status != "answered" or not same_value(answer.value or "", own.value or ""):
        return answer
    value = own.value if llm.grade.has_passed else answer.value
    return own.model_copy(update={"value": value, "confidence": answer.confidence})
