"""From judged candidates to a reply: the best one, a question back, or "not sure" with the closest places."""

from collections.abc import Callable, Sequence

from rag_query.agents.candidate import same_value
from rag_query.answering.arbiter import Judged, value_probabilities
from rag_query.answers import Agent, Answer, Citation, Option
from rag_store.records import LiveDocument

MAX_CLOSEST = 3
MAX_OPTIONS = 4
NOTHING_NEAR = 0.02  # below this confidence in the best candidate, the reports are taken not to say
MAX_SHARE_OF_A_RIVAL = (
    3 / 4
)  # a source that is less than three times as probable as another does not settle which is meant
NOT_STATED = "The reports do not say."
NOT_SURE = "Not sure. These places come closest, but none clearly answers."


def not_found(agent: Agent, reason: str = NOT_STATED, closest: Sequence[Citation] = ()) -> Answer:
    """Return a "not found" answer from this agent, with the reason as its text."""
    return Answer(agent=agent, status="not_found", answer=reason, closest=list(closest))


def decide(judged: Sequence[Judged], min_confidence: float, agent: Agent) -> Answer:
    """Return the reply that the judged candidates warrant. `agent` is named in it if there are none."""
    if not judged:
        return not_found(agent)
    best = judged[0]
    # At 0 the user has asked for the best guess, whatever its rivals.
    if min_confidence and (question := _which_case(judged, min_confidence) or _which_table(judged, min_confidence)):
        return question
    if best.confidence >= min_confidence:
        confidence = round(best.confidence, 3) if best.candidate.answer.value else None
        return best.candidate.answer.model_copy(update={"confidence": confidence})
    places = [entry.candidate.answer.citations[0] for entry in judged]
    closest = list({(place.chunk_id, place.quote, place.row): place for place in places}.values())[:MAX_CLOSEST]
    return not_found(best.candidate.answer.agent, NOT_SURE if best.confidence >= NOTHING_NEAR else NOT_STATED, closest)


def _which_case(judged: Sequence[Judged], min_confidence: float) -> Answer | None:
    """Return a question back if several cases each have a value of their own, or else None."""
    within_one = [entry for entry in judged if len({place.doc_id for place in entry.candidate.answer.citations}) == 1]
    rivals = _rivals(within_one, lambda entry: entry.document.case, min_confidence) if judged[0] in within_one else []
    options = [case_option(entry.document) for entry in rivals]
    return ask_which(judged[0].candidate.answer.agent, "cases", options) if options else None


def _which_table(judged: Sequence[Judged], min_confidence: float) -> Answer | None:
    """Return a question back if the best candidate's case has several tables that each give a value, or else None."""
    from_tables = [
        entry for entry in judged if entry.candidate.answer.sql and entry.document.case == judged[0].document.case
    ]
    rivals = _rivals(from_tables, _table_id, min_confidence) if judged[0] in from_tables else []
    options = [
        Option(
            label=entry.candidate.source,
            scope=[_table_id(entry)],
            file=entry.document.file,
            doc_id=entry.document.doc_id,
        )
        for entry in rivals
    ]
    return ask_which("table", "tables", options) if options else None


def _table_id(entry: Judged) -> str:
    return entry.candidate.answer.citations[0].table_id or ""


def _rivals(judged: Sequence[Judged], source_of: Callable[[Judged], str], min_confidence: float) -> list[Judged]:
    """Return the best candidate of each source that would have answered alone, if they disagree and none prevails."""
    winners = []
    for source in dict.fromkeys(map(source_of, judged)):
        entries = [entry for entry in judged if source_of(entry) == source]
        values = [entry.candidate.answer.value or "" for entry in entries]
        if value_probabilities(values, [entry.score for entry in entries])[0] >= min_confidence:
            winners.append(entries[0])
    values = [entry.candidate.answer.value or "" for entry in winners]
    others = [entry for entry, value in zip(winners, values, strict=True) if not same_value(values[0], value)]
    if not others or winners[0].confidence > MAX_SHARE_OF_A_RIVAL * (winners[0].confidence + others[0].confidence):
        return []
    return winners


def case_option(document: LiveDocument) -> Option:
    """Return the document's case as something to choose."""
    label = ": ".join(filter(None, [document.case_key or document.file, document.title]))
    return Option(label=label, scope=[document.case], file=document.file, doc_id=document.doc_id)


def ask_which(agent: Agent, things: str, options: Sequence[Option]) -> Answer:
    """Return an ambiguous answer that asks which of the options is meant."""
    listed = " or ".join(option.label for option in options[:MAX_OPTIONS]) + (
        ", or another" if options[MAX_OPTIONS:] else ""
    )
    return Answer(
        agent=agent, status="ambiguous", answer=f"Several {things} fit. Do you mean {listed}?", options=list(options)
    )
