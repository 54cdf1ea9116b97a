"""A long-lived worker process, which reads tasks from standard input and writes signals to standard output."""

import gc
import os
import signal
import sys
import threading
from pathlib import Path
from queue import SimpleQueue
from typing import BinaryIO

from rag_assets.defs import heartbeat
from rag_assets.workers.messages import Signal, Task
from rag_store.workspace import Workspace

ALLOCATIONS_PER_COLLECTION = 50_000


def main(home: Path) -> None:
    """Run each task that arrives on standard input, until that input ends."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the batch's to handle
    # Libraries print, some from native code, so the real standard output is kept for signals alone.
    signals = os.fdopen(os.dup(1), "w", encoding="utf-8", buffering=1)
    os.dup2(2, 1)
    # On Windows, loading a library waits for any read of standard input that is under way, so the tasks get another number.
    lines = os.fdopen(os.dup(0), "rb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    tasks: SimpleQueue[Task] = SimpleQueue()
    threading.Thread(target=_read_tasks, args=(lines, tasks), daemon=True).start()

    def send(message: Signal) -> None:
        signals.write(message.model_dump_json() + "\n")

    heartbeat.listeners.append(lambda page: send(Signal(page=page)))
    # Reading makes millions of small objects, and each collection would go through all that the imports made too.
    gc.set_threshold(ALLOCATIONS_PER_COLLECTION)
    from rag_assets.workers.runs import Runs

    gc.freeze()
    task = tasks.get()  # by now the batch has made Dagster's databases; two processes that do so at once collide
    runs = Runs(Workspace.open(home))
    while True:
        send(Signal(outcome=runs.ingest_document(task)))
        task = tasks.get()


def _read_tasks(lines: BinaryIO, tasks: "SimpleQueue[Task]") -> None:
    """Queue each task from standard input, and exit the process when the input ends.

    Input ends when the batch does, even by kill -9, and a worker must not go on writing without the batch's lock.
    """
    with lines:
        for line in lines:
            tasks.put(Task.model_validate_json(line))
    os._exit(0)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
