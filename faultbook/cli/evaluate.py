"""The command `eval`."""

from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from faultbook.cli.options import Home, Json
from faultbook.cli.output import print_json, print_table, say
from rag_query.evaluation.questions import read_questions
from rag_query.evaluation.reported import accepted_feedback
from rag_query.library import Library
from rag_store.workspace.evaluations import Evaluation


def evaluate(
    file: Annotated[
        Path | None, typer.Argument(help="JSON Lines, or a CSV of question, answer, file and page.")
    ] = None,
    home: Home = None,
    as_json: Json = False,
) -> None:
    """Score the answers to a question file, or else to the accepted feedback, against the targets, and keep the scores."""
    with Library(home) as library:
        # So that a faulty file is refused at once, and starts no run.
        read_questions(file, library.documents()) if file else accepted_feedback(library)
    from rag_assets.workers.runs import Runs

    with closing(Runs(library.workspace)) as runs:
        evaluation = runs.evaluate(file and file.resolve())
    (print_json if as_json else _print_evaluation)(evaluation)
    if not evaluation.passed:
        raise typer.Exit(1)


def _print_evaluation(evaluation: Evaluation) -> None:
    def format_score(value: float | None) -> str:
        return "" if value is None else f"{value:.3f}"

    print_table(
        ("Measure", "Score", "Before", "Target", "Verdict", "Questions", "Method"),
        (
            (
                score.name,
                format_score(score.value),
                format_score(score.previous),
                score.target,
                score.verdict if score.verdict != "measured" else "",
                f"{score.count}{f', {score.errors} failed' if score.errors else ''}",
                score.method,
            )
            for score in evaluation.scores
        ),
    )
    by_id = {question.id: question for question in evaluation.questions}
    if worst := [by_id[key] for key in evaluation.worst]:
        say("\nThe worst questions:", "bold")
        print_table(
            ("Id", "Question", "Expected", "Given", "Lost"),
            (
                (
                    question.id,
                    question.question,
                    question.expected[:60],
                    question.given[:60],
                    ", ".join(
                        name for name, value in question.scores.items() if value < 1 and name != "answer_relevancy"
                    ),
                )
                for question in worst
            ),
        )
    for cause in dict.fromkeys(cause for question in evaluation.questions for cause in question.errors.values()):
        say(cause, "red", stderr=True)
