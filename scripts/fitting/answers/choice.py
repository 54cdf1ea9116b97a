"""Fitting a linear model that chooses among options, by the total probability that it gives the right ones."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize

from rag_query.linear import Features

Bounds = Mapping[str, tuple[float | None, float | None]]


@dataclass(frozen=True)
class Choice:
    """The options of one question, whether each is right, and the question's fold. At least one option is right."""

    options: Sequence[Features]
    is_right: Sequence[bool]
    fold: int


def fit_weights(choices: Sequence[Choice], penalty: float, bounds: Bounds | None = None) -> dict[str, float]:
    """Return the weights that make the right options most probable, with an L2 penalty.

    `bounds` has the lowest and highest weight of a feature, by the last part of its name.
    """
    options = [option for choice in choices for option in choice.options]
    names = sorted({name for option in options for name in option})
    features = np.array([[option.get(name, 0.0) for name in names] for option in options])
    is_right = np.concatenate([choice.is_right for choice in choices])
    question = np.repeat(np.arange(len(choices)), [len(choice.options) for choice in choices])

    def loss_and_gradient(weights: np.ndarray) -> tuple[float, np.ndarray]:
        powers = np.exp(np.clip(features @ weights, -200, 200))
        of_all, of_right = np.bincount(question, powers), np.bincount(question, powers * is_right)
        gradient = features.T @ (powers / of_all[question] - powers * is_right / of_right[question])
        return float(np.log(of_all / of_right).sum() + penalty * weights @ weights / 2), gradient + penalty * weights

    limits = [(bounds or {}).get(name.rpartition(".")[2], (None, None)) for name in names]
    fitted = minimize(loss_and_gradient, np.zeros(len(names)), jac=True, method="L-BFGS-B", bounds=limits).x
    return dict(zip(names, map(float, fitted), strict=True))


def weights_without_each_fold(
    choices: Sequence[Choice], penalty: float, bounds: Bounds | None = None
) -> dict[int, dict[str, float]]:
    """Return, for each fold, the weights fitted to the other folds."""
    folds = {choice.fold for choice in choices}
    return {fold: fit_weights([choice for choice in choices if choice.fold != fold], penalty, bounds) for fold in folds}
