"""Opening a catalog file."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb

from rag_store.errors import Damaged, FaultbookError

STORAGE_VERSION = "v1.0.0"  # the oldest that DuckDB writes; clients from 1.1 on can open it


def attach(path: Path, *, read_only: bool = True) -> duckdb.DuckDBPyConnection:
    """Return a connection to the catalog file at this path.

    The file is attached to a fresh in-memory database, since duckdb.connect(path) would return the cached contents of a
    file that has since been replaced.
    """
    connection = in_memory()
    try:
        attach_as(connection, path, "faultbook", read_only=read_only)
    except FaultbookError:
        connection.close()
        raise
    return connection.execute("USE faultbook")


def in_memory() -> duckdb.DuckDBPyConnection:
    """Return a connection to a new, empty database, which loads no extension."""
    connection = duckdb.connect(config={"autoinstall_known_extensions": False, "autoload_known_extensions": False})
    return connection.execute("SET enable_progress_bar = false")


def attach_as(connection: duckdb.DuckDBPyConnection, path: Path, name: str, *, read_only: bool = True) -> None:
    """Attach a database file to the connection under this name."""
    literal = str(path).replace("'", "''")
    option = "READ_ONLY" if read_only else f"STORAGE_VERSION '{STORAGE_VERSION}'"
    try:
        connection.execute(f"ATTACH '{literal}' AS {name} (TYPE duckdb, {option})")
    except duckdb.Error as error:
        # Another program may hold the file, or this user may lack the right to read it.
        if not read_only or "lock" in str(error).split() or "Permission denied" in str(error):
            raise FaultbookError(f"Cannot open the catalog {path}: {error}") from error
        raise Damaged(path, error) from error


@contextmanager
def cursor_of(connection: duckdb.DuckDBPyConnection) -> Iterator[duckdb.DuckDBPyConnection]:
    """Yield a cursor on the catalog, for use by one thread.

    A connection serves one thread at a time, but its cursors share the open file and may run side by side.
    """
    with connection.cursor() as cursor:
        yield cursor.execute("USE faultbook")
