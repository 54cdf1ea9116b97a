"""SQL from users: one read-only statement, with no files or network, and bounded in time, memory and rows."""

import pickle
from dataclasses import dataclass, field
from threading import Timer
from typing import Any

import duckdb

from rag_store.catalog.reader import Catalog
from rag_store.errors import Damaged, FaultbookError, UsageError
from rag_store.settings import Settings
from rag_store.workspace import Workspace

ROWS_AT_ONCE = 100
MEMORY_PER_PICKLED_BYTE = 4  # as Python's objects, and once more as the JSON or table that is made of them


@dataclass(frozen=True)
class SqlResult:
    """The columns and rows that a query returned, with any notes for the user."""

    columns: list[str]
    rows: list[tuple[Any, ...]]
    notes: list[str] = field(default_factory=list)

    def records(self) -> list[dict[str, Any]]:
        """Return the rows as dictionaries keyed by column name."""
        return [dict(zip(self.columns, row, strict=True)) for row in self.rows]


def run_sql(workspace: Workspace, query: str) -> SqlResult:
    """Run a user's SELECT on the workspace's whole catalog, as `select` does."""
    with Catalog(workspace) as catalog:
        return select(catalog, query)


def select(catalog: Catalog, query: str) -> SqlResult:
    """Run a user's SELECT on the catalog and return its result, within the limits of the sql_* settings.

    Raise UsageError unless it is one SELECT, and FaultbookError if it fails or passes a limit. Rows are never cut off.
    """
    settings = catalog.workspace.settings
    with catalog.connection_for(query) as connection:
        connection.execute(
            f"SET memory_limit = '{settings.sql_memory_mb}MB'; SET temp_directory = ''; "
            "SET python_enable_replacements = false; SET enable_external_access = false; "
            # DuckDB types a DELETE inside WITH as a SELECT, so the transaction is what refuses it.
            "SET lock_configuration = true; BEGIN TRANSACTION READ ONLY"
        )
        timer = Timer(settings.sql_seconds, connection.interrupt)
        timer.start()
        try:
            statements = connection.extract_statements(query)
            if len(statements) != 1 or statements[0].type != duckdb.StatementType.SELECT:
                raise UsageError("Give one SELECT statement: the catalog is read-only.")
            rows = _fetch(connection.execute(query), settings)
            names = [column[0] for column in connection.description]
        except duckdb.InterruptException as error:
            raise FaultbookError(f"The query ran past {settings.sql_seconds:g} s (the setting sql_seconds).") from error
        except duckdb.IOException as error:
            raise Damaged(catalog.path, error) from error
        except duckdb.Error as error:
            raise FaultbookError(str(error)) from error
        finally:
            timer.cancel()
    return SqlResult(_unique_names(names), rows)


def _fetch(result: duckdb.DuckDBPyConnection, settings: Settings) -> list[tuple[Any, ...]]:
    """Return a query's rows. Raise FaultbookError as soon as they pass a limit, since DuckDB's own does not cover them."""
    rows, size = list[tuple[Any, ...]](), 0
    while batch := result.fetchmany(min(1 + len(rows) // 4, ROWS_AT_ONCE)):  # few at first, as each may be huge
        rows += batch
        size += MEMORY_PER_PICKLED_BYTE * len(pickle.dumps(batch))
        if len(rows) > settings.sql_rows:
            raise FaultbookError(
                f"The query gives over {settings.sql_rows:,} rows (the setting sql_rows); add a LIMIT."
            )
        if size > settings.sql_memory_mb * 1e6:
            raise FaultbookError(
                f"The result is over {settings.sql_memory_mb:,} MB (the setting sql_memory_mb); ask for fewer rows or columns."
            )
    return rows


def _unique_names(names: list[str]) -> list[str]:
    """Return the column names with underscores added to any repeats.

    A join may give two columns the same name, and a JSON object would keep only the last.
    """
    unique: list[str] = []
    for name in names:
        while name in unique:
            name += "_"
        unique.append(name)
    return unique
