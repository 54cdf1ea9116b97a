"""Takes one question from its text to its answer."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from rag_query.analysis import Intent, parse_question
from rag_query.answering.decision import not_found
from rag_query.answering.router import route, route_to_cases
from rag_query.answers import Agent, Answer, Context, Trace
from rag_query.cases.case import Case, cases_of, whole_cases
from rag_query.correction_notes import with_corrections
from rag_query.filters import Filters, describe_filters
from rag_query.retrieval.hybrid import CONTEXTS, evidence_first, retrieve, with_follow_ups
from rag_query.retrieval.ranking import Scored
from rag_query.toolkit import Toolkit

MAX_CASES_DISCUSSED = 10


@dataclass(frozen=True)
class Request:
    """A question and how it is to be answered. The fields are the arguments of `Library.ask`."""

    question: str
    filters: Filters
    agent: Agent | None
    min_confidence: float
    explain: bool
    scope: Sequence[str]
    previous: str | None


def answer_question(request: Request, kit: Toolkit) -> Answer:
    """Return the answer to a question: parse it, retrieve passages, route it to the agents and apply corrections."""
    agent, scope = request.agent, request.scope
    timings: dict[str, float] = {}

    @contextmanager
    def timed(step: str) -> Iterator[None]:
        started = time.perf_counter()
        yield
        timings[step] = round(time.perf_counter() - started, 3)

    with timed("analysis"):
        intent = parse_question(request.question, request.filters, kit, scope, request.previous)
        discussed = (
            cases_of(document for document in kit.catalog.live.values() if document.case in scope) if scope else []
        )
    refusal = intent.scope.refusal
    with timed("retrieval"):
        retrieved = [] if refusal else retrieve(intent, kit)
    steps: list[str] = []
    follow_ups: list[str] = []
    with timed("agents"):
        direct_answer = not_found(agent or "needle", refusal) if refusal else None
        direct_answer = direct_answer or (None if agent else route_to_cases(intent, retrieved, discussed, kit, steps))
        answer = direct_answer or route(intent, retrieved, kit, agent, request.min_confidence, steps)
    # Table answers skip the LLM, so that it never does arithmetic. So do answers about cases: it would see only a few.
    is_settled = direct_answer or answer.sql or answer.status == "ambiguous"
    if kit.workspace.settings.llm_model and retrieved and not is_settled:
        with timed("llm"):
            answer, retrieved, follow_ups = _with_llm(intent, retrieved, answer, kit)
    answer = with_corrections(answer, kit.catalog, is_by_metadata=intent.scope.is_named)
    with timed("contexts"):
        contexts = [
            Context.of(scored.passage, scored.score)
            for scored in evidence_first(answer, retrieved, intent, kit)[:CONTEXTS]
        ]
    answering, cases = intent.scope.answering, _cases_of_answer(answer, intent, kit)
    trace = Trace(
        focus=intent.focus,
        searched=len(intent.scope.allowed),
        likely=[document.file for document in answering] if len(answering) < len(kit.catalog.live) else [],
        firm=intent.scope.is_firm,
        exact_terms=list(intent.exact_terms),
        follow_ups=follow_ups,
        scores={scored.passage.chunk_id: round(scored.score, 2) for scored in retrieved},
        route=steps,
        timings=timings,
    )
    changes_subject = intent.form != "precedents" and 0 < len(cases) <= MAX_CASES_DISCUSSED
    return answer.model_copy(
        update={
            "question": request.question,
            "focus": intent.focus,
            "cases": [case.name for case in cases],
            "contexts": contexts,
            "notes": answer.notes + _notes(answer, intent, request.filters, cases),
            "seconds": round(sum(timings.values()), 3),
            "scope": [case.key for case in cases] if changes_subject else list(scope),
            "explain": trace if request.explain else None,
        }
    )


def _cases_of_answer(answer: Answer, intent: Intent, kit: Toolkit) -> list[Case]:
    """Return the cases that the answer cites or, failing that, those that the question was held to."""
    scope, cited = intent.scope, {citation.doc_id for citation in answer.citations}
    is_held = (scope.is_firm or scope.is_named) and not scope.refusal and answer.status != "ambiguous"
    documents = [document for document in kit.catalog.live.values() if document.doc_id in cited]
    return whole_cases(documents or (scope.answering if is_held else []), kit.catalog)


def _notes(answer: Answer, intent: Intent, filters: Filters, cases: list[Case]) -> list[str]:
    """Return notes on the words that were respelt and, where nothing was found, on how little was searched."""
    notes = [f"Read “{typed}” as “{meant}”." for typed, meant in intent.respellings.items()]
    if answer.status != "not_found" or intent.scope.refusal:
        return notes
    if limits := describe_filters(filters):
        notes.append(f"Only reports that pass the filters were searched ({limits}). Drop one to search more widely.")
    elif intent.scope.is_named and 0 < len(cases) <= MAX_CASES_DISCUSSED:
        names = ", ".join(case.name for case in cases)
        notes.append(f"Only {names} was searched. Name another case, or leave this one out, to search more widely.")
    return notes


def _with_llm(
    intent: Intent, retrieved: list[Scored], extractive: Answer, kit: Toolkit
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
        questions = follow_ups(intent, retrieved, llm)
        retrieved = with_follow_ups(intent, retrieved, questions, kit)
    except LlmFailed as error:
        notes.append(f"The search was not expanded, because the LLM failed: {error}.")
    try:
        # What the extractive agent cited may lie outside the retrieved passages, and the model should see it.
        written = write_answer(intent, evidence_first(extractive, retrieved, intent, kit), extractive.agent, llm, kit)
        answer = written or not_found(extractive.agent, closest=extractive.closest)
    except LlmFailed as error:
        answer = extractive
        notes.append(f"Answered without the LLM, which failed: {error}.")
    return answer.model_copy(update={"notes": notes + answer.notes}), retrieved, questions
