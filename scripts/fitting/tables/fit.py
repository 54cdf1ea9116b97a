"""Fit the ranker on the examples that prepare.py made, and report on the documents that were left out."""

import argparse
import gc
import pickle
import time
from collections import Counter, defaultdict
from pathlib import Path
from random import Random

import numpy as np
import torch
from torch.nn import functional

from rag_query.agents.table.encoding import PLAN_FEATURES, ROLES
from rag_query.agents.table.features import LABEL_FEATURES, WORD_FEATURES
from rag_query.agents.table.network import WINDOW, Backend, Batch, score_plans
from rag_query.agents.table.ranker import WEIGHTS, Ranker, batch_of, word_name
from scripts.fitting.tables.examples import Example
from scripts.fitting.tables.prepare import DIRECTIONS
from scripts.fitting.tables.report import is_held_out, report

WORD, CONTEXT, LABEL, PLAN, DEEP = 40, 48, 64, 64, 32
BATCH, LEARNING_RATE, DECAY, DROPOUT, WORD_DROPOUT = 32, 4e-3, 0.05, 0.15, 0.08
FEWEST_DOCUMENTS = 6  # in which a word must occur to get a vector of its own
UNREACHED_WEIGHT = 0.3  # of a table that answers its question by no plan

TORCH = Backend(
    relu=torch.relu,
    bag=lambda rows, indices: functional.embedding_bag(indices.flatten(0, 1), rows, mode="sum").unflatten(
        0, indices.shape[:2]
    ),
    join=torch.cat,
    amax=torch.amax,
    drop=lambda tensor: functional.dropout(tensor, DROPOUT),
)


def new_weights(words: int, traits: int) -> dict[str, torch.Tensor]:
    label_inputs = LABEL_FEATURES + DIRECTIONS
    shapes = {
        "words": (words, WORD), "word_vectors": (DIRECTIONS, WORD), "word_features": (WORD_FEATURES, WORD),
        "window": (WINDOW * WORD, CONTEXT), "question": (3 * CONTEXT, PLAN),
        "label": (label_inputs + 2 * CONTEXT, LABEL), "label_key": (label_inputs, LABEL), "label_query": (PLAN, LABEL),
        "roles": (LABEL, len(ROLES) * PLAN), "traits": (traits, PLAN), "gate": (PLAN, PLAN),
        "unspelled": (CONTEXT, PLAN), "unmeant": (CONTEXT, PLAN), "plan_features": (PLAN_FEATURES, PLAN),
        "plan_question": (PLAN, PLAN), "deep": (PLAN, DEEP), "out": (DEEP, 1), "skip": (PLAN, 1),
        "cross": (WORD, PLAN), "null": (PLAN, DEEP), "null_out": (DEEP, 1),
    }  # fmt: skip
    small = {"words": 0.1, "traits": 0.1, "unspelled": 0.02, "unmeant": 0.02, "cross": 0.03}
    weights = {name: torch.randn(shape) * small.get(name, 0.6 / shape[0] ** 0.5) for name, shape in shapes.items()}
    biases = {"window": CONTEXT, "question": PLAN, "label": LABEL, "plan": PLAN, "deep": DEEP}
    weights |= {f"{name}_bias": torch.zeros(size) for name, size in biases.items()}
    return {name: tensor.requires_grad_() for name, tensor in weights.items()}


def vocabularies(examples: list[Example]) -> tuple[list[str], list[str]]:
    """Return the words and traits that are common enough to learn, each list after a name for all the rest."""
    documents = defaultdict(set)
    for example in examples:
        for word in example.encoded.words:
            documents[word_name(word)].add(example.paper)
    traits = Counter(name for example in examples for name in example.encoded.trait_names)
    words = sorted(word for word, papers in documents.items() if len(papers) >= FEWEST_DOCUMENTS)
    return ["?", *words], ["?", *sorted(name for name, count in traits.items() if count >= 5)]


