"""Fits how similar two recommendations must be to count as one that recurs, to the invented, model-labelled recurring.tsv."""

import csv
import sys
from pathlib import Path

import numpy as np

sys.path.append(str(Path(__file__).parents[1] / "answers"))
from labelled import write_weights

from rag_store.models.embedder import Embedder
from rag_store.settings import Settings


def main() -> None:
    with Path(__file__).with_name("recurring.tsv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    vectors, groups = (
        np.array(Embedder(Settings()).embed([row["text"] for row in rows])),
        np.array([row["group"] for row in rows]),
    )
    pairs = np.triu_indices(len(rows), 1)
    similarities, is_same = (vectors @ vectors.T)[pairs], (groups[:, None] == groups)[pairs]
    order = np.argsort(-similarities)
    right = np.cumsum(is_same[order])
    precision, recall = right / np.arange(1, len(right) + 1), right / is_same.sum()
    best = np.argmax(
        precision * recall / (precision / 4 + recall + 1e-9)
    )  # a false group does more harm than a missed one
    write_weights("recurring", {"similarity": float(similarities[order][best])})
    print(
        f"Of the pairs that are grouped, {precision[best]:.2f} are right, and they are {recall[best]:.2f} of those that should be."
    )


if __name__ == "__main__":
    main()
