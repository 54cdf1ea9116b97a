"""One question, from its analysis to its answer."""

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
        found = [] if query.refusal else retrieve(query, kit)
    steps: list[str] = []
    follow_ups: list[str] = []
    with timed("agents"):
        settled = not_found(agent or "needle", query.refusal) if query.refusal else None
        settled = settled or (None if agent else route_to_cases(query, found, discussed, kit, steps))
        answer = settled or route(query, found, kit, agent, steps)
    # Tables stay with the SQL planner, so that a model never does the arithmetic, and it would see only a few cases.
    if kit.workspace.settings.llm_model and found and not settled and answer.agent != "table":
        with timed("llm"):
            answer, found, follow_ups = _with_llm(query, found, answer, kit)
    answer = with_corrections(answer, kit.catalog, is_by_metadata=query.named)
    with timed("contexts"):
        contexts = [Context.of(one.passage, one.score) for one in evidence_first(answer, found, query, kit)[:CONTEXTS]]
    trace = Trace(
        focus=query.focus,
        searched=len(query.allowed),
        likely=[document.file for document in query.likely] if len(query.likely) < len(kit.catalog.live) else [],
        firm=query.firm,
        exact_terms=query.exact_terms,
        follow_ups=follow_ups,
        scores={one.passage.chunk_id: round(one.score, 2) for one in found},
        route=steps,
        timings=timings,
    )
    finishing = {"question": question, "contexts": contexts, "seconds": round(sum(timings.values()), 3)}
    is_of_the_library = bool(ASKS_FOR_PRECEDENTS.search(query.question))
    next_scope = ([] if is_of_the_library else scope_after(answer, query, kit.catalog)) or list(scope)
    return answer.model_copy(update={**finishing, "scope": next_scope, "explain": trace if explain else None})


def _with_llm(
    query: Query, found: list[Scored], extractive: Answer, kit: Toolkit
) -> tuple[Answer, list[Scored], list[str]]:
    """The extractive answer stands, with a note, wherever the LLM gives no supported one."""
    from rag_query.answering.llm_answer import write_answer
    from rag_query.retrieval.expansion import follow_ups
    from rag_store.models.chat import Llm, LlmFailed

    llm = Llm(kit.workspace.settings.llm_model or "", kit.workspace.settings)
    questions: list[str] = []
    notes = []
    try:
        questions = follow_ups(query, found, llm)
        found = with_follow_ups(query, found, questions, kit)
    except LlmFailed as error:
        notes.append(f"The search was not expanded, because the LLM failed: {error}.")
    try:
        # What the extractive agent cited may lie outside the retrieved passages, and the model should see it.
        written = write_answer(query, evidence_first(extractive, found, query, kit), extractive.agent, llm, kit)
        answer = written or not_found(extractive.agent)
    except LlmFailed as error:
        answer = extractive
        notes.append(f"Answered without the LLM, which failed: {error}.")
    return answer.model_copy(update={"notes": notes + answer.notes}), found, questions
