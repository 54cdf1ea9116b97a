"""Closing the Dagster runs of processes that were killed. Dagster itself would show them as running for ever."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import dagster as dg
from filelock import FileLock

from rag_assets.defs.dagster_internals import fail_run
from rag_store.files.atomic import lock_if_free
from rag_store.workspace import Workspace

BATCH_TAG = "faultbook/batch"
RECONCILE_JOB_NAME = "reconcile_library"
EVALUATION_JOB_NAME = "evaluate"
STARTING_SECONDS = 120
UNFINISHED = [
    dg.DagsterRunStatus.NOT_STARTED,
    dg.DagsterRunStatus.STARTING,
    dg.DagsterRunStatus.STARTED,
    dg.DagsterRunStatus.CANCELING,
]


def _run_lock_path(workspace: Workspace, run_id: str) -> Path:
    return workspace.home / "running" / run_id


@contextmanager
def holding_run_lock(workspace: Workspace, run_id: str) -> Iterator[None]:
    """Hold a lock file for the run during the block, so that `close_orphans` can tell that its process is alive."""
    path = _run_lock_path(workspace, run_id)
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(path):
            yield
    finally:
        path.unlink(missing_ok=True)


def close_orphans(instance: dg.DagsterInstance, workspace: Workspace) -> None:
    """Mark as failed the unfinished runs whose process is gone.

    The caller holds the writer's lock and has no worker, so a batch's run that has not ended never will.
    """
    for record in instance.get_run_records(dg.RunsFilter(statuses=UNFINISHED)):
        run = record.dagster_run
        if BATCH_TAG in run.tags or (
            run.job_name in (RECONCILE_JOB_NAME, EVALUATION_JOB_NAME) and _is_dead(record, workspace)
        ):
            fail_run(instance, run, "The process that ran this was stopped.")
            _run_lock_path(workspace, run.run_id).unlink(missing_ok=True)


def _is_dead(record: dg.RunRecord, workspace: Workspace) -> bool:
    """Return whether the run's lock file is free or, if it has none, the run has not changed for STARTING_SECONDS."""
    path = _run_lock_path(workspace, record.dagster_run.run_id)
    if not path.exists():
        return time.time() - record.update_timestamp.timestamp() > STARTING_SECONDS
    with lock_if_free(path) as is_free:
        return is_free
