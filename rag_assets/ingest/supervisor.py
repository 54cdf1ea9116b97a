"""Worker processes under supervision, so that a crash or a hang costs one page or one document and never the batch."""

import os
import subprocess
import sys
import threading
import uuid
from collections.abc import Generator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Protocol

from rag_assets.ingest.messages import Outcome, Signal, Task
from rag_assets.versioning import version_without
from rag_store.errors import needing_extra
from rag_store.workspace import Workspace

MAX_LOST_PAGES = 3
# Starting up, and the steps over a whole document, may take this many times a page's allowance.
WHOLE_DOCUMENT_FACTOR = 5
# There is a worker for each core, so a library's own threads would only spin on another worker's.
ONE_THREAD = dict.fromkeys(
    [
        "OMP_NUM_THREADS",
        "OPENBLAS_NUM_THREADS",
        "RAYON_NUM_THREADS",
        "ORT_INTRA_OP_NUM_THREADS",
        "OPENCV_FOR_THREADS_NUM",
    ],
    "1",
)

# glibc would hand each large tensor back to the system, and fault it in again page by page for the next.
KEEP_MEMORY = dict.fromkeys(["MALLOC_MMAP_THRESHOLD_", "MALLOC_TRIM_THRESHOLD_"], str(256 << 20))


class WorkerLost(Exception):
    def __init__(self, cause: str, page: int | None) -> None:
        super().__init__(cause)
        self.page = page


class Supervised(Protocol):
    @property
    def is_usable(self) -> bool: ...

    def run(self, task: Task) -> Outcome:
        """Raises WorkerLost."""

    def interrupt(self) -> None:
        """From another thread, makes `run` end."""

    def stop(self) -> None: ...


def allowed_silence(page_seconds: float, page: int | None) -> float:
    return page_seconds * (1 if page else WHOLE_DOCUMENT_FACTOR)


def silent_for(seconds: float, page: int | None) -> WorkerLost:
    return WorkerLost(f"it made no progress for {seconds:g} s (the setting page_seconds)", page)


class Worker:
    command = (sys.executable, "-P", "-m", "rag_assets.ingest.worker")

    def __init__(self, workspace: Workspace) -> None:
        self.page_seconds = workspace.settings.page_seconds
        with (workspace.home / "workers.log").open("ab") as log:
            self.process = subprocess.Popen(
                [*self.command, str(workspace.home)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                env=ONE_THREAD | KEEP_MEMORY | dict(os.environ),
            )
        self.signals: SimpleQueue[Signal | None] = SimpleQueue()
        threading.Thread(target=self._listen, daemon=True).start()

    def _listen(self) -> None:
        assert self.process.stdout
        with self.process.stdout, suppress(ValueError):  # a dying worker's last line may be cut short
            for line in self.process.stdout:
                self.signals.put(Signal.model_validate_json(line))
        self.signals.put(None)

    def run(self, task: Task) -> Outcome:
        assert self.process.stdin
        with suppress(OSError):  # a dead worker shows in its signals
            self.process.stdin.write(task.model_dump_json().encode() + b"\n")
            self.process.stdin.flush()
        page = None
        while True:
            allowed = allowed_silence(self.page_seconds, page)
            try:
                signal = self.signals.get(timeout=allowed)
            except Empty:
                raise silent_for(allowed, page) from None
            if signal is None:
                raise WorkerLost(f"its worker crashed with status {self.process.wait()}; see workers.log", page)
            if signal.outcome:
                return signal.outcome
            page = signal.page

    @property
    def is_usable(self) -> bool:
        return self.process.poll() is None

    def interrupt(self) -> None:
        self.process.kill()

    def stop(self) -> None:
        self.interrupt()
        self.process.wait()
        assert self.process.stdin
        with suppress(OSError):
            self.process.stdin.close()


def _new_worker(workspace: Workspace) -> Supervised:
    if not workspace.settings.broker_url:
        return Worker(workspace)
    with needing_extra("celery"):
        from rag_assets.ingest.celery_runs import RemoteWorker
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
