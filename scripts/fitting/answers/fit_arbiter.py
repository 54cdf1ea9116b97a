"""Fits the arbiter, and prints how it does on documents left out. Fit the other models first."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from choice import Choice, fit_weights, weights_without_each_fold
from labelled import Labelled, labelled_from_arguments, write_weights

from rag_query.agents.candidate import Candidate
from rag_query.analysis import parse_question
from rag_query.answering.arbiter import CASE_PRIOR, arbiter_features, value_probabilities
from rag_query.answering.facts import gather_candidates
from rag_query.answers import Answer
from rag_query.evaluation.marking import correctness
from rag_query.evaluation.questions import Question
from rag_query.linear import Features, weighted_sum
from rag_query.retrieval.hybrid import retrieve

PENALTY = 1.0
# The questions are too few to settle even the sign of a rare or an overlapping feature, where common sense does.
FAULTS = (
    "lacks_a_number",
    "lacks_qualifier",
    "other_order",
    "unused_numbers",
    "misses_cases",
    "lacks_a_modifier",
    "terms_not_in_document",
)
MERITS = (
    "probability",
    "log_probability",
    "other_agent_agrees",
    "coverage",
    "coverage_by_meaning",
)
BOUNDS = (
    dict.fromkeys(FAULTS, (None, 0))
    | dict.fromkeys(MERITS, (0, None))
    | dict.fromkeys([CASE_PRIOR, "log_form_probability"], (1, 1))
)
THRESHOLDS = (0, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)


@dataclass(frozen=True)
class Example:
    """One question's candidates as a choice whose last option is "none of these", with their values."""

    set_name: str
    kind: str
    values: list[str]
    choice: Choice

    def best(self, weights: Features) -> tuple[float, bool]:
        """Return the confidence in the best candidate, and whether it is right."""
        scores = [weighted_sum(weights, option) for option in self.choice.options[:-1]]
        ranked = zip(value_probabilities(self.values, scores), scores, self.choice.is_right, strict=False)
        confidence, _, is_right = max(ranked, key=lambda entry: (round(entry[0], 6), entry[1]), default=(-1, 0, False))
        return confidence, is_right


def gives_the_value(answer: Answer, question: Question) -> bool:
    """Return whether the answer is right. `eval` accepts any part of a long expected answer, and this only a half."""
    shortest = min((len(expected.split()) for expected in question.answers), default=0)
    return bool(correctness(question, answer)) and 2 * len((answer.value or "").split()) >= shortest


def example_of(labelled: Labelled) -> Example:
    question, kit = labelled.question, labelled.kit
    intent = parse_question(question.question, labelled.filters, kit)
    candidates = [] if intent.scope.refusal else gather_candidates(intent, retrieve(intent, kit), kit)
    return example_from(labelled, candidates, arbiter_features(candidates, intent, kit.catalog))


def example_from(labelled: Labelled, candidates: list[Candidate], options: Sequence[Features]) -> Example:
    question = labelled.question
    doc_ids = {place.file for place in question.evidence}
    is_right = [candidate.doc_id in doc_ids and gives_the_value(candidate.answer, question) for candidate in candidates]
    choice = Choice([*options, {}], [*is_right, not any(is_right)], labelled.fold)
    kind = "yes_no" if question.answers in (["yes"], ["no"]) else str(question.kind)
    return Example(labelled.set_name, kind, [candidate.answer.value or "" for candidate in candidates], choice)


def print_figures(name: str, examples: list[Example], weights: dict[int, dict[str, float]]) -> None:
    """Print, for each threshold, the share of each kind of question that is right, and of the answers given."""
    results = [(example.kind, *example.best(weights[example.choice.fold])) for example in examples]
    kinds = sorted({example.kind for example in examples})
    print(f"\n{name}: " + ", ".join(f"{sum(example.kind == kind for example in examples)} {kind}" for kind in kinds))
    for threshold in THRESHOLDS:
        marks = {
            kind: [
                confidence < threshold if kind == "unanswerable" else is_right and confidence >= threshold
                for own_kind, confidence, is_right in results
                if own_kind == kind
            ]
            for kind in kinds
        }
        given = [
            is_right for kind, confidence, is_right in results if confidence >= threshold and kind != "unanswerable"
        ]
        shares = "  ".join(f"{kind} {fmean(marks[kind]):.2f}" for kind in kinds)
        print(f"  {threshold:.1f}  {shares}  right when answering {fmean(given or [0]):.2f} ({len(given)})")


def fit_and_report(examples: list[Example]) -> None:
    choices = [example.choice for example in examples]
    weights = weights_without_each_fold(choices, PENALTY, BOUNDS)
    for name in dict.fromkeys(example.set_name for example in examples):
        print_figures(name, [example for example in examples if example.set_name == name], weights)
    write_weights("arbiter", fit_weights(choices, PENALTY, BOUNDS))


if __name__ == "__main__":
    fit_and_report(
        [example_of(labelled) for labelled in labelled_from_arguments(__doc__) if labelled.question.kind != "summary"]
    )
