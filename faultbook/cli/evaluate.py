"""The command `eval`."""

from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from faultbook.cli.options import Home, Json
from faultbook.cli.output import print_json, print_table, say
from rag_query.evaluation.questions import read_questions
from rag_query.library import Library
from rag_store.workspace.evaluations import Evaluation


def evaluate(
    file: Annotated[Path, typer.Argument(help="JSON Lines, or a CSV of question, answer, file and page.")],
    home: Home = None,
    as_json: Json = False,
) -> None:
    """Score the answers to a question file against the targets, and keep the scores."""
    with Library(home) as library:
        read_questions(file, library.documents())  # so that a faulty file is refused at once, and starts no run
    from rag_assets.workers.runs import Runs

    with closing(Runs(library.workspace)) as runs:
        evaluation = runs.evaluate(file.resolve())
    (print_json if as_json else _print)(evaluation)
    if not evaluation.passed:
        raise typer.Exit(1)


def _print(evaluation: Evaluation) -> None:
    def figure(value: float | None) -> str:
        return "" if value is None else f"{value:.3f}"

    print_table(
        ("Measure", "Score", "Before", "Target", "Verdict", "Questions", "Method"),
        (
            (
                one.name,
                figure(one.value),
                figure(one.previous),
                one.target,
                one.verdict if one.verdict != "measured" else "",
                f"{one.count}{f', {one.errors} failed' if one.errors else ''}",
                one.method,
            )
            for one in evaluation.scores
        ),
    )
    by_id = {one.id: one for one in evaluation.questions}
    if worst := [by_id[key] for key in evaluation.worst]:
        say("\nThe worst questions:", "bold")
        print_table(
            ("Id", "Question", "Expected", "Given", "Lost"),
            (
                (
                    one.id,
                    one.question,
                    one.expected[:60],
                    one.given[:60],
                    ", ".join(name for name, score in one.scores.items() if score < 1 and name != "answer_relevancy"),
                )
                for one in worst
            ),
        )
    for cause in dict.fromkeys(cause for one in evaluation.questions for cause in one.errors.values()):
        say(cause, "red", stderr=True)
