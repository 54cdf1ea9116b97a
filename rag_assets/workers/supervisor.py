"""Worker processes under supervision, so that a crash or a hang costs one page or one document and never the batch."""

import threading
import uuid
from collections.abc import Generator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed

from rag_assets.pipeline.versioning import version_without
from rag_assets.workers.local_runs import Worker
from rag_assets.workers.messages import Outcome, Task
from rag_assets.workers.protocol import Supervised, WorkerLost
from rag_store.errors import needing_extra
from rag_store.workspace import Workspace

MAX_LOST_PAGES = 3


def _new_worker(workspace: Workspace) -> Supervised:
    if not workspace.settings.broker_url:
        return Worker(workspace)
    with needing_extra("celery"):
        from rag_assets.workers.celery_runs import RemoteWorker
    return RemoteWorker(workspace)


class Supervisor:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self._workers: dict[int, Supervised] = {}  # by the thread that drives each
        self._guard = threading.Lock()
        self._stopped = False
        self._waiting: list[Supervised] = []

    def start_early(self, tasks: int) -> None:
        """So that local workers import their libraries while the batch imports its own."""
        if not self.workspace.settings.broker_url:
            self._waiting = [Worker(self.workspace) for _ in range(min(tasks, self.workspace.settings.workers))]

    def close(self) -> None:
        while self._waiting:
            self._waiting.pop().stop()

    def outcomes(self, tasks: Sequence[Task]) -> Generator[tuple[Task, Outcome], None, None]:
        """As each ends. Closing the iterator stops the workers at once."""
        pool = ThreadPoolExecutor(self.workspace.settings.workers)
        try:
            futures = {pool.submit(self._persist, task): task for task in tasks}
            for future in as_completed(futures):
                yield futures[future], future.result()
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
            with self._guard:
                self._stopped = True
                for worker in self._workers.values():
                    worker.interrupt()
            pool.shutdown()
            for worker in self._workers.values():
                worker.stop()

    def _persist(self, task: Task) -> Outcome:
        """A lost worker may be the machine's doing, so a place is given up only when it has cost two."""
        suspects: set[int | None] = set()
        while worker := self._worker():
            task = task.model_copy(update={"run_id": str(uuid.uuid4())})
            try:
                return worker.run(task)
            except WorkerLost as lost:
                worker.stop()
                if lost.page in suspects:
                    if lost.page is None or len(task.skip_pages) == MAX_LOST_PAGES:
                        return Outcome(run_id=task.run_id, error=str(lost))
                    # Under an id of its own, so that the next ingest tries the whole document again.
                    version = version_without(task.version, lost.page)
                    task = task.model_copy(update={"skip_pages": [*task.skip_pages, lost.page], "version": version})
                suspects.add(lost.page)
        return Outcome(error="the batch was stopped")

    def _worker(self) -> Supervised | None:
        with self._guard:
            if self._stopped:
                return None
            thread = threading.get_ident()
            if thread not in self._workers or not self._workers[thread].is_usable:
                self._workers[thread] = self._waiting.pop() if self._waiting else _new_worker(self.workspace)
            return self._workers[thread]
