"""A long-lived Celery worker, whose processes keep their models loaded and show the batch that they live."""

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

PULSE_EVERY_SECONDS = 1
PULSE_LASTS_SECONDS = 3


class Pulsing:
    def __init__(self, app: Celery) -> None:
        self.app, self.pulse = app, Pulse()
        self.task_id: str | None = None

    def start(self, **_: Any) -> None:
        heartbeat.listeners.append(self.beat)
        threading.Thread(target=self._repeat, daemon=True).start()

    def begin(self, task_id: str, **_: Any) -> None:
        self.task_id, self.pulse = task_id, Pulse()

    def end(self, **_: Any) -> None:
        self.task_id = None

    def beat(self, page: int | None) -> None:
        self.pulse = Pulse(page=page, beats=self.pulse.beats + 1)
        self._send()

    def _repeat(self) -> None:
        while True:
            self._send()
            time.sleep(PULSE_EVERY_SECONDS)

    def _send(self) -> None:
        if task_id := self.task_id:
            with suppress(RedisError):  # the batch notices the silence
                self.app.backend.client.set(pulse_key(task_id), self.pulse.model_dump_json(), ex=PULSE_LASTS_SECONDS)


def serve(workspace: Workspace, processes: int) -> None:
    os.environ["DAGSTER_HOME"] = str(workspace.home)
    app = launcher_of(workspace.settings).celery
    accept_runs(app)
    pulsing = Pulsing(app)
    signals.worker_process_init.connect(pulsing.start)
    signals.task_prerun.connect(pulsing.begin)
    signals.task_postrun.connect(pulsing.end)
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
