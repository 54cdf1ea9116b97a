"""Turn labelled questions into examples for fit.py: one file for each set, in the cache folder."""

import argparse
import gc
import pickle
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from random import Random
from typing import TypeVar

import numpy as np

from rag_query.agents.table.layout import source_of
from rag_query.agents.table.wording import Floats, WordVectors, label_words
from rag_store.workspace import Workspace
from scripts.fitting.tables.corpus import Labelled, Paper, read_paper, read_suite, read_wikitables
from scripts.fitting.tables.examples import Builder
from scripts.fitting.tables.inventions import QUANTITIES, TITLE_WORDS, invent_document
from scripts.fitting.tables.phrasing import with_aside
from scripts.fitting.tables.report import is_held_out
from scripts.fitting.tables.templates import ask

DIRECTIONS = 48
T = TypeVar("T")


def cached(path: Path, make: Callable[[], T]) -> T:
    if not path.exists():
        path.write_bytes(pickle.dumps(make()))
    made: T = pickle.loads(path.read_bytes())
    return made


def main_directions(papers: list[Paper], vectors: WordVectors) -> Floats:
    """Return the projection onto the principal components of the words in questions and quantities."""
    texts = [asked.question for paper in papers for asked in paper.questions]
    texts += [
        name
        for quantity in QUANTITIES
        for name in (quantity.label, *quantity.other_names, *quantity.high, *quantity.low)
    ]
    rows = vectors(sorted({word for text in texts for word in label_words(text) if word.isalpha()}))
    _, sizes, directions = np.linalg.svd(rows - rows.mean(0), full_matrices=False)
    return np.asarray(directions[:DIRECTIONS].T / sizes[:DIRECTIONS] * np.sqrt(len(rows)) / 2, np.float32)


def templated(papers: list[Paper], count: int, random: Random) -> Iterator[Paper]:
    """Yield the documents' tables one by one, each with up to `count` questions from templates."""
    for paper in papers:
        for table, nearby in paper.tables:
            if len(table.cells) < 300 and (source := source_of(table, nearby)):
                questions = [asked for _ in range(count) if (asked := ask(source, random))]
                context = [word for word in nearby.split()[:12] if len(word) > 3] + random.sample(TITLE_WORDS, 2)
                for asked in random.sample(questions, len(questions) // 4):
                    asked.question = with_aside(asked.question, context, random)
                yield Paper(paper.name, [(table, nearby)], questions)


def invented(count: int, random: Random) -> Iterator[Paper]:
    """Yield invented tables with questions. One that asks for the opposite of its table's caption has no answer."""
    for number in range(count):
        markdown, twin = invent_document(random)
        for paper in templated([read_paper(f"invented-{number}", markdown)], 6, random):
            yield replace(paper, questions=[_qualified(asked, twin, random) for asked in paper.questions])


def _qualified(asked: Labelled, twin: tuple[str, str] | None, random: Random) -> Labelled:
    if not twin or (side := random.randrange(3)) == 2:
        return asked
    question = random.choice(["{0} {1}", "{1}: {0}", "{0} for the {1} one"]).format(
        asked.question.rstrip("?"), twin[side]
    )
    return Labelled(question, []) if side else replace(asked, question=question)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cache", type=Path)
    parser.add_argument("--wikitables", type=Path, required=True, help="the git directory of WikiTableQuestions")
    parser.add_argument("--leave-out", type=Path, required=True, help="a folder of Markdown tables that are tested on")
    parser.add_argument("--suite", type=Path, nargs="+", required=True, help="folders with questions.jsonl")
    parser.add_argument("--workspace", type=Path, nargs="*", default=[], help="where the suites' PDFs are ingested")
    parser.add_argument("--invented", type=int, default=1200, help="how many tables to invent")
    parser.add_argument("--only", nargs="*", help="the sets to make again")
    options = parser.parse_args()
    vectors, cache = WordVectors(Workspace.open(options.cache).settings), options.cache
    vectors.known = cached(cache / "vectors.pickle", dict)
    wanted = not options.only or "wikitables" in options.only or not (cache / "basis.pickle").exists()
    read = partial(read_wikitables, options.wikitables, options.leave_out)
    wiki = cached(cache / "wikitables.papers", read) if wanted else []
    sets = {folder.name: read_suite(folder, options.workspace) for folder in options.suite}
    written = [paper for papers in sets.values() for paper in papers]
    basis = cached(cache / "basis.pickle", partial(main_directions, written + wiki[::8], vectors))
    random = Random(0)
    gc.freeze()
    gc.set_threshold(200_000, 50, 100)
    makers = {name: partial(iter, papers) for name, papers in (sets | {"wikitables": wiki}).items()}
    makers["invented"] = partial(invented, options.invented, random)
    makers["templated"] = partial(templated, [paper for paper in written if not is_held_out(paper.name)], 14, random)
    for name in options.only or makers:
        started, builder = time.process_time(), Builder(vectors, basis, random)
        cut_share = {"wikitables": 0.0, "invented": 0.3, "templated": 0.2}.get(name, 1.0)
        examples = [example for paper in makers[name]() for example in builder.examples(paper, cut_share)]
        (cache / f"{name}.examples").write_bytes(pickle.dumps(examples))
        (cache / "vectors.pickle").write_bytes(pickle.dumps(vectors.known))
        asked = {id(example.asked) for example in examples if example.asked.kind == "table" and example.asked.answers}
        reached = sum(example.role == "own" and example.asked.kind == "table" for example in examples) / max(
            1, len(asked)
        )
        plans = sum(len(example.right) for example in examples) / max(1, len(examples))
        print(
            f"{name}: {len(examples)} examples of {plans:.0f} plans, {reached:.2f} reached, {time.process_time() - started:.0f} s",
            flush=True,
        )


if __name__ == "__main__":
    main()
