"""Finding the report's verdict: the sentences that state each field of its record."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from math import log1p

import numpy as np

from rag_assets.pipeline.facts.fitted import Example, Weights
from rag_assets.pipeline.facts.report import Report, Sentence
from rag_store.language.text import stem, words
from rag_store.records import FactKind

ROLES: tuple[FactKind, ...] = (
    "asset", "model", "operator", "material", "component", "mode", "cause", "contributing_cause", "service_life",
    "recommendation",
)  # fmt: skip
# How many sentences of each role are embedded, after a first look at their words alone.
SHORTLISTED = dict.fromkeys(ROLES, 6) | {"component": 10, "mode": 10, "cause": 14, "recommendation": 50}
LEAST_SCORE = -6.0  # log odds


@dataclass(frozen=True)
class Verdict:
    """For each role, the shortlisted sentences' positions in the report, with their log odds, best first."""

    report: Report
    scores: dict[FactKind, dict[int, float]]

    def best(self, role: FactKind, most: int) -> list[tuple[int, Sentence, float]]:
        """Return (position, sentence, log odds) of a role's best sentences, less those about other incidents."""
        ranked = ((place, self.report.sentences[place], score) for place, score in self.scores[role].items())
        return [entry for entry in ranked if not entry[1].is_of_another and entry[2] > LEAST_SCORE][:most]

    def score(self, role: FactKind, place: int) -> float:
        return max(LEAST_SCORE, self.scores[role].get(place, LEAST_SCORE))


def find_verdict(report: Report, weights: Weights) -> Verdict:
    plain = plain_examples(report)
    places = shortlist(np.array([example.scores(weights.matrices["shortlist"]) for example in plain]))
    scores = np.array([with_meaning(plain[place], place, report).scores(weights.matrices["roles"]) for place in places])
    ranked = {
        role: {places[row]: float(scores[row, column]) for row in np.argsort(-scores[:, column], kind="stable")}
        if places
        else {}
        for column, role in enumerate(ROLES)
    }
    return Verdict(report, ranked)


def shortlist(scores: np.ndarray) -> list[int]:
    """Return the positions of the sentences that are among the best for any role, given a row of scores for each."""
    chosen = {
        int(place)
        for column, role in enumerate(ROLES if len(scores) else ())
        for place in np.argsort(-scores[:, column], kind="stable")[: SHORTLISTED[role]]
        if scores[place, column] > 2 * LEAST_SCORE
    }
    return sorted(chosen)


def plain_examples(report: Report) -> list[Example]:
    """Return each sentence as its words, those of its headings and of what leads up to it, and its place."""
    sentences, examples = report.sentences, []
    for place, sentence in enumerate(sentences):
        before = (
            sentences[place - 1].text if place and sentences[place - 1].span.locator == sentence.span.locator else ""
        )
        numbers = [
            log1p(len(sentences)) / 2,
            log1p(place) / 2,
            place / len(sentences),
            log1p(len(sentence.text.split())),
            2.0 * sentence.is_of_another,
            2.0 * bool(report.models.vocabulary.mode_pattern.search(sentence.text.lower())),
        ]
        examples.append(Example.of(_grams(sentence, before), numbers))
    return examples


def with_meaning(plain: Example, place: int, report: Report) -> Example:
    """Return a sentence's example with the vectors of the sentence and of its nearest heading added."""
    sentence, vector = report.sentences[place], report.models.vector
    text, heading = vector(sentence.text), vector(sentence.span.locator)
    title = float(text @ vector(report.profile.title or ""))
    return Example(plain.buckets, np.concatenate([plain.numbers, 6 * text, 4 * heading, [4 * title]], dtype=np.float32))


def tokens_of(text: str) -> list[str]:
    """Return the stems of all the text's words, with every number as 0."""
    return [stem(word) if word.isalpha() else "0" for word in words(text)]


def _grams(sentence: Sentence, before: str) -> Iterator[str]:
    tokens = tokens_of(sentence.text)[:80]
    yield from tokens
    yield from map(" ".join, pairwise(["^", *tokens]))
    yield from (f"heading {token}" for token in tokens_of(sentence.span.locator)[:8])
    yield from (f"above {token}" for token in tokens_of(" ".join(sentence.heading.split(" / ")[-3:-1]))[-8:])
    yield from (f"lead {token}" for token in tokens_of(sentence.lead_in)[-14:])
    yield from (f"label {token}" for token in tokens_of(sentence.text.partition(":")[0])[:5] if ":" in sentence.text)
    yield from (
        f"kind {sentence.span.kind}",
        f"section {sentence.chunk.section_type}",
        f"ends {sentence.text[-1:] if sentence.text[-1:] in '.:|' else ''}",
    )
    yield f"opens {sentence.opens_paragraph} {bool(before)} {bool(sentence.lead_in)}"
