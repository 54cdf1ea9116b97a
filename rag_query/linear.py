"""Linear models over named features. scripts/fitting writes their weights into rag_query/weights."""

import json
from collections.abc import Mapping, Sequence
from functools import cache
from importlib.resources import files

import numpy as np

Features = Mapping[str, float]


@cache
def load_weights(model: str) -> dict[str, float]:
    """Return a model's weight for each feature name."""
    weights: dict[str, float] = json.loads((files("rag_query") / "weights" / f"{model}.json").read_text("utf-8"))
    return weights


def weighted_sum(weights: Features, features: Features) -> float:
    """Return the score of one set of features. A feature that has no weight counts for nothing."""
    return sum(weights.get(name, 0.0) * value for name, value in features.items())


def softmax(scores: Sequence[float]) -> list[float]:
    """Return the probabilities that a list of scores stands for."""
    powers = np.exp(np.array(scores) - max(scores, default=0.0))
    return [float(power) for power in powers / (powers.sum() or 1)]
