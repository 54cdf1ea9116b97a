"""Opening a catalog file."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb

from rag_store.errors import FaultbookError


def attach(path: Path, *, read_only: bool = True) -> duckdb.DuckDBPyConnection:
    """Return a connection to the catalog file at this path.

    The file is attached to a fresh in-memory database, since duckdb.connect(path) would return the cached contents of a
    file that has since been replaced.
    """
    connection = duckdb.connect(config={"autoinstall_known_extensions": False, "autoload_known_extensions": False})
    try:
        attach_as(connection, path, "faultbook", read_only=read_only)
    except duckdb.Error as error:
        connection.close()
        raise FaultbookError(f"Cannot open the catalog {path}: {error}") from error
    return connection.execute("SET enable_progress_bar = false; USE faultbook")


def attach_as(connection: duckdb.DuckDBPyConnection, path: Path, name: str, *, read_only: bool = True) -> None:
    """Attach a database file to the connection under this name."""
    literal = str(path).replace("'", "''")
    connection.execute(f"ATTACH '{literal}' AS {name} (TYPE duckdb{', READ_ONLY' if read_only else ''})")


@contextmanager
def cursor_of(connection: duckdb.DuckDBPyConnection) -> Iterator[duckdb.DuckDBPyConnection]:
    """Yield a cursor on the catalog, for use by one thread.

    A connection serves one thread at a time, but its cursors share the open file and may run side by side.
    """
    with connection.cursor() as cursor:
        yield cursor.execute("USE faultbook")
