"""Everything that we need from Dagster and that its public API does not offer.

An upgrade of Dagster may move any of it. tests/integration/test_dagster_internals.py tries each part, and also the
compute log manager that dagster.yaml names.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import dagster as dg
from sqlalchemy import Connection, Engine, NullPool, create_engine, event

if TYPE_CHECKING:
    from celery import Celery
    from dagster_celery.launcher import CeleryRunLauncher

# Without this tag, a run made in-process is missing from its job's page. The location is named in workspace.yaml.
SHOW_ON_JOB_PAGE = {".dagster/repository": "__repository__@faultbook"}
PARTITION_TAG = "dagster/partition"
DAEMON_MODULE = "dagster._daemon"  # the script dagster-daemon need not be on the PATH, or beside this Python
BUSY_SECONDS = 30


@dataclass(frozen=True)
class StepFailure:
    """Why a step failed. `metadata` is that of a raised `dg.Failure`, and None after any other exception."""

    message: str
    metadata: dict[str, Any] | None


def instance_in(folder: Path) -> dg.DagsterInstance:
    """Open the Dagster instance in a folder. The public way reads DAGSTER_HOME, which a whole process shares."""
    return dg.DagsterInstance.from_config(str(folder))


def tag_run(instance: dg.DagsterInstance, run_id: str, tags: dict[str, str]) -> None:
    """Add tags to a run that has already started."""
    instance.add_run_tags(run_id, tags)


def fail_run(instance: dg.DagsterInstance, run: dg.DagsterRun, reason: str) -> None:
    """Mark a run as failed from outside its process."""
    instance.report_run_failed(run, reason)


def run_events(instance: dg.DagsterInstance, run_id: str) -> list[dg.DagsterEvent]:
    """Return the events of a run that another process executed."""
    return [entry.dagster_event for entry in instance.all_logs(run_id) if entry.dagster_event]


def step_failure(event: dg.DagsterEvent) -> StepFailure | None:
    """Return the cause that a step-failure event records, if it records one."""
    data = event.step_failure_data
    if (raised := data.user_failure_data) and raised.description:
        return StepFailure(raised.description, {name: entry.value for name, entry in raised.metadata.items()})
    return StepFailure((data.error.cause or data.error).message.strip(), None) if data.error else None


def launch_on_celery(
    launcher: "CeleryRunLauncher",
    instance: dg.DagsterInstance,
    job: Any,
    run_id: str,
    run_config: dict[str, Any],
    tags: dict[str, str],
) -> str:
    """Create a run of a reconstructable job, launch it, and return its Celery task id.

    It goes through `launcher`, and not through the launcher that `instance` is configured with.
    """
    from dagster._core.launcher import LaunchRunContext
    from dagster_celery.tags import DAGSTER_CELERY_TASK_ID_TAG

    if not launcher.has_instance:
        launcher.register_instance(instance)
    run = instance.create_run_for_job(
        job.get_definition(), run_id=run_id, run_config=run_config, tags=tags, job_code_origin=job.get_python_origin()
    )
    launcher.launch_run(LaunchRunContext(dagster_run=run, workspace=None))
    [record] = instance.get_run_records(dg.RunsFilter(run_ids=[run_id]))
    return record.dagster_run.tags[DAGSTER_CELERY_TASK_ID_TAG]


def accept_runs(app: "Celery") -> None:
    """Register the task with which a Celery worker executes a whole Dagster run."""
    from dagster_celery.tasks import create_execute_job_task

    create_execute_job_task(app)


@contextmanager
def quick_event_log(instance: dg.DagsterInstance) -> Iterator[None]:
    """Within the block, write events to SQLite on connections that stay open and do not wait for the disk.

    Dagster would make a new engine for each event, and compile each statement again. A power cut may now cost a run's
    last events. It cannot damage the log, and the catalog does not rest on it.
    """
    storage: Any = instance.event_log_storage
    if not hasattr(storage, "conn_string_for_shard"):
        yield
        return
    connect_anew, connections = storage._connect, dict[str, Connection]()

    def open_shard(shard: str) -> Connection:
        with connect_anew(shard):  # makes its tables
            options = {"timeout": BUSY_SECONDS, "check_same_thread": False}
            engine = create_engine(storage.conn_string_for_shard(shard), poolclass=NullPool, connect_args=options)
        return stack.enter_context(engine.connect())

    @contextmanager
    def connect(shard: str) -> Iterator[Connection]:
        connection = connections.get(shard) or connections.setdefault(shard, open_shard(shard))
        with storage._db_lock, connection.begin():
            yield connection

    with ExitStack() as stack:
        event.listen(Engine, "connect", _relax_disk_sync)
        stack.callback(event.remove, Engine, "connect", _relax_disk_sync)
        storage._connect = connect
        stack.callback(delattr, storage, "_connect")
        yield


def _relax_disk_sync(connection: Any, _: Any) -> None:
    if isinstance(connection, sqlite3.Connection):
        connection.execute("PRAGMA synchronous = NORMAL")
