"""Labelled questions to fit on, and the toolkit that answers them with every model call cached on disk."""

import argparse
import hashlib
import json
import sqlite3
import zlib
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from threading import Lock

import numpy as np

from rag_query.evaluation.questions import Question, read_questions
from rag_query.filters import Filters, one_document
from rag_query.toolkit import Toolkit
from rag_store.catalog.reader import Catalog
from rag_store.index import open_index
from rag_store.models.runtime import Model
from rag_store.models.signature import Array, Inputs
from rag_store.records import LiveDocument
from rag_store.workspace import Workspace

WEIGHTS = Path(__file__).resolve().parents[3] / "rag_query" / "weights"
FOLDS = 5


@dataclass(frozen=True)
class Labelled:
    """A question with the document that it is about, if any, and the name of its set."""

    question: Question
    document: LiveDocument | None
    filters: Filters
    kit: Toolkit
    set_name: str

    @property
    def fold(self) -> int:
        """Return its fold. All the questions on a document share one, so that a fold's documents are unseen."""
        return zlib.crc32((self.document.file if self.document else self.question.id).encode()) % FOLDS


def labelled_from_arguments(description: str | None) -> list[Labelled]:
    """Return the questions of the sets that the command line names."""
    parser = argparse.ArgumentParser(description=description)
    pair = {"nargs": 2, "action": "append", "default": [], "type": Path, "metavar": ("HOME", "QUESTIONS")}
    parser.add_argument("--set", help="a workspace, and a question file whose questions say which report", **pair)  # type: ignore[arg-type]
    parser.add_argument("--held-set", help="the same, for questions that must be held to their `doc`", **pair)  # type: ignore[arg-type]
    parser.add_argument("--cache", type=Path, required=True, help="a file that keeps the models' outputs between runs")
    arguments = parser.parse_args()
    return [
        labelled
        for sets, is_held in ((arguments.set, False), (arguments.held_set, True))
        for home, file in sets
        for labelled in _read_set(file, _cached_kit(home, arguments.cache), is_held=is_held)
    ]


def write_weights(model: str, weights: dict[str, float]) -> None:
    rounded = {name: round(weight, 4) for name, weight in sorted(weights.items())}
    (WEIGHTS / f"{model}.json").write_text(json.dumps(rounded, indent=1) + "\n")


def _read_set(file: Path, kit: Toolkit, *, is_held: bool) -> list[Labelled]:
    """Return a question file's questions. A line's `doc`, or else its evidence, says which document it is about."""
    catalog, lines = kit.catalog, [json.loads(line) for line in file.read_text("utf-8").splitlines()]
    labelled = []
    for question, line in zip(read_questions(file, catalog.documents), lines, strict=True):
        name = line.get("doc") or next((place.file for place in question.evidence), None)
        document = catalog.live_among([one_document(name, catalog.documents)])[0] if name else None
        labelled.append(Labelled(question, document, Filters(doc=name if is_held else None), kit, file.parent.name))
    return labelled


@cache
def _cached_kit(home: Path, cache_file: Path) -> Toolkit:
    workspace = Workspace.open(home)
    kit = Toolkit(workspace, Catalog(workspace), lambda: open_index(workspace))
    settings = workspace.settings
    for name, user in (
        (settings.reranker, kit.reranker),
        (settings.reader, kit.reader),
        (settings.witness, kit.witness),
    ):
        user.model = with_cache(user.model, name, cache_file)  # type: ignore[union-attr]
    return kit


def with_cache(model: Model, name: str, cache_file: Path) -> Model:
    """Return the model with its outputs kept in a SQLite file, since running the models is nearly all of a fit's time."""
    database, lock = sqlite3.connect(cache_file, timeout=60, check_same_thread=False, isolation_level=None), Lock()
    database.executescript(
        "PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF; CREATE TABLE IF NOT EXISTS outputs (key PRIMARY KEY, output)"
    )

    def run_one(inputs: Inputs) -> Array:
        key = hashlib.sha256(name.encode() + b"".join(array.tobytes() for array in inputs.values())).digest()
        with lock:
            stored = database.execute("SELECT output FROM outputs WHERE key = ?", [key]).fetchone()
        if stored:
            return np.array(json.loads(stored[0]), np.float32)
        output = model.run_one(inputs)
        with lock:
            database.execute("INSERT OR IGNORE INTO outputs VALUES (?, ?)", [key, json.dumps(output.tolist())])
        return output

    return replace(model, run_one=run_one)
