"""The files of the workspace's Dagster instance: its settings and, unless it uses another database, its SQLite files."""

import sqlite3
from collections.abc import Collection
from contextlib import closing
from importlib.resources import files
from pathlib import Path

import yaml

from rag_store.errors import Damaged
from rag_store.workspace import Workspace

CONFIG_FILE = "dagster.yaml"
RUNS_DATABASE, EVENTS_DATABASE, TICKS_DATABASE = "history/runs.db", "history/runs/index.db", "schedules/schedules.db"
SHARED_DATABASES = (RUNS_DATABASE, EVENTS_DATABASE, TICKS_DATABASE)


def default_config() -> bytes:
    return files("rag_assets.defs").joinpath(CONFIG_FILE).read_bytes()


def run_log(workspace: Workspace, run_id: str) -> Path:
    """Return the path of the database that holds one run's events."""
    return (workspace.home / EVENTS_DATABASE).with_name(f"{run_id}.db")


def check_config(path: Path) -> None:
    """Raise Damaged if Dagster's settings are no YAML, or are ours cut short, which could turn its telemetry on."""
    text = path.read_bytes().strip()
    try:
        yaml.safe_load(text)
    except yaml.YAMLError as error:
        raise Damaged(path, error) from error
    if text != default_config().strip() and default_config().startswith(text):
        raise Damaged(path, "it is cut short")


def check_database(path: Path) -> None:
    """Raise Damaged if the file is there but is no whole SQLite database."""
    try:
        with closing(sqlite3.connect(f"{path.as_uri()}?mode=rw", uri=True, timeout=30)) as connection:
            connection.execute("SELECT * FROM sqlite_master").fetchall()
    except sqlite3.OperationalError:
        return  # it is missing or busy, and Dagster makes it or waits
    except sqlite3.DatabaseError as error:
        raise Damaged(path, error) from error


def delete_database(path: Path) -> None:
    for suffix in ("", "-wal", "-shm"):
        path.with_name(path.name + suffix).unlink(missing_ok=True)


def scrub_database(path: Path, texts: Collection[str]) -> None:
    """Delete the rows that hold any of the texts, and write the file anew so that no free page holds them either.

    A row of `asset_keys` stands for a whole asset, so only its cached value is cleared.
    """
    if not path.exists():
        return
    with closing(sqlite3.connect(path, timeout=30, isolation_level=None)) as connection:
        connection.create_function("mentions", 1, lambda value: any(text in str(value) for text in texts))
        query = "SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c WHERE t.type = 'table'"
        for table, column in connection.execute(query).fetchall():
            change = f'UPDATE "{table}" SET "{column}" = NULL' if table == "asset_keys" else f'DELETE FROM "{table}"'
            connection.execute(f"""{change} WHERE typeof("{column}") = 'text' AND mentions("{column}")""")
        connection.executescript("VACUUM; PRAGMA wal_checkpoint(TRUNCATE)")
