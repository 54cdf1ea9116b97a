"""Each use of Dagster's private parts, tried against the installed Dagster. After an upgrade, a failure here shows what moved."""

import importlib.util
import re
import sqlite3
import uuid
from contextlib import closing
from pathlib import Path

import dagster as dg
import pytest
from dagster._core.storage import tags
from dagster_celery.launcher import CeleryRunLauncher
from support.helpers import PROJECT

from rag_assets.definitions import defs
from rag_assets.defs import dagster_internals as internals
from rag_assets.workers.runs import job_named, open_instance
from rag_store.workspace import Workspace

PACKAGES = ("faultbook", "rag_assets", "rag_query", "rag_store", "scripts")


@pytest.fixture(scope="module")
def instance(tmp_path_factory):
    with open_instance(Workspace.open(tmp_path_factory.mktemp("instance"))) as opened:
        yield opened


def job_raising(error=None):
    @dg.op
    def step():
        if error:
            raise error

    @dg.job
    def one_step():
        step()

    return one_step


@pytest.mark.filterwarnings("ignore::dagster.BetaWarning")
def test_the_tags_are_dagsters_own():
    [location] = re.findall(r"location_name: (\w+)", (PROJECT / "workspace.yaml").read_text())
    label = f"{defs.get_repository_def().name}@{location}"
    assert internals.SHOW_ON_JOB_PAGE.items() == {(tags.REPOSITORY_LABEL_TAG, label)}
    assert internals.PARTITION_TAG == tags.PARTITION_NAME_TAG


def test_the_daemons_module_can_be_run():
    from dagster._daemon.cli import run_command

    assert importlib.util.find_spec(f"{internals.DAEMON_MODULE}.__main__")
    assert {"--log-level", "--workspace"} <= {flag for parameter in run_command.params for flag in parameter.opts}


def test_the_instance_is_in_its_folder_and_has_the_compute_log_manager_that_we_name(instance):
    assert (Path(instance.root_directory) / "dagster.yaml").exists()
    assert type(instance.compute_log_manager).__name__ == "NoOpComputeLogManager"
    with internals.instance_in(Path(instance.root_directory)) as again:
        run = instance.create_run_for_job(job_raising())
        assert again.has_run(run.run_id)


def test_a_run_is_tagged_and_failed_from_outside(instance):
    run = instance.create_run_for_job(job_raising(), status=dg.DagsterRunStatus.STARTED)
    internals.tag_run(instance, run.run_id, {"colour": "red"})
    internals.fail_run(instance, run, "It was stopped.")
    ended = instance.get_run_by_id(run.run_id)
    assert (ended.tags["colour"], ended.status) == ("red", dg.DagsterRunStatus.FAILURE)
    assert [event.message for event in internals.run_events(instance, run.run_id)] == ["It was stopped."]


@pytest.mark.parametrize(
    ("error", "failure"),
    [
        (dg.Failure("No room.", {"stops_batch": True}), internals.StepFailure("No room.", {"stops_batch": True})),
        (ValueError("No such page."), internals.StepFailure("ValueError: No such page.", None)),
    ],
)
def test_stored_events_give_the_cause_of_a_failure(instance, error, failure):
    result = job_raising(error).execute_in_process(instance=instance, raise_on_error=False)
    events = internals.run_events(instance, result.run_id)
    assert [event.event_type for event in events] == [event.event_type for event in result.all_events]
    assert [internals.step_failure(event) for event in events if event.is_step_failure] == [failure]


def test_the_quick_event_log_holds_the_runs_own_files_and_does_not_wait(instance):
    def waiting():
        with instance.event_log_storage.run_connection(run_id) as connection:
            return connection.exec_driver_sql("PRAGMA synchronous").scalar()

    run_id, normal, full = str(uuid.uuid4()), 1, 2
    shards = [instance.event_log_storage.path_for_shard(name) for name in ("index", run_id)]
    with internals.quick_event_log(instance):
        assert job_raising().execute_in_process(instance=instance, run_id=run_id).success
        assert (waiting(), [Path(f"{shard}-wal").exists() for shard in shards]) == (normal, [True, True])
    assert waiting() == full
    for shard in shards:
        with closing(sqlite3.connect(shard)) as log:
            assert log.execute("SELECT 1 FROM event_logs WHERE run_id = ?", [run_id]).fetchone()


@pytest.mark.filterwarnings("ignore:Task name .* is already registered")
def test_a_launched_run_is_queued_as_the_task_that_a_worker_accepts(instance):
    def launcher():
        return CeleryRunLauncher("dagster", broker="memory://", backend="cache+memory://")

    job = dg.build_reconstructable_job(job_named.__module__, "job_named", ("commit_catalog",), {}, str(PROJECT))
    run_id, batch, worker = str(uuid.uuid4()), launcher(), launcher().celery
    worker.tasks.clear()  # Celery gives each app the tasks that any other in this process has had
    internals.accept_runs(worker)
    accepted = list(worker.tasks)
    task_id = internals.launch_on_celery(batch, instance, job, run_id, {}, {"colour": "red"})
    with worker.connection_for_read() as connection:
        message = connection.default_channel.basic_get("dagster", no_ack=True)
    assert (message.headers["id"], [message.headers["task"]]) == (task_id, accepted)
    assert run_id in str(message.payload)
    assert instance.get_run_by_id(run_id).tags["colour"] == "red"


def test_no_other_source_file_names_a_private_part_of_dagster():
    private = re.compile(r"\b(?:dagster\w*|dg)\._(?!_)|from dagster\w* import .*\b_[a-z]")
    sources = [path for package in PACKAGES for path in (PROJECT / package).rglob("*.py")]
    assert [path.name for path in sources if private.search(path.read_text("utf-8"))] == ["dagster_internals.py"]
