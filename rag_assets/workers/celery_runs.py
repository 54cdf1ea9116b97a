"""Running a document through Dagster's CeleryRunLauncher, supervised in the same way as a local worker."""

import threading
import time
from contextlib import ExitStack, suppress

import dagster as dg
from dagster_celery.launcher import CeleryRunLauncher
from kombu.exceptions import OperationalError
from redis import RedisError

from rag_assets.defs.dagster_internals import PARTITION_TAG, launch_on_celery, run_events
from rag_assets.defs.jobs import DOCUMENT_JOB
from rag_assets.workers.messages import Outcome, Pulse, Task
from rag_assets.workers.protocol import WorkerLost, allowed_silence, no_progress_error
from rag_assets.workers.runs import job_named, open_instance, outcome_of, run_config, run_tags
from rag_store.errors import UsageError
from rag_store.settings import Settings
from rag_store.workspace import Workspace

QUEUE = "dagster"
POLL_SECONDS = 0.2
NO_WORKER = "No Celery worker answers. Start one with `faultbook worker`."


def launcher_of(settings: Settings) -> CeleryRunLauncher:
    """Return a Celery run launcher for the broker in the settings.

    It is not the instance's own launcher, because a batch that took up a Celery worker could wait for itself.
    """
    if not settings.broker_url:
        raise UsageError("Name the Redis server in the setting broker_url, such as redis://127.0.0.1:6379/0.")
    url = settings.broker_url.get_secret_value()
    # No prefetch: a task that a worker had reserved for later would be lost with that worker, unnoticed.
    return CeleryRunLauncher(QUEUE, broker=url, backend=url, config_source={"worker_disable_prefetch": True})


def pulse_key(celery_task_id: str) -> str:
    """Return the Redis key under which a worker stores its pulse, the sign that it is alive, for this task."""
    return f"faultbook:pulse:{celery_task_id}"


def pulse_timeout(settings: Settings) -> float:
    """Return the seconds without a pulse after which a worker's machine is taken to be gone."""
    return settings.page_seconds / 4


class RemoteWorker:
    """A supervised worker that sends each task to Celery and follows its pulse in Redis."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace, self._exit_stack = workspace, ExitStack()
        self.instance = self._exit_stack.enter_context(open_instance(workspace))
        self.launcher = launcher_of(workspace.settings)
        self._interrupted = threading.Event()
        self._task_id: str | None = None

    @property
    def is_usable(self) -> bool:
        return not self._interrupted.is_set()

    def run(self, task: Task) -> Outcome:
        """Run the task on Celery and return its outcome. Raise WorkerLost if its worker dies or hangs."""
        try:
            self._task_id = self._launch(task)
            if problem := self._wait(task.run_id, self._task_id):
                return Outcome(error=problem, stops_batch=True)
        except (OperationalError, RedisError, RuntimeError) as error:  # the last is Celery's, when it gives up retrying
            return Outcome(error=f"Cannot reach Redis at the setting broker_url: {error}", stops_batch=True)
        self._task_id = None
        return outcome_of(task, run_events(self.instance, task.run_id))

    def _launch(self, task: Task) -> str:
        """Launch the task's Dagster run and return its Celery task id."""
        self.launcher.celery.backend.client.ping()  # this fails at once, where Celery would retry for a while
        job = dg.build_reconstructable_job(
            job_named.__module__, "job_named", (DOCUMENT_JOB.name,), {}, str(self.workspace.home)
        )
        tags = run_tags(task) | {PARTITION_TAG: task.doc_id}
        return launch_on_celery(self.launcher, self.instance, job, task.run_id, run_config(self.workspace, task), tags)

    def _wait(self, run_id: str, task_id: str) -> str | None:
        """Wait for the run to end and return None, or return the reason why no run of this batch will end.

        Raise WorkerLost if the run's own worker dies or makes no progress.
        """
        celery, settings = self.launcher.celery, self.workspace.settings
        pulse, last_pulse_at, last_progress_at = None, time.monotonic(), time.monotonic()
        while not self._interrupted.wait(POLL_SECONDS):
            now, state = time.monotonic(), celery.AsyncResult(task_id).state
            if (run := self.instance.get_run_by_id(run_id)) and run.is_finished:
                return None
            if stored := celery.backend.client.get(pulse_key(task_id)):
                previous_pulse, pulse, last_pulse_at = pulse, Pulse.model_validate_json(stored), now
                last_progress_at = last_progress_at if pulse == previous_pulse else now
            page, is_quiet = pulse.page if pulse else None, now - last_pulse_at > pulse_timeout(settings)
            if is_quiet and state == "PENDING" and celery.backend.client.llen(QUEUE):
                if not celery.control.ping(timeout=5, limit=1):
                    return NO_WORKER
                last_pulse_at = time.monotonic()
            elif is_quiet or state in ("FAILURE", "SUCCESS"):
                raise WorkerLost("its Celery worker was lost; see that worker's log", page)
            if pulse and now - last_progress_at > (allowed := allowed_silence(settings.page_seconds, page)):
                raise no_progress_error(allowed, page)
        return "the batch was stopped"

    def interrupt(self) -> None:
        self._interrupted.set()

    def stop(self) -> None:
        """Kill the Celery task in progress, if there is one, and close the Dagster instance."""
        self.interrupt()
        if self._task_id:
            with suppress(OperationalError, RedisError):  # a hang in native code ignores milder signals
                self.launcher.celery.control.revoke(self._task_id, terminate=True, signal="SIGKILL")
        self._task_id = None
        self._exit_stack.close()
