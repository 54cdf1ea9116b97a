"""The results of evaluations, which are stored as JSON files beside the catalog."""

from datetime import datetime
from pathlib import Path
from typing import Literal

from pydantic import ValidationError

from rag_store.errors import Damaged
from rag_store.files.atomic import write_file
from rag_store.records import Record
from rag_store.workspace import Workspace

TARGETS = {"context_precision": 0.75, "context_recall": 0.70, "faithfulness": 0.85, "table_accuracy": 0.90}


class Score(Record):
    """One metric's result over a question file.

    `count` questions were scored. The metric failed for `errors` more, and those count as 0 against the target.
    """

    name: str
    method: str
    value: float | None
    count: int
    errors: int
    target: float | None
    verdict: Literal["met", "below", "not measured", "measured"]
    previous: float | None = None


class ScoredQuestion(Record):
    """One question of an evaluation, with the expected answer, the given answer and each metric's score or error."""

    id: str
    question: str
    kind: str | None
    expected: str
    status: str
    given: str
    scores: dict[str, float]
    errors: dict[str, str]


class Evaluation(Record):
    """The result of scoring one question file.

    `digest` is a hash of the questions, so that only runs of the same questions are compared. `worst` holds the ids of
    the worst questions.
    """

    started: datetime
    file: str
    digest: str
    llm_model: str | None
    judge_model: str | None
    passed: bool
    scores: list[Score]
    worst: list[str]
    questions: list[ScoredQuestion]


def save_evaluation(evaluation: Evaluation, workspace: Workspace) -> None:
    """Save an evaluation in the workspace, in a file named by its start time."""
    write_file(workspace.evaluations / f"{evaluation.started:%Y%m%dT%H%M%S%f}.json", evaluation.model_dump_json())


def load_evaluations(workspace: Workspace) -> list[Evaluation]:
    """Return the workspace's saved evaluations, oldest first."""
    return [read_evaluation(path) for path in sorted(workspace.evaluations.glob("*.json"))]


def read_evaluation(path: Path) -> Evaluation:
    try:
        return Evaluation.model_validate_json(path.read_bytes())
    except ValidationError as error:
        raise Damaged(path, error.errors()[0]["msg"]) from error
