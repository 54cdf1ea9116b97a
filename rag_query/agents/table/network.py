"""The ranker's network. It is written once, for NumPy arrays here and for tensors in the fitting script."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from rag_query.agents.table.encoding import ROLES

Tensor = Any
WINDOW = 5


class Backend(NamedTuple):
    """What NumPy and torch spell differently. `bag` sums the rows of a matrix that each list of indices names."""

    relu: Callable[[Tensor], Tensor]
    bag: Callable[[Tensor, Tensor], Tensor]
    join: Callable[[list[Tensor], int], Tensor]
    amax: Callable[[Tensor, int], Tensor]
    drop: Callable[[Tensor], Tensor]


class Batch(NamedTuple):
    """Padded arrays whose first axis is the question. `slots` count through the labels of the whole batch."""

    word_ids: Tensor
    word_vectors: Tensor
    word_features: Tensor
    is_word: Tensor
    label_vectors: Tensor
    label_features: Tensor
    spelled: Tensor
    meant: Tensor
    traits: Tensor
    slots: Tensor
    cover_spelled: Tensor
    cover_meant: Tensor
    plan_features: Tensor


def score_plans(weights: Mapping[str, Tensor], batch: Batch, backend: Backend) -> Tensor:
    """Return each plan's logit against the option that the table does not answer, whose own logit is 0."""
    relu, count = backend.relu, batch.slots.shape[0]
    words, question, bag = _read_question(weights, batch, backend)
    labels = _read_labels(weights, batch, words, question, backend)
    roles = (labels @ weights["roles"]).reshape(count * labels.shape[1] * len(ROLES), -1)
    parts = backend.bag(roles, batch.slots) + backend.bag(weights["traits"], batch.traits)
    unused = ((1 - batch.cover_spelled) @ (words @ weights["unspelled"])) + (
        (1 - batch.cover_meant**2) @ (words @ weights["unmeant"])
    )
    hidden = parts * (1 + question @ weights["gate"]) + unused + batch.plan_features @ weights["plan_features"]
    hidden = relu(hidden + question @ weights["plan_question"] + weights["plan_bias"])
    deep = relu(hidden @ weights["deep"] + weights["deep_bias"])
    null = relu(question @ weights["null"]) @ weights["null_out"]
    return (deep @ weights["out"] + hidden @ weights["skip"] + parts @ (bag @ weights["cross"])[:, :, None] - null)[
        :, :, 0
    ]


def _read_question(weights: Mapping[str, Tensor], batch: Batch, backend: Backend) -> tuple[Tensor, Tensor, Tensor]:
    """Return a vector for each word among its neighbours, one for the whole question, and its words' plain sum."""
    is_word, length = batch.is_word[:, :, None], batch.word_ids.shape[1]
    learned = backend.bag(weights["words"], batch.word_ids[:, :, None]) + batch.word_vectors @ weights["word_vectors"]
    plain = (backend.drop(learned) + batch.word_features @ weights["word_features"]) * is_word
    margin = [plain[:, :1] * 0] * (WINDOW // 2)
    padded = backend.join([*margin, plain, *margin], 1)
    windows = backend.join([padded[:, start : start + length] for start in range(WINDOW)], 2)
    words = backend.relu(windows @ weights["window"] + weights["window_bias"]) * is_word
    pooled = backend.join([backend.amax(words, 1), words.sum(1) / is_word.sum(1), words[:, 0]], 1)
    question = backend.relu(backend.drop(pooled) @ weights["question"] + weights["question_bias"])
    return words, question[:, None], plain.sum(1) / 4


def _read_labels(
    weights: Mapping[str, Tensor], batch: Batch, words: Tensor, question: Tensor, backend: Backend
) -> Tensor:
    """Return a vector for each label, from its features, its meaning and the words around those that it matches."""
    contexts = [(match @ words) / (match.sum(2)[:, :, None] + 0.5) for match in (batch.spelled, batch.meant**3)]
    vectors = backend.drop(batch.label_vectors)
    inputs = backend.join([batch.label_features, vectors, *contexts], 2)
    fit = (backend.join([batch.label_features, vectors], 2) @ weights["label_key"]) * (
        question @ weights["label_query"]
    )
    labels = backend.relu(inputs @ weights["label"] + fit + weights["label_bias"])
    return backend.join([labels[:, :1] * 0, labels[:, 1:]], 1)
