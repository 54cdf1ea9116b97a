"""Classifying a question: what form of reply it wants, what kind of value, and which field of a case's record."""

import re
import zlib
from functools import cache
from importlib.resources import files
from itertools import pairwise
from typing import Literal, get_args

import numpy as np

from rag_query.analysis.value_kinds import ValueKind
from rag_query.linear import softmax
from rag_store.language.text import STOPWORDS, stem, words
from rag_store.models.embedder import Embedder
from rag_store.models.signature import Array
from rag_store.records import CaseField, FactKind

Form = Literal[
    "fact", "yes_no", "cause", "summary", "timeline", "comparison", "precedents", "figure", "table", "case", "client"
]
FIELDS = ("none", *get_args(CaseField), *(kind for kind in get_args(FactKind) if kind != "kind"))
WORD_BUCKETS = 4096
AUXILIARY = r"(?:is|are|was|were|do|does|did|has|have|had|can|could|will|would)"


def question_vector(question: str, embedder: Embedder) -> Array:
    """Return the question's meaning as the default embedder gives it, followed by its hashed words and word pairs.

    The embedder alone tells subjects apart better than it tells "did it fail" from "why did it fail".
    """
    tokens = words(question)
    stems = ["^", *(stem(word) if word.isalpha() else "0" for word in tokens), "$"]
    # The skeleton keeps the small words, and only the endings of the others.
    skeleton = [
        "^",
        *(word if word in STOPWORDS else f"-{word[-2:] if word.endswith(('ed', 'ly')) else ''}" for word in tokens),
        "$",
    ]
    grams = {
        *stems,
        *map(" ".join, pairwise(stems)),
        *map("/".join, pairwise(skeleton)),
        "/".join(skeleton[:3]),
        "/".join(skeleton[:4]),
    }
    counts = np.zeros(WORD_BUCKETS, np.float32)
    counts[[zlib.crc32(gram.encode()) % WORD_BUCKETS for gram in grams]] = 1 / 2
    return np.concatenate([np.array(embedder.embed_query(question), np.float32), counts])


def forms_of(vector: Array) -> dict[Form, float]:
    """Return, for each form of reply, the probability that a question wants it."""
    return dict(zip(get_args(Form), softmax(class_scores("forms", vector)), strict=True))


def form_of(vector: Array) -> Form:
    """Return the form of reply that a question most probably wants."""
    return most_probable(forms_of(vector))


def most_probable(forms: dict[Form, float]) -> Form:
    return max(forms, key=forms.__getitem__)


def settled_forms(question: str, predicted: dict[Form, float]) -> dict[Form, float]:
    """Return the predicted probabilities, corrected where grammar settles whether the question wants yes or no."""
    opening = re.match(rf"(?i)(?:[^,]*, )?{AUXILIARY}\b(?! (?:you|we|i)\b)", question)
    is_open = re.search(r"(?i)\b(?:wh(?:at|ich|o[ms]?e?|y)|how)\b|(?:^|, )whe(?:n|re)\b", question)
    if opening and not is_open and " or " not in question and most_probable(predicted) != "precedents":
        return {"yes_no": 1.0}
    if is_open and not opening:
        return predicted | {"yes_no": 0.0, "fact": predicted["fact"] + predicted["yes_no"]}
    return predicted


def value_kinds_of(vector: Array) -> dict[ValueKind, float]:
    """Return, for each kind of value, the probability that a question asks for one."""
    return dict(zip(get_args(ValueKind), softmax(class_scores("value_kinds", vector)), strict=True))


def field_asked_for(question: str, embedder: Embedder) -> str | None:
    """Return the field of a case's record that the question asks for as a whole, or None."""
    field = FIELDS[int(np.argmax(class_scores("fields", question_vector(question, embedder))))]
    return None if field == "none" else field


def class_scores(model: str, vector: Array) -> list[float]:
    """Return each class's score by the classifier of this name."""
    return [float(score) for score in _matrix(model) @ np.append(vector, 1)]


@cache
def _matrix(model: str) -> Array:
    """Return a row of weights for each class, with its bias last."""
    with (files("rag_query") / "weights" / f"{model}.npy").open("rb") as file:
        return np.asarray(np.load(file), np.float32)
