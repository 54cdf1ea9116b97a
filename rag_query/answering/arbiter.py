"""The arbiter: one fitted model that gives every agent's candidates a probability of being right.

The candidates compete with each other and with "none of these", whose score is 0. An LLM's opinion counts in
proportion to the skill that it showed in its exam.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import log

from rag_query.agents.candidate import Candidate, same_value
from rag_query.analysis import Intent
from rag_query.analysis.value_kinds import kind_of
from rag_query.linear import Features, softmax, weighted_sum
from rag_query.llm.exam import Grade
from rag_query.llm.opinion import Opinion
from rag_store.catalog.reader import Catalog
from rag_store.records import LiveDocument

MIN_LIKELIHOOD, MIN_KIND_PROBABILITY = 1e-3, 1e-2  # keep their logarithms finite
CASE_PRIOR = "log_case_likelihood"  # already a log probability, so its weight is 1 and is not fitted


@dataclass(frozen=True)
class Judged:
    """A candidate with its score, and its `confidence`: the probability of its value, whichever candidate gives it."""

    candidate: Candidate
    document: LiveDocument
    score: float
    confidence: float


def arbiter_features(candidates: Sequence[Candidate], intent: Intent, catalog: Catalog) -> list[dict[str, float]]:
    """Return each candidate's features under its agent's name, with those that only the whole question shows."""
    uses = catalog.terms(intent.terms, {document.version for document in _documents(candidates, catalog)})
    rows, yes_no = [], intent.forms.get("yes_no", 0.0)
    for candidate, document in zip(candidates, _documents(candidates, catalog), strict=True):
        agent, value = candidate.answer.agent, candidate.answer.value or ""
        unused = intent.terms - {use.term for use in uses if use.version == document.version}
        others = [other.answer for other in candidates if other.answer.agent != agent]
        is_verdict = "yes_no" in candidate.features
        features = candidate.features | {
            "bias": 1.0,
            "log_form_probability": log(MIN_KIND_PROBABILITY + (yes_no if is_verdict else 1 - yes_no)),
            "log_kind_probability": 0.0
            if is_verdict
            else log(MIN_KIND_PROBABILITY + intent.value_kinds.get(kind_of(value), 0.0)),
            "terms_not_in_document": len(unused) / max(1, len(intent.terms)),
            "other_agent_agrees": float(any(same_value(value, other.value or "") for other in others)),
        }
        case = {CASE_PRIOR: log(max(MIN_LIKELIHOOD, intent.scope.likelihood(document)))}
        rows.append({f"{agent}.{name}": amount for name, amount in features.items()} | case)
    return rows


def with_opinion(
    candidates: Sequence[Candidate], rows: Sequence[Features], opinion: Opinion, grade: Grade
) -> tuple[list[Candidate], list[dict[str, float]]]:
    """Return the candidates, with the LLM's own if it has one, and their features, with what it says of each.

    A model that failed the exam can only speak for a value that an agent has found too.
    """
    marked = [dict(row) for row in rows]
    for candidate, row in zip(candidates, marked, strict=True):
        if same_value(candidate.answer.value or "", opinion.value or ""):
            row["llm.agrees"] = grade.skill
        elif grade.has_passed and (opinion.denies or opinion.answer):
            row["llm.denies" if opinion.denies else "llm.differs"] = grade.skill
    if not (grade.has_passed and opinion.answer) or opinion.denies:
        return list(candidates), marked
    own = Candidate(opinion.answer, {}, opinion.answer.citations[0].locator)
    return [*candidates, own], [*marked, {"llm.proposes": grade.skill}]


def judge(
    candidates: Sequence[Candidate], rows: Sequence[Features], catalog: Catalog, weights: Features
) -> list[Judged]:
    """Return the candidates with the probabilities that their rows of features give them, best first."""
    scores = [weighted_sum(weights, features) for features in rows]
    confidences = value_probabilities([candidate.answer.value or "" for candidate in candidates], scores)
    judged = map(Judged, candidates, _documents(candidates, catalog), scores, confidences)
    return sorted(judged, key=lambda entry: (-round(entry.confidence, 6), -entry.score))


def value_probabilities(values: Sequence[str], scores: Sequence[float]) -> list[float]:
    """Return, for each value, the probability of all the candidates that give it."""
    probabilities = softmax([*scores, 0.0])[:-1]
    return [
        sum(
            probability
            for other, probability in zip(values, probabilities, strict=True)
            if other == value or same_value(value, other)
        )
        for value in values
    ]


def _documents(candidates: Sequence[Candidate], catalog: Catalog) -> list[LiveDocument]:
    doc_ids = {candidate.doc_id for candidate in candidates}
    by_id = {document.doc_id: document for document in catalog.live.values() if document.doc_id in doc_ids}
    return [by_id[candidate.doc_id] for candidate in candidates]
