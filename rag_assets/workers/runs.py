"""Running our jobs in this process, on the workspace's Dagster instance."""

from collections.abc import Collection, Sequence
from contextlib import ExitStack
from functools import cache
from pathlib import Path
from typing import Any, cast

import dagster as dg

from rag_assets.defs.checks import DOCUMENTS, check_from_evaluation
from rag_assets.defs.dagster_internals import SHOW_ON_JOB_PAGE, instance_in, quick_event_log, step_failure
from rag_assets.defs.jobs import CATALOG_JOB, DEFINITIONS, DOCUMENT_JOB, EVALUATION_JOB
from rag_assets.defs.orphans import BATCH_TAG, close_orphans
from rag_assets.workers.instance_files import (
    CONFIG_FILE,
    SHARED_DATABASES,
    check_config,
    check_database,
    default_config,
)
from rag_assets.workers.messages import Outcome, Task
from rag_store.errors import FaultbookError
from rag_store.files.atomic import write_file
from rag_store.workspace import Workspace
from rag_store.workspace.evaluations import Evaluation, load_evaluations

_TAGS = SHOW_ON_JOB_PAGE | {BATCH_TAG: "true"}


@cache
def job_named(name: str) -> dg.JobDefinition:
    return DEFINITIONS.resolve_job_def(name)


def open_instance(workspace: Workspace) -> dg.DagsterInstance:
    """Return the workspace's Dagster instance, writing its dagster.yaml first if there is none. Raise Damaged if it is."""
    if not (config := workspace.home / CONFIG_FILE).exists():
        write_file(config, default_config())
    check_config(config)
    for name in SHARED_DATABASES:
        check_database(workspace.home / name)
    return instance_in(workspace.home)


def run_config(workspace: Workspace, task: Task | None = None, **ops: Any) -> dict[str, Any]:
    """Return Dagster's run config for the workspace, the task if there is one, and each named op's config."""
    document = task.model_dump(exclude={"doc_id", "file", "run_id"}) if task else None
    resources = {"workspace": {"home": str(workspace.home)}, "document": document}
    return {
        "resources": {name: {"config": config} for name, config in resources.items() if config},
        "ops": {name: {"config": config} for name, config in ops.items()},
        "loggers": {"console": {"config": {"log_level": "CRITICAL"}}},
    }


def run_tags(task: Task) -> dict[str, str]:
    """Return the tags that mark a run as a batch's and name its file."""
    return _TAGS | {"faultbook/file": task.file}


class Runs:
    """The workspace's open Dagster instance, with a method to run each of our jobs in this process."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self._exit_stack = ExitStack()
        self.instance = self._exit_stack.enter_context(open_instance(workspace))

    def close(self) -> None:
        self._exit_stack.close()

    def ingest_document(self, task: Task) -> Outcome:
        """Run the document job for the task and return its outcome."""
        with quick_event_log(self.instance):
            result = job_named(DOCUMENT_JOB.name).execute_in_process(
                run_config(self.workspace, task),
                self.instance,
                raise_on_error=False,
                tags=run_tags(task),
                partition_key=task.doc_id,
                run_id=task.run_id,
            )
        return outcome_of(task, result.all_events)

    def commit_catalog(self) -> None:
        """Run the catalog job, which commits the staged state. Raise FaultbookError if it fails."""
        config = run_config(self.workspace, catalog={"staged": True})
        result = job_named(CATALOG_JOB.name).execute_in_process(config, self.instance, raise_on_error=False, tags=_TAGS)
        if not result.success:
            raise FaultbookError(_failure_cause(result.run_id, result.all_events)[0])

    def evaluate(self, file: Path | None) -> Evaluation:
        """Run the evaluation job on a question file, or else on the accepted feedback, and return the stored result."""
        config = run_config(self.workspace, evaluation={"file": str(file)} if file else {"feedback": True})
        result = job_named(EVALUATION_JOB.name).execute_in_process(
            config, self.instance, raise_on_error=False, tags=SHOW_ON_JOB_PAGE
        )
        if not result.success:
            raise FaultbookError(_failure_cause(result.run_id, result.all_events)[0])
        started = result.asset_materializations_for_node("evaluation")[0].metadata["started"].value
        return next(
            evaluation for evaluation in load_evaluations(self.workspace) if evaluation.started.isoformat() == started
        )

    def add_partitions(self, doc_ids: Collection[str]) -> None:
        """Add a Dagster partition for each of these documents that has none."""
        self.instance.add_dynamic_partitions(str(DOCUMENTS.name), sorted(doc_ids))

    def keep_partitions(self, doc_ids: Collection[str]) -> None:
        """Delete every document partition that is not in `doc_ids`."""
        for key in set(self.instance.get_dynamic_partitions(str(DOCUMENTS.name))) - set(doc_ids):
            self.instance.delete_dynamic_partition(str(DOCUMENTS.name), key)

    def close_orphans(self) -> None:
        """Mark as failed the runs whose process is gone. Needs the write lock, and no task in progress."""
        close_orphans(self.instance, self.workspace)


def outcome_of(task: Task, events: Sequence[dg.DagsterEvent]) -> Outcome:
    """Return a task's outcome, read from the events of its Dagster run."""
    checks = [
        check_from_evaluation(cast(dg.AssetCheckEvaluation, event.event_specific_data))
        for event in events
        if event.event_type == dg.DagsterEventType.ASSET_CHECK_EVALUATION
    ]
    if not any(event.event_type == dg.DagsterEventType.RUN_SUCCESS for event in events):
        error, stops_batch = _failure_cause(task.run_id, events)
        return Outcome(run_id=task.run_id, checks=checks, error=error, stops_batch=stops_batch)
    entries = next(check.value for check in checks if check.name == "index_complete")
    return Outcome(run_id=task.run_id, version=task.version, checks=checks, entries=int(entries or 0))


def _failure_cause(run_id: str, events: Sequence[dg.DagsterEvent]) -> tuple[str, bool]:
    """Return the cause of a failed run, and whether it would fail every other document too."""
    for event in (event for event in events if event.is_step_failure):
        if failure := step_failure(event):
            if failure.metadata is not None:
                return failure.message, bool(failure.metadata.get("stops_batch"))
            return (
                f"unexpected error in {event.step_key}: {failure.message} (Dagster run {run_id} has the trace)",
                False,
            )
    return f"Dagster run {run_id} failed", False
