"""Fits the classifiers of a question's form and of its kind of value to the invented, model-labelled examples.tsv.

It also fits the one of a record's fields to fields.tsv, whose examples are of the same origin. Question files given as arguments add examples of facts, and of yes or no.
"""

import csv
import json
import sys
from collections import Counter
from pathlib import Path
from typing import get_args

import numpy as np
from labelled import WEIGHTS
from scipy.sparse import csr_matrix
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_score

from rag_query.analysis.forms import FIELDS, Form, question_vector
from rag_query.analysis.value_kinds import ValueKind, kind_of
from rag_store.models.embedder import Embedder
from rag_store.settings import DEFAULT_EMBEDDER, Settings

INVERSE_PENALTY = 4
FACT_WEIGHT = 5


def fit(model: str, vectors: np.ndarray, labels: list[str], classes: tuple[str, ...]) -> None:
    """Write a row of weights for each class, and print the accuracy on examples left out."""
    counts, numbers = Counter(labels), [classes.index(label) for label in labels]
    # Rare classes are lifted part of the way, and facts are asked for far more often than the examples have them.
    weights = {
        classes.index(label): (max(counts.values()) / count) ** 0.5 * (FACT_WEIGHT if label == "fact" else 1)
        for label, count in counts.items()
    }
    classifier = LogisticRegression(
        C=INVERSE_PENALTY, max_iter=1000, class_weight=weights if model == "forms" else None
    )
    accuracy = cross_val_score(
        classifier, csr_matrix(vectors), numbers, cv=StratifiedKFold(shuffle=True, random_state=0)
    ).mean()
    classifier.fit(csr_matrix(vectors), numbers)
    assert len(classifier.classes_) == len(classes), "every class needs examples"
    np.save(WEIGHTS / f"{model}.npy", np.c_[classifier.coef_, classifier.intercept_].astype(np.float16))
    print(f"{model}: {accuracy:.3f} right of {len(labels)}, by five-fold cross-validation")


def examples_in(file: Path) -> list[dict[str, str]]:
    lines = map(json.loads, file.read_text("utf-8").splitlines())
    return [
        {
            "form": line.get("form", "fact"),
            "question": line["question"],
            "answer": "",
        }
        for line in lines
        if line["kind"] in ("needle", "table")
    ]


def rows_of(name: str) -> list[dict[str, str]]:
    with Path(__file__).with_name(name).open(encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def fit_fields(embedder: Embedder) -> None:
    examples = rows_of("fields.tsv")
    examples += [row | {"field": "cause"} for row in rows_of("examples.tsv") if row["form"] == "cause"]
    vectors = np.array([question_vector(example["question"], embedder) for example in examples])
    fit("fields", vectors, [example["field"] for example in examples], FIELDS)


def main(question_files: list[Path]) -> None:
    examples = rows_of("examples.tsv")
    examples += [example for file in question_files for example in examples_in(file)]
    embedder = Embedder(Settings(embedder=DEFAULT_EMBEDDER))
    vectors = np.array([question_vector(example["question"], embedder) for example in examples])
    fit("forms", vectors, [example["form"] for example in examples], get_args(Form))
    answered = [number for number, example in enumerate(examples) if example["answer"]]
    fit(
        "value_kinds",
        vectors[answered],
        [kind_of(examples[number]["answer"]) for number in answered],
        get_args(ValueKind),
    )
    fit_fields(embedder)


if __name__ == "__main__":
    main([Path(argument) for argument in sys.argv[1:]])
