"""Running a document in a worker process on this machine."""

import os
import subprocess
import sys
import threading
from contextlib import suppress
from queue import Empty, SimpleQueue

from rag_assets.workers.messages import Outcome, Signal, Task
from rag_assets.workers.protocol import WorkerLost, allowed_silence, no_progress_error
from rag_store.workspace import Workspace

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


class Worker:
    """A supervised worker process on this machine, which is sent tasks and answers with signals over pipes."""

    command = (sys.executable, "-P", "-m", "rag_assets.workers.local_worker")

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
        threading.Thread(target=self._read_signals, daemon=True).start()

    def _read_signals(self) -> None:
        """Queue each signal that the process writes, and then None when its output ends."""
        assert self.process.stdout
        with self.process.stdout, suppress(ValueError):  # a dying worker's last line may be cut short
            for line in self.process.stdout:
                self.signals.put(Signal.model_validate_json(line))
        self.signals.put(None)

    def run(self, task: Task) -> Outcome:
        """Send the task to the process and return its outcome. Raise WorkerLost if the process crashes or hangs."""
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
                raise no_progress_error(allowed, page) from None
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
