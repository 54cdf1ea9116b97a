"""A long-lived Celery worker, whose processes keep their models loaded and show the batch that they are alive."""

import os
import threading
import time
import uuid
from contextlib import suppress
from typing import Any

from celery import Celery, signals
from redis import RedisError

from rag_assets.defs import heartbeat
from rag_assets.defs.dagster_internals import accept_runs
from rag_assets.workers.celery_runs import launcher_of, pulse_key
from rag_assets.workers.messages import Pulse
from rag_store.workspace import Workspace

PULSE_INTERVAL_SECONDS = 1
PULSE_EXPIRY_SECONDS = 3


class PulseSender:
    """A worker process's sender of pulses, which keeps the current task's pulse fresh in Redis."""

    def __init__(self, app: Celery) -> None:
        self.app, self.pulse = app, Pulse()
        self.task_id: str | None = None

    def start(self, **_: Any) -> None:
        """Listen for the run's heartbeats, and start the thread that sends pulses."""
        heartbeat.listeners.append(self.beat)
        threading.Thread(target=self._send_forever, daemon=True).start()

    def begin_task(self, task_id: str, **_: Any) -> None:
        self.task_id, self.pulse = task_id, Pulse()

    def end_task(self, **_: Any) -> None:
        self.task_id = None

    def beat(self, page: int | None) -> None:
        """Record progress on a page, and send the pulse at once."""
        self.pulse = Pulse(page=page, beats=self.pulse.beats + 1)
        self._send()

    def _send_forever(self) -> None:
        while True:
            self._send()
            time.sleep(PULSE_INTERVAL_SECONDS)

    def _send(self) -> None:
        if task_id := self.task_id:
            with suppress(RedisError):  # the batch notices the silence
                self.app.backend.client.set(pulse_key(task_id), self.pulse.model_dump_json(), ex=PULSE_EXPIRY_SECONDS)


def serve(workspace: Workspace, processes: int) -> None:
    """Run a Celery worker for the workspace with this many processes, until it is stopped."""
    os.environ["DAGSTER_HOME"] = str(workspace.home)
    app = launcher_of(workspace.settings).celery
    accept_runs(app)
    sender = PulseSender(app)
    signals.worker_process_init.connect(sender.start)
    signals.task_prerun.connect(sender.begin_task)
    signals.task_postrun.connect(sender.end_task)
    name = f"faultbook-{uuid.uuid4().hex[:6]}@%h"
    app.worker_main(
        [
            "worker",
            f"--concurrency={processes}",
            f"--hostname={name}",
            "--loglevel=INFO",
            "--without-gossip",
            "--without-mingle",
        ]
    )
