"""Getting the LLM's opinion on a question of fact: one reading, and then one repair or one wider search."""

from collections.abc import Sequence
from dataclasses import dataclass

from rag_query.agents.table.written import InvalidPlan
from rag_query.analysis import Intent
from rag_query.answers import Answer
from rag_query.llm.consultant import Consultant
from rag_query.llm.reading import INSTRUCTIONS, MAX_FOLLOW_UPS, SIMPLE_INSTRUCTIONS, Reading, SimpleReading
from rag_query.llm.sources import Source, as_data, key_of, sources_of
from rag_query.llm.verification import answer_from
from rag_query.retrieval.expansion import grounded
from rag_query.retrieval.hybrid import with_follow_ups
from rag_query.retrieval.ranking import Scored
from rag_query.toolkit import Toolkit
from rag_store.models.chat import PromptTooLong
from rag_store.records import Passage, versions_of

SIMPLE_CONTEXT_TOKENS = 800  # a model that failed the exam loses its way in more


@dataclass(frozen=True)
class Opinion:
    """What the LLM says. `answer` is the part that its evidence bears out, and `value` what it gave, checked or not."""

    answer: Answer | None
    value: str | None
    denies: bool  # that the sources state the answer


def opinion_on(
    intent: Intent, leads: Sequence[Passage], retrieved: list[Scored], consultant: Consultant, kit: Toolkit
) -> Opinion | None:
    """Return the LLM's opinion, or None if it failed or cannot tell which report is meant.

    It is shown the `leads` first, and then the retrieved passages. What its follow-ups find is added to `retrieved`.
    """
    with consultant.trying("Reading the best passages and tables"):
        reading, sources = _read(intent, [*leads, *_may_answer(retrieved, intent)], consultant, kit)
        if reading.verdict in ("partly", "not_stated") and (
            unseen := _widen(intent, reading, sources, retrieved, consultant, kit)
        ):
            consultant.progress.announce("Reading what the follow-up questions found")
            quoted = [source.passage for number, source in enumerate(sources, 1) if number in _sources_used(reading)]
            reading, sources = _read(intent, [*quoted, *unseen], consultant, kit)
        if reading.verdict == "several_reports":
            return None
        if reading.verdict == "not_stated":
            return Opinion(None, None, denies=True)
        answer = _verified(reading, sources, intent, consultant, kit)
        answer = answer and answer.model_copy(update={"llm": consultant.llm.model})
        value = answer.value if answer else reading.value
        return Opinion(answer, value, denies=reading.verdict == "partly" and not value)
    return None


def _may_answer(retrieved: list[Scored], intent: Intent) -> list[Passage]:
    """Return the passages of the documents that may answer, and only of the tables that the user picked, if any."""
    versions, table_ids = set(versions_of(intent.scope.answering)), intent.scope.table_ids
    passages = [scored.passage for scored in retrieved if scored.passage.version in versions]
    return [passage for passage in passages if not table_ids or passage.table_id in table_ids]


def _read(
    intent: Intent, passages: list[Passage], consultant: Consultant, kit: Toolkit
) -> tuple[Reading, list[Source]]:
    """Return the LLM's reading and what it was shown. If the prompt is too long for it, show it half as much."""
    budget = kit.workspace.settings.llm_context_tokens
    if not consultant.grade.has_passed:
        sources = sources_of(passages, intent, SIMPLE_CONTEXT_TOKENS, kit)
        return consultant.llm.ask(SIMPLE_INSTRUCTIONS, _data(intent, sources, kit), SimpleReading).in_full(), sources
    try:
        sources = sources_of(passages, intent, budget, kit)
        return consultant.llm.ask(INSTRUCTIONS, _data(intent, sources, kit), Reading), sources
    except PromptTooLong:
        consultant.progress.notes.append(
            "The LLM's context is too small for llm_context_tokens, so it saw half as much."
        )
        sources = sources_of(passages, intent, budget // 2, kit)
        return consultant.llm.ask(INSTRUCTIONS, _data(intent, sources, kit), Reading), sources


def _data(intent: Intent, sources: list[Source], kit: Toolkit) -> dict[str, object]:
    return {"reports": as_data(sources, kit), "question": intent.question}


def _sources_used(reading: Reading) -> set[int]:
    return {claim.source for claim in reading.claims} | {plan.source for plan in reading.plans}


def _widen(
    intent: Intent, reading: Reading, shown: list[Source], retrieved: list[Scored], consultant: Consultant, kit: Toolkit
) -> list[Passage]:
    """Search for the reading's follow-ups, and return the passages that the LLM has not seen, their finds first."""
    questions = grounded(reading.follow_ups, [source.text for source in shown], intent)[:MAX_FOLLOW_UPS]
    if not questions:
        return []
    consultant.progress.follow_ups += questions
    retrieved[:], found = with_follow_ups(intent, retrieved, questions, kit)
    seen = {key_of(source.passage) for source in shown}
    unseen = [passage for passage in _may_answer(retrieved, intent) if key_of(passage) not in seen]
    return sorted(unseen, key=lambda passage: passage.chunk_id not in found)


def _verified(
    reading: Reading, sources: list[Source], intent: Intent, consultant: Consultant, kit: Toolkit
) -> Answer | None:
    """Return the answer that the reading bears out. A model that passed the exam may mend its reply once."""
    try:
        return answer_from(reading, sources, intent, kit)
    except InvalidPlan as error:
        fault = error
    if consultant.grade.has_passed:
        consultant.progress.announce("Asking the LLM to mend its reply")
        rejected = {"your_reply": reading.model_dump(exclude_defaults=True), "was_rejected_because": str(fault)}
        mended = consultant.llm.ask(INSTRUCTIONS, _data(intent, sources, kit) | rejected, Reading)
        try:
            return answer_from(mended, sources, intent, kit)
        except InvalidPlan as error:
            fault = error
    consultant.progress.route.append(f"llm: rejected, since {fault}")
    consultant.progress.notes.append("Answered without the LLM, whose reply its evidence did not bear out.")
    return None