def loss_of(weights: dict[str, torch.Tensor], examples: list[Example], ids: list[dict[str, int]]) -> torch.Tensor:
    """Return the negative log of the probability of the right plans, or of the null option where there are none."""
    batch = Batch(*map(torch.from_numpy, batch_of([example.encoded for example in examples], *ids)))
    batch = batch._replace(word_ids=batch.word_ids * (torch.rand(batch.word_ids.shape) > WORD_DROPOUT))
    logits = functional.pad(score_plans(weights, batch, TORCH), (1, 0))
    is_plan, is_right = np.zeros((2, *logits.shape), bool)
    for place, example in enumerate(examples):
        is_plan[place, : len(example.right) + 1] = True
        is_right[place, : len(example.right) + 1] = [not example.right.any(), *example.right]
    every, right = (logits.masked_fill(torch.from_numpy(~mask), -1e4).logsumexp(1) for mask in (is_plan, is_right))
    importance = [UNREACHED_WEIGHT if _is_unreached(example) else 1.0 for example in examples]
    return ((every - right) * torch.tensor(importance)).sum() / BATCH


def _is_unreached(example: Example) -> bool:
    """Return whether a document's only table holds the answer, though no plan gives it."""
    is_only_table = Path(example.paper).suffix in ("", ".csv")
    return is_only_table and example.role == "other" and bool(example.asked.answers)


def batches(examples: list[Example], random: Random) -> list[list[Example]]:
    """Return shuffled batches, each of examples with about as many plans, so that little is padding."""
    ordered = sorted(examples, key=lambda example: len(example.right) * random.uniform(0.8, 1.25))
    groups = [ordered[start : start + BATCH] for start in range(0, len(ordered), BATCH)]
    return random.sample(groups, len(groups))


def fit(examples: list[Example], epochs: int) -> dict[str, np.ndarray]:
    torch.manual_seed(0)
    random, names = Random(0), vocabularies(examples)
    ids = [{name: place for place, name in enumerate(own)} for own in names]
    weights = new_weights(*map(len, names))
    optimiser = torch.optim.AdamW(weights.values(), LEARNING_RATE, weight_decay=DECAY, fused=True)
    steps = epochs * len(batches(examples, random))
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, LEARNING_RATE, total_steps=steps, pct_start=0.1, anneal_strategy="linear", cycle_momentum=False
    )
    for epoch in range(epochs):
        losses = []
        for group in batches(examples, random):
            optimiser.zero_grad()
            (loss := loss_of(weights, group, ids)).backward()
            torch.nn.utils.clip_grad_norm_(weights.values(), 2.0)
            optimiser.step()
            schedule.step()
            losses.append(loss.item())
        print(f"epoch {epoch + 1}: loss {np.mean(losses):.3f} after {time.process_time():.0f} s", flush=True)
    arrays = {name: tensor.detach().numpy().astype(np.float16) for name, tensor in weights.items()}
    return arrays | {"word_names": np.array(names[0]), "trait_names": np.array(names[1])}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cache", type=Path)
    parser.add_argument("--epochs", type=int, default=6)
    parser.add_argument("--twice", nargs="*", default=[], help="the sets that are shown twice in each epoch")
    parser.add_argument("--out", type=Path, default=WEIGHTS)
    options = parser.parse_args()
    gc.disable()
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    sets: dict[str, list[Example]] = {
        path.stem: pickle.loads(path.read_bytes()) for path in sorted(options.cache.glob("*.examples"))
    }
    fitted = [
        example
        for name, examples in sets.items()
        for example in examples * (1 + (name in options.twice))
        if not is_held_out(example.paper)
    ]
    basis = pickle.loads((options.cache / "basis.pickle").read_bytes())
    np.savez_compressed(options.out, allow_pickle=False, basis=basis, **fit(fitted, options.epochs))
    ranker = Ranker(options.out)
    for name, examples in sets.items():
        if held_out := [example for example in examples if is_held_out(example.paper)]:
            print(f"{name:11}", report(held_out, ranker))


if __name__ == "__main__":
    main()
