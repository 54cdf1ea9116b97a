"""The evaluation of a question file, as an asset whose checks are the targets."""

from pathlib import Path

import dagster as dg

from rag_assets.defs.checks import expected_errors_as_failures
from rag_assets.defs.orphans import holding_run_lock
from rag_assets.defs.resources import WorkspaceResource
from rag_query.library import Library
from rag_store.workspace.evaluations import TARGETS, Score


class EvaluationConfig(dg.Config):
    """The options of an evaluation run."""

    file: str | None = (
        None  # the question file; by default, the setting questions_file, and without that the accepted feedback
    )
    feedback: bool = False  # the accepted feedback, whatever the setting


@dg.asset(
    deps=["catalog"],
    group_name="library",
    check_specs=[
        dg.AssetCheckSpec(name, asset="evaluation", description=f"At least {target}.")
        for name, target in TARGETS.items()
    ],
)
def evaluation(
    context: dg.AssetExecutionContext, config: EvaluationConfig, workspace: WorkspaceResource
) -> dg.MaterializeResult:  # type: ignore[type-arg]  # Dagster knows only the bare name
    """One score for each measure of the answers to a question file, kept in the folder evaluations."""
    with (
        expected_errors_as_failures(),
        Library(workspace.open().home) as library,
        holding_run_lock(library.workspace, context.run.run_id),
    ):
        from rag_query.evaluation.scoring import evaluate  # ragas is optional, and slow to import

        file = None if config.feedback else config.file or library.workspace.settings.questions_file
        result = evaluate(library, Path(file).expanduser() if file else None)
    questions = {question.id: question.question for question in result.questions}
    return dg.MaterializeResult(
        metadata={
            **{score.name: score.value for score in result.scores if score.value is not None},
            "started": result.started.isoformat(),
            "methods": {score.name: score.method for score in result.scores},
            "worst": [questions[question_id] for question_id in result.worst],
        },
        check_results=[_check_result(score) for score in result.scores if score.target],
    )


def _check_result(score: Score) -> dg.AssetCheckResult:
    return dg.AssetCheckResult(
        check_name=score.name,
        passed=score.verdict == "met",
        severity=dg.AssetCheckSeverity.ERROR if score.count or score.errors else dg.AssetCheckSeverity.WARN,
        description=f"{score.verdict}: {score.method}",
        metadata=score.model_dump(include={"value", "count", "errors"}),
    )
