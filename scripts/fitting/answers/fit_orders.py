"""Fits the classifier of orders to a model, to the invented, model-labelled orders.tsv.

Give workspaces as arguments. A sample of their sentences serves as examples of what is no order.
"""

import csv
import random
import sys
from pathlib import Path

import numpy as np
from labelled import WEIGHTS
from scipy.sparse import csr_matrix
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_predict

from rag_query import Library
from rag_query.analysis.forms import question_vector
from rag_query.analysis.orders import MIN_WORDS
from rag_store.language.text import sentences
from rag_store.models.embedder import Embedder
from rag_store.settings import DEFAULT_EMBEDDER, Settings

INVERSE_PENALTY = 100
SENTENCES_PER_WORKSPACE = 1500


def sample_of(home: Path) -> list[str]:
    with Library(home) as library:
        found = {text for chunk in library.chunks() for text in sentences(chunk.text) if len(text.split()) >= MIN_WORDS}
    return random.Random(0).sample(sorted(found), min(len(found), SENTENCES_PER_WORKSPACE))


def main(homes: list[Path]) -> None:
    with Path(__file__).with_name("orders.tsv").open(encoding="utf-8") as file:
        rows = [
            (row["is_order"], row["sentence"]) for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
        ]
    rows += [("report", text) for home in homes for text in sample_of(home)]
    embedder, kinds = Embedder(Settings(embedder=DEFAULT_EMBEDDER)), np.array([kind for kind, _ in rows])
    vectors = csr_matrix(np.array([question_vector(text, embedder) for _, text in rows]))
    classifier = LogisticRegression(C=INVERSE_PENALTY, class_weight="balanced", max_iter=1000)
    taken = cross_val_predict(classifier, vectors, kinds == "yes", cv=StratifiedKFold(10, shuffle=True, random_state=0))
    for kind in dict.fromkeys(kinds):
        print(f"{kind}: {taken[kinds == kind].sum()} of {(kinds == kind).sum()} taken for orders when left out")
    classifier.fit(vectors, kinds == "yes")
    np.save(WEIGHTS / "orders.npy", np.c_[classifier.coef_, classifier.intercept_].astype(np.float16))


if __name__ == "__main__":
    main([Path(argument) for argument in sys.argv[1:]])
