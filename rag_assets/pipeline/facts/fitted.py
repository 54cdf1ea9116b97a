"""The fitted weights, and the arbiter that turns candidates' features into probabilities."""

import json
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from typing import Literal

import numpy as np

from rag_assets.pipeline.facts.report import Report, Sentence
from rag_query.linear import Features, softmax, weighted_sum
from rag_store.models.signature import Array

BUCKETS = 1 << 14
NONE = {"none": 1.0}  # the features of the option that no candidate is right


@dataclass(frozen=True)
class Weights:
    """All weights. Each matrix has a row for each class. `arbiters` has each field's weights by feature name.

    `thresholds` has the least confidence for a field's value to be "shown" or "confirmed", in a short or a long report.
    """

    matrices: dict[str, Array] = field(default_factory=dict)
    arbiters: dict[str, dict[str, float]] = field(default_factory=dict)
    thresholds: dict[str, float] = field(default_factory=dict)

    def least(self, name: str, use: Literal["shown", "confirmed"], report: Report) -> float:
        return self.thresholds[f"{name} {use} {report.size}"]


@cache
def load_weights() -> Weights:
    with (files(__package__) / "weights.npz").open("rb") as file:
        matrices = {name: matrix.astype(np.float32) for name, matrix in np.load(file).items()}
    return Weights(matrices, **json.loads((files(__package__) / "arbiters.json").read_text("utf-8")))


@dataclass(frozen=True)
class Example:
    """What a classifier sees: the buckets of some hashed words, and a vector of further numbers."""

    buckets: list[int]
    numbers: Array

    @classmethod
    def of(cls, grams: Iterable[str], *numbers: Sequence[float] | Array) -> "Example":
        buckets = sorted({zlib.crc32(gram.encode()) % BUCKETS for gram in grams})
        return cls(buckets, np.concatenate([np.zeros(0), *numbers], dtype=np.float32))

    def scores(self, matrix: Array) -> Array:
        """Return each class's score. The matrix has a column for each bucket, then for each number, then the bias."""
        return np.asarray(matrix[:, self.buckets].sum(axis=1) + matrix[:, BUCKETS:-1] @ self.numbers + matrix[:, -1])


@dataclass(frozen=True)
class Candidate:
    """A possible value of a field, and the sentence that it comes from. Candidates with the same `key` agree."""

    value: str
    sentence: Sentence | None
    features: Features
    key: str = ""


def judge(candidates: Sequence[Candidate], weights: Features) -> tuple[Candidate, float] | None:
    """Return the most probable candidate, with the probability that it or one that agrees with it is right."""
    *chances, _ = softmax(
        [weighted_sum(weights, features) for features in (*(one.features for one in candidates), NONE)]
    )
    totals: dict[str, float] = {}
    for candidate, chance in zip(candidates, chances, strict=True):
        totals[candidate.key] = totals.get(candidate.key, 0.0) + chance
    best = max(zip(candidates, chances, strict=True), key=lambda pair: (totals[pair[0].key], pair[1]), default=None)
    return (best[0], totals[best[0].key]) if best else None


def meaning_features(vector: Array) -> dict[str, float]:
    """Return a text's vector as features, by which an arbiter learns what its field's values are like."""
    return {f"meaning {place}": 3 * float(value) for place, value in enumerate(vector)}
