"""Fitting the classifiers of sentences' roles, of stances and of documents' kinds."""

import csv
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from labels import NAMES, Label, is_one_of
from scipy.sparse import csr_matrix, hstack
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score

from rag_assets.pipeline.facts.fitted import BUCKETS, Example
from rag_assets.pipeline.facts.report import Models, Sentence
from rag_assets.pipeline.facts.stance import STANCES, stance_example
from rag_assets.pipeline.facts.verdict import ROLES
from rag_store.language.text import stems

ROLE_INVERSE_PENALTY, STANCE_INVERSE_PENALTY = 0.3, 0.5
STATING_WEIGHT = 3  # sentences that state a field are rare


def as_matrix(examples: Sequence[Example]) -> csr_matrix:
    starts = np.cumsum([0, *(len(example.buckets) for example in examples)])
    columns = np.concatenate([example.buckets for example in examples]).astype(int)
    hashed = csr_matrix((np.ones(len(columns)), columns, starts), shape=(len(examples), BUCKETS))
    return hstack([hashed, csr_matrix(np.array([example.numbers for example in examples]))], format="csr")


def fit_classes(
    matrix: csr_matrix, classes: Sequence[int], inverse_penalty: float, balance: str | None = None
) -> np.ndarray:
    """Return a row of weights for each class, with its bias last."""
    classifier = LogisticRegression(C=inverse_penalty, max_iter=1000, class_weight=balance).fit(matrix, classes)
    return np.c_[classifier.coef_, classifier.intercept_]


def fit_roles(matrix: csr_matrix, roles: np.ndarray) -> np.ndarray:
    """Return a row of weights for each role, given for each sentence and role 1, 0, or -1 where it is to be left out."""
    rows = []
    for states in roles.T:
        classifier = LogisticRegression(
            C=ROLE_INVERSE_PENALTY,
            solver="liblinear",
            intercept_scaling=10,
            tol=1e-3,
            class_weight={1: STATING_WEIGHT},
            random_state=0,
        ).fit(matrix[states >= 0], states[states >= 0])
        rows.append(np.append(classifier.coef_[0], classifier.intercept_))
    return np.array(rows)


def roles_of(sentence: Sentence, label: Label, models: Models) -> list[int]:
    """Return, for each role, whether the sentence has it: 1, 0, or -1 if the labels do not say."""
    text, terms = sentence.text, set(stems(sentence.text))
    has = {name: any(set(stems(value)) <= terms for value in getattr(label, name) if stems(value)) for name in NAMES}
    is_cause, contributes = is_one_of(text, label.cause_quotes), is_one_of(text, label.contributing_quotes)
    names_the_mode = bool(label.true_modes.intersection(models.vocabulary.modes(text))) and not sentence.is_of_another
    is_mode = is_one_of(text, [mode.quote for mode in label.modes]) or (is_cause and names_the_mode)
    is_field = len(text.split()) < 14 and (":" in text or "|" in text)
    roles = {name: int(has[name]) for name in NAMES} | {
        # A part is named all over its report, and only the verdict says that it is the one that failed.
        "component": int(has["component"] and (is_cause or is_mode or is_field)) or -has["component"],
        "mode": int(is_mode) or -names_the_mode,
        "cause": int(is_cause),
        "contributing_cause": int(contributes and not is_cause),
        "recommendation": int(is_one_of(text, [recommendation.quote for recommendation in label.recommendations])),
    }
    return [roles[role] for role in ROLES]


def fit_stances(models: Models) -> np.ndarray:
    """Return the weights fitted to the invented, model-labelled stances.tsv, and print their accuracy."""
    with Path(__file__).with_name("stances.tsv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    plain = [row["sentence"].replace("[", "").replace("]", "") for row in rows]
    matrix = as_matrix(
        [
            stance_example(text, row["sentence"].index("["), row["sentence"].index("]") - 1, models)
            for row, text in zip(rows, plain, strict=True)
        ]
    )
    classes = [STANCES.index(row["stance"]) for row in rows]
    accuracy = cross_val_score(LogisticRegression(C=STANCE_INVERSE_PENALTY, max_iter=1000), matrix, classes).mean()
    print(f"stances: {accuracy:.2f} right of {len(rows)}, by five-fold cross-validation")
    return fit_classes(matrix, classes, STANCE_INVERSE_PENALTY)
