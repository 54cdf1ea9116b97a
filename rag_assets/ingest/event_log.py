"""Dagster's event log on SQLite, without a wait for the disk at each of a run's events."""

import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from typing import Any

import dagster as dg
from sqlalchemy import Engine, event

BUSY_SECONDS = 30


@contextmanager
def quick_event_log(instance: dg.DagsterInstance, run_id: str) -> Iterator[None]:
    """A power cut may now cost the run's last events. It cannot damage the log, and the catalog does not rest on it."""
    with ExitStack() as stack:
        if path_for_shard := getattr(instance.event_log_storage, "path_for_shard", None):
            # Dagster connects anew for each event, and SQLite writes its journal back when the last connection closes.
            for shard in ("index", run_id):
                idle = stack.enter_context(closing(sqlite3.connect(path_for_shard(shard), timeout=BUSY_SECONDS)))
                idle.executescript("PRAGMA journal_mode = WAL; SELECT * FROM sqlite_master")
            event.listen(Engine, "connect", _without_waiting)
            stack.callback(event.remove, Engine, "connect", _without_waiting)
        yield


def _without_waiting(connection: Any, _: Any) -> None:
    if isinstance(connection, sqlite3.Connection):
        connection.execute("PRAGMA synchronous = NORMAL")
