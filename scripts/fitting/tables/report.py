"""How the ranker does on the documents that are left out of its fit."""

import zlib
from collections import defaultdict
from pathlib import PurePath
from statistics import fmean

import numpy as np

from rag_query.agents.table.network import score_plans
from rag_query.agents.table.ranker import NUMPY, Ranker, batch_of
from scripts.fitting.tables.examples import Example

HELD_OUT_SHARE = {".csv": 0.08, "": 0.05, ".md": 0.25}  # by suffix: WikiTableQuestions, invented, written by a model
REAL_HELD_OUT_SHARE = 0.65
SURE = 0.7


def is_held_out(paper: str) -> bool:
    return zlib.crc32(paper.encode()) % 1000 < 1000 * HELD_OUT_SHARE.get(PurePath(paper).suffix, REAL_HELD_OUT_SHARE)


def best_value(example: Example, ranker: Ranker) -> tuple[float, bool]:
    """Return the probability of the table's most probable value, and whether that value is right."""
    logits = score_plans(ranker.weights, batch_of([example.encoded], ranker.word_ids, ranker.trait_ids), NUMPY)[
        0
    ].astype(float)
    totals = np.bincount(example.groups, np.exp(logits - np.logaddexp.reduce(logits, initial=0)))
    return float(totals.max()), bool(example.right[example.groups == totals.argmax()].any())


def report(examples: list[Example], ranker: Ranker) -> str:
    """Return the accuracy with the best value always answering, and with only the sure ones."""
    by_question = defaultdict(list)
    for example in examples:
        by_question[id(example.asked), example.role == "cut"].append(example)
    answerable, declinable = [], []
    for (_, is_cut), own in by_question.items():
        probability, is_right = max(best_value(example, ranker) for example in own)
        if own[0].asked.kind == "table" and own[0].asked.answers and not is_cut:
            answerable.append((probability, is_right))
        elif not is_right:
            declinable.append(probability)
    sure = [is_right for probability, is_right in answerable if probability >= SURE]
    return (
        f"right {fmean([is_right for _, is_right in answerable] or [0]):.3f} of {len(answerable)}; "
        f"at {SURE}: answers {len(sure) / max(1, len(answerable)):.2f}, right {fmean(sure or [0]):.2f}, "
        f"declines {fmean([probability < SURE for probability in declinable] or [0]):.2f} of {len(declinable)} without an answer there"
    )
