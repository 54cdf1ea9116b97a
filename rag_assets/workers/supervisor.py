"""Supervising workers, so that a crash or a hang costs one page or one document and never the batch."""

import threading
import uuid
from collections.abc import Generator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed

from rag_assets.pipeline.versioning import version_without
from rag_assets.workers.local_runs import Worker
from rag_assets.workers.messages import Outcome, Task
from rag_assets.workers.protocol import SupervisedWorker, WorkerLost
from rag_store.errors import needing_extra
from rag_store.workspace import Workspace

MAX_LOST_PAGES = 3


def _new_worker(workspace: Workspace) -> SupervisedWorker:
    if not workspace.settings.broker_url:
        return Worker(workspace)
    with needing_extra("celery"):
        from rag_assets.workers.celery_runs import RemoteWorker
    return RemoteWorker(workspace)


class Supervisor:
    """A pool of workers, each driven by its own thread and replaced when it is lost."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self._workers: dict[int, SupervisedWorker] = {}  # by the thread that drives each
        self._lock = threading.Lock()
        self._stopped = False
        self._spare_workers: list[SupervisedWorker] = []

    def start_early(self, task_count: int) -> None:
        """Start the local workers now, so that they import their libraries while the batch imports its own."""
        if not self.workspace.settings.broker_url:
            self._spare_workers = [
                Worker(self.workspace) for _ in range(min(task_count, self.workspace.settings.workers))
            ]

    def close(self) -> None:
        """Stop the workers that were started early and never used."""
        while self._spare_workers:
            self._spare_workers.pop().stop()

    def outcomes(self, tasks: Sequence[Task]) -> Generator[tuple[Task, Outcome], None, None]:
        """Run the tasks and yield each with its outcome as it ends. Closing the iterator stops the workers at once."""
        pool = ThreadPoolExecutor(self.workspace.settings.workers)
        try:
            futures = {pool.submit(self._run_with_retries, task): task for task in tasks}
            for future in as_completed(futures):
                yield futures[future], future.result()
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
            with self._lock:
                self._stopped = True
                for worker in self._workers.values():
                    worker.interrupt()
            pool.shutdown()
            for worker in self._workers.values():
                worker.stop()

    def _run_with_retries(self, task: Task) -> Outcome:
        """Run the task, again on a new worker whenever one is lost, and return its outcome.

        A lost worker may be the machine's fault, so a page is skipped only after it has cost two workers. The task
        fails after two losses outside any page, or if more than MAX_LOST_PAGES pages would be skipped.
        """
        suspect_pages: set[int | None] = set()
        while worker := self._worker_for_thread():
            task = task.model_copy(update={"run_id": str(uuid.uuid4())})
            try:
                return worker.run(task)
            except WorkerLost as lost:
                worker.stop()
                if lost.page in suspect_pages:
                    if lost.page is None or len(task.skip_pages) == MAX_LOST_PAGES:
                        return Outcome(run_id=task.run_id, error=str(lost))
                    # This version gets an id of its own, so that the next ingest tries the whole document again.
                    version = version_without(task.version, lost.page)
                    task = task.model_copy(update={"skip_pages": [*task.skip_pages, lost.page], "version": version})
                suspect_pages.add(lost.page)
        return Outcome(error="the batch was stopped")

    def _worker_for_thread(self) -> SupervisedWorker | None:
        """Return this thread's worker, replacing one that is not usable, or None once the batch has stopped."""
        with self._lock:
            if self._stopped:
                return None
            thread = threading.get_ident()
            if thread not in self._workers or not self._workers[thread].is_usable:
                self._workers[thread] = (
                    self._spare_workers.pop() if self._spare_workers else _new_worker(self.workspace)
                )
            return self._workers[thread]
