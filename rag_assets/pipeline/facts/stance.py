"""What a sentence says of a failure mode or a cause: confirmed, likely, ruled out or only mentioned."""

from itertools import pairwise
from typing import get_args

from rag_assets.pipeline.facts.fitted import Example, Weights
from rag_assets.pipeline.facts.report import Models
from rag_assets.pipeline.facts.verdict import tokens_of
from rag_query.linear import softmax
from rag_store.language.negation import is_denied
from rag_store.records import Certainty

STANCES: tuple[Certainty, ...] = get_args(Certainty)
HYPOTHESES = ("There was {}.", "There was no {}.")
NEAR = 6  # words on each side of the term


def stance_example(text: str, start: int, end: int, models: Models) -> Example:
    """Return a sentence as the classifier sees it, with the words between two offsets as the thing spoken of."""
    before, after = tokens_of(text[:start]), tokens_of(text[end:])
    near = [*before[-NEAR:], "*", *after[:NEAR]]
    grams = [
        *before,
        *after,
        *map(" ".join, pairwise(["^", *before, "*", *after, "$"])),
        *(f"before {token}" for token in before[-NEAR:]),
        *(f"after {token}" for token in after[:NEAR]),
        *(" ".join(near[place : place + 3]) for place in range(len(near) - 2)),
    ]
    entailed = [3 * models.nli.entailment([text], claim.format(text[start:end].lower()))[0] for claim in HYPOTHESES]
    masked = models.vector(f"{text[:start]}damage{text[end:]}")
    return Example.of(grams, entailed, [2.0 * is_denied(text.lower(), start, end)], 4 * masked)


def stances_of(example: Example, weights: Weights) -> dict[Certainty, float]:
    """Return the probability of each stance."""
    return dict(zip(STANCES, softmax(list(example.scores(weights.matrices["stance"]))), strict=True))
