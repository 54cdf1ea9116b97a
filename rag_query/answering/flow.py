"""Takes one question from its analysis to its answer."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from rag_query.analysis import Query, analyse
from rag_query.answering.conversation import cases_in, in_scope, scope_after
from rag_query.answering.precedent_questions import ASKS_FOR_PRECEDENTS
from rag_query.answering.router import not_found, route, route_to_cases
from rag_query.answers import Agent, Answer, Context, Trace
from rag_query.correction_notes import with_corrections
from rag_query.filters import Filters
from rag_query.retrieval.hybrid import CONTEXTS, Scored, evidence_first, retrieve, with_follow_ups
from rag_query.toolkit import Toolkit


def answer_question(
    question: str, filters: Filters, agent: Agent | None, kit: Toolkit, *, explain: bool, scope: Sequence[str] = ()
) -> Answer:
    """Return the answer to a question: analyse it, retrieve passages, route it to an agent and apply corrections."""
    timings: dict[str, float] = {}

    @contextmanager
    def timed(step: str) -> Iterator[None]:
        started = time.perf_counter()
        yield
        timings[step] = round(time.perf_counter() - started, 3)

    with timed("analysis"):
        query, discussed = analyse(question, filters, kit.catalog), cases_in(scope, kit.catalog)
        query = in_scope(query, filters, discussed, kit.catalog) if discussed else query
    with timed("retrieval"):
        retrieved = [] if query.refusal else retrieve(query, kit)
    steps: list[str] = []
    follow_ups: list[str] = []
    with timed("agents"):
        direct_answer = not_found(agent or "needle", query.refusal) if query.refusal else None
        direct_answer = direct_answer or (None if agent else route_to_cases(query, retrieved, discussed, kit, steps))
        answer = direct_answer or route(query, retrieved, kit, agent, steps)
    # Table answers skip the LLM, so that it never does arithmetic. So do answers about cases: it would see only a few.
    if kit.workspace.settings.llm_model and retrieved and not direct_answer and answer.agent != "table":
        with timed("llm"):
            answer, retrieved, follow_ups = _with_llm(query, retrieved, answer, kit)
    answer = with_corrections(answer, kit.catalog, is_by_metadata=query.named)
    with timed("contexts"):
        contexts = [
            Context.of(scored.passage, scored.score)
            for scored in evidence_first(answer, retrieved, query, kit)[:CONTEXTS]
        ]
    trace = Trace(
        focus=query.focus,
        searched=len(query.allowed),
        likely=[document.file for document in query.likely] if len(query.likely) < len(kit.catalog.live) else [],
        firm=query.firm,
        exact_terms=query.exact_terms,
        follow_ups=follow_ups,
        scores={scored.passage.chunk_id: round(scored.score, 2) for scored in retrieved},
        route=steps,
        timings=timings,
    )
    final_fields = {"question": question, "contexts": contexts, "seconds": round(sum(timings.values()), 3)}
    is_library_wide = bool(ASKS_FOR_PRECEDENTS.search(query.question))
    next_scope = ([] if is_library_wide else scope_after(answer, query, kit.catalog)) or list(scope)
    return answer.model_copy(update={**final_fields, "scope": next_scope, "explain": trace if explain else None})


def _with_llm(
    query: Query, retrieved: list[Scored], extractive: Answer, kit: Toolkit
) -> tuple[Answer, list[Scored], list[str]]:
    """Return the LLM's answer, the passages after the expanded search, and the follow-up questions.

    If the LLM fails or none of its claims is supported, the extractive answer stands, with a note. If the LLM finds no
    answer in the passages, the answer is "not found".
    """
    from rag_query.answering.llm_answer import write_answer
    from rag_query.retrieval.expansion import follow_ups
    from rag_store.models.chat import Llm, LlmFailed

    llm = Llm(kit.workspace.settings.llm_model or "", kit.workspace.settings)
    questions: list[str] = []
    notes = []
    try:
        questions = follow_ups(query, retrieved, llm)
        retrieved = with_follow_ups(query, retrieved, questions, kit)
    except LlmFailed as error:
        notes.append(f"The search was not expanded, because the LLM failed: {error}.")
    try:
        # What the extractive agent cited may lie outside the retrieved passages, and the model should see it.
        written = write_answer(query, evidence_first(extractive, retrieved, query, kit), extractive.agent, llm, kit)
        answer = written or not_found(extractive.agent)
    except LlmFailed as error:
        answer = extractive
        notes.append(f"Answered without the LLM, which failed: {error}.")
    return answer.model_copy(update={"notes": notes + answer.notes}), retrieved, questions
