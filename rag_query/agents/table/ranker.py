"""Ranking one table's plans with the fitted weights."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from rag_query.agents.table.encoding import PLAN_FEATURES, ROLES, Encoded, encode
from rag_query.agents.table.enumeration import enumerate_plans
from rag_query.agents.table.evaluation import Result
from rag_query.agents.table.matching import Matcher
from rag_query.agents.table.network import Backend, Batch, score_plans
from rag_query.agents.table.plans import Plan
from rag_query.agents.table.sheets import Source
from rag_query.agents.table.wording import Floats, is_number

WEIGHTS = Path(__file__).with_name("ranker.npz")
NUMPY = Backend(
    relu=lambda array: np.maximum(array, 0),
    bag=lambda rows, indices: rows[indices].sum(-2),
    join=np.concatenate,
    amax=np.amax,
    drop=lambda array: array,
)


@dataclass(frozen=True)
class Ranked:
    """A value with the best of the plans that give it. `probability` is theirs together, within their table.

    `null` is the probability that the table does not answer. `cover` is how well the plan has each word.
    """

    plan: Plan
    result: Result
    probability: float
    logit: float
    null: float
    cover: Floats
    matcher: Matcher


class Ranker:
    def __init__(self, path: Path) -> None:
        with np.load(path) as stored:
            self.word_ids = {str(word): place for place, word in enumerate(stored["word_names"])}
            self.trait_ids = {str(name): place for place, name in enumerate(stored["trait_names"])}
            self.weights = {name: stored[name].astype(np.float32) for name in stored if not name.endswith("_names")}

    def rank(self, source: Source, matcher: Matcher) -> list[Ranked]:
        """Return the distinct values that the table's plans give, most probable first."""
        if not (plans := enumerate_plans(source, matcher)):
            return []
        encoded = encode(plans, matcher, self.weights["basis"])
        logits = score_plans(self.weights, batch_of([encoded], self.word_ids, self.trait_ids), NUMPY)[0].astype(float)
        total = np.logaddexp.reduce(logits, initial=0)
        groups: dict[object, list[int]] = {}
        for place in np.argsort(-logits):
            groups.setdefault(value_key(*plans[place]), []).append(place)
        ranked = [
            Ranked(
                *plans[best],
                float(np.exp(logits[[best, *rest]] - total).sum()),
                float(logits[best]),
                float(np.exp(-total)),
                encoded.cover[best],
                matcher,
            )
            for best, *rest in list(groups.values())[:20]
        ]
        return sorted(ranked, key=lambda value: -value.probability)


@cache
def load_ranker() -> Ranker:
    return Ranker(WEIGHTS)


def value_key(plan: Plan, result: Result) -> object:
    """Return what is equal for two plans that give the same answer, whether it was read or worked out."""
    if not isinstance(result, tuple):
        return round(result, 6)
    entry = plan.column.entries[plan.rows[0]] if plan.column and len(result) == 1 else None
    return round(entry.number, 6) if entry and entry.number is not None and entry.text == result[0] else result


def word_name(word: str) -> str:
    """Return the name under which a word's vector is learned. All numbers share one."""
    return "0" if is_number(word) and word[-1].isdigit() else word


def batch_of(tables: Sequence[Encoded], word_ids: Mapping[str, int], trait_ids: Mapping[str, int]) -> Batch:
    """Return the arrays padded to one size. A word or trait that was not learned gets id 0."""
    count = len(tables)
    words, labels, plans = (
        max(map(len, sizes)) for sizes in zip(*((t.words, t.label_features, t.slots) for t in tables), strict=True)
    )
    first = tables[0]
    batch = Batch(
        np.zeros((count, words), np.int64),
        np.zeros((count, words, first.word_vectors.shape[1]), np.float32),
        np.zeros((count, words, first.word_features.shape[1]), np.float32),
        np.zeros((count, words), np.float32),
        np.zeros((count, labels, first.label_vectors.shape[1]), np.float32),
        np.zeros((count, labels, first.label_features.shape[1]), np.float32),
        np.zeros((count, labels, words), np.float32),
        np.zeros((count, labels, words), np.float32),
        np.zeros((count, plans, first.traits.shape[1]), np.int64),
        np.zeros((count, plans, first.slots.shape[1]), np.int64),
        np.zeros((count, plans, words), np.float32),
        np.zeros((count, plans, words), np.float32),
        np.zeros((count, plans, PLAN_FEATURES), np.float32),
    )
    for place, table in enumerate(tables):
        size = len(table.words)
        arrays: tuple[np.ndarray, ...] = (
            np.array([word_ids.get(word_name(word), 0) for word in table.words]),
            table.word_vectors,
            table.word_features,
            np.ones(size),
            table.label_vectors,
            table.label_features,
            table.label_matches[:, :size],
            table.label_matches[:, size:],
            np.array([trait_ids.get(name, 0) for name in table.trait_names])[table.traits],
            table.slots.astype(np.int64) + place * labels * len(ROLES),
            table.cover[:, :size],
            table.cover[:, size:],
            table.plan_features,
        )
        for target, array in zip(batch, arrays, strict=True):
            target[(place, *map(slice, array.shape))] = array
    return batch
