"""The index as a LanceDB table in the workspace."""

import os
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path
from typing import Any

import pyarrow as pa
from filelock import FileLock

from rag_store.errors import IndexUnavailable
from rag_store.files.parquet import read_all, to_arrow
from rag_store.index.protocol import Filter, Hit, best_chunks
from rag_store.records import Entry

TABLE = "entries"
MIN_GRACE_SECONDS = 60  # a search under way still reads the files that a compaction has replaced
MIN_ENTRIES_TO_QUANTISE = 10_000  # a smaller table is searched as quickly without quantising
FILES_PER_FILL = 200
RESCORE_FACTOR = 2  # this many times the wanted hits are scored again by their exact vectors


class LanceIndex:
    """An `Index` that is stored in a local LanceDB table."""

    def __init__(self, folder: Path, grace_seconds: float) -> None:
        self.folder = folder
        self._grace = timedelta(seconds=max(grace_seconds, MIN_GRACE_SECONDS))
        self._open_table: tuple[tuple[int, int], Any] | None = None

    @property
    def name(self) -> str:
        return f"LanceDB in {self.folder}"

    def add(self, entries: Sequence[Entry]) -> None:
        if not entries:
            return
        rows = _with_sized_vectors(to_arrow(Entry, entries))
        with self._writing():
            table = self._writable_table(rows.schema)
            table.merge_insert("entry_id").when_matched_update_all().when_not_matched_insert_all().execute(rows)

    def fill(self, paths: Sequence[Path]) -> None:
        """Stream Parquet files of entries into an index that has none of them. This is many times quicker than `add`."""
        with self._writing():
            for first in range(0, len(paths), FILES_PER_FILL):
                if len(stored := read_all(paths[first : first + FILES_PER_FILL], Entry).read_all()):
                    rows = _with_sized_vectors(stored)
                    self._writable_table(rows.schema).add(rows)

    def drop(self, versions: Collection[str]) -> None:
        with self._writing():
            if versions and (table := self._table()) is not None:
                table.delete(_sql_in("version", versions))

    def count(self, versions: Collection[str]) -> int:
        with self._explaining_errors():
            table = self._table()
            return int(table.count_rows(_sql_in("version", versions))) if table is not None and versions else 0

    def counts(self) -> dict[str, int]:
        return dict(Counter(self._column_values("version", "true")))

    def entry_ids(self, version: str) -> list[str]:
        return self._column_values("entry_id", _sql_in("version", [version]))

    def dense(self, vector: Sequence[float], where: Filter, limit: int) -> list[Hit]:
        def fetch(count: int) -> list[Hit]:
            query = self._table().search(list(vector), vector_column_name="vector").distance_type("cosine")
            query = query.refine_factor(RESCORE_FACTOR)
            return [Hit(row["chunk_id"], 1 - row["_distance"]) for row in _run_search(query, where, "_distance", count)]

        with self._explaining_errors():
            return best_chunks(fetch, limit) if where.versions and self._table() is not None else []

    def keyword(self, terms: Sequence[str], where: Filter, limit: int) -> list[Hit]:
        def fetch(count: int) -> list[Hit]:
            query = self._table().search(" ".join(terms), query_type="fts", fts_columns="terms")
            return [Hit(row["chunk_id"], row["_score"]) for row in _run_search(query, where, "_score", count)]

        with self._explaining_errors():
            return best_chunks(fetch, limit) if terms and where.versions and self._table() is not None else []

    def compact(self) -> None:
        with self._writing():
            if (table := self._table()) is not None:
                _add_search_indices(table)
                table.optimize(cleanup_older_than=self._grace)

    def close(self) -> None:
        self._open_table = None

    def _column_values(self, name: str, condition: str) -> list[str]:
        """Return the column `name` of every entry that meets the SQL condition."""
        with self._explaining_errors():
            if (table := self._table()) is None:
                return []
            return list(table.search().where(condition).select([name]).limit(None).to_arrow()[name].to_pylist())

    def _writable_table(self, schema: pa.Schema) -> Any:
        """Return the table, made with its keyword index if it is not there."""
        if (table := self._table()) is None:
            table = self._connect().create_table(TABLE, schema=schema, mode="overwrite")
        if not table.list_indices():
            from lancedb.index import FTS

            # Terms arrive stemmed and with ids whole, so the engine must only split on spaces.
            whitespace_only = FTS(
                base_tokenizer="whitespace", stem=False, remove_stop_words=False, max_token_length=None
            )
            table.create_index("terms", config=whitespace_only)
        return table

    def _connect(self) -> Any:
        os.environ.setdefault("LANCEDB_LOG", "error")
        import lancedb

        return lancedb.connect(self.folder, read_consistency_interval=timedelta(0))

    def _table(self) -> Any:
        """Return the table, or None until the first entry is added.

        An empty table is falsy, so callers must compare with None.
        """
        try:
            status = (self.folder / f"{TABLE}.lance").stat()
        except FileNotFoundError:
            return None
        # A purge or a repair puts a new folder in its place, of which an open table knows nothing.
        stamp, opened = (status.st_ino, status.st_ctime_ns), self._open_table
        if opened and opened[0] == stamp:
            return opened[1]
        if not any(self.folder.glob(f"{TABLE}.lance/_versions/*.manifest")):
            return None
        self._open_table = stamp, (table := self._connect().open_table(TABLE))
        return table

    @contextmanager
    def _writing(self) -> Iterator[None]:
        """Hold the index's write lock.

        Without it Lance would settle workers' conflicts by retrying, and can give up.
        """
        with self._explaining_errors(), FileLock(self.folder.with_suffix(".lock")):
            yield

    @contextmanager
    def _explaining_errors(self) -> Iterator[None]:
        """Turn LanceDB's errors into an IndexUnavailable that names the remedy."""
        try:
            yield
        except (OSError, RuntimeError, ValueError) as error:
            raise IndexUnavailable(
                f"{self.name} failed: {error}\nIf it is damaged, run `faultbook doctor --mend`."
            ) from error


def _with_sized_vectors(rows: pa.Table) -> pa.Table:
    """Return the entries with vectors of a fixed length, which Lance needs to search them."""
    vectors = rows["vector"].cast(pa.list_(pa.float32(), len(rows["vector"][0])))
    return rows.set_column(rows.schema.get_field_index("vector"), "vector", vectors)


def _add_search_indices(table: Any) -> None:
    """Index the version and vector columns, once the table is large enough to gain by it.

    With a single partition every vector is still compared, in eight bits, so that no filter can leave a search short of
    hits.
    """
    from lancedb.index import BTree, IvfSq

    if table.count_rows() < MIN_ENTRIES_TO_QUANTISE:
        return
    indexed = {column for index in table.list_indices() for column in index.columns}
    for column, config in {"version": BTree(), "vector": IvfSq(distance_type="cosine", num_partitions=1)}.items():
        if column not in indexed:
            table.create_index(column, config=config)


def _run_search(query: Any, where: Filter, score_column: str, limit: int) -> list[dict[str, Any]]:
    """Run a LanceDB query within the filter, and return up to `limit` rows of chunk_id and `score_column`."""
    condition = _sql_in("version", where.versions)
    if where.section_types:
        condition += " AND " + _sql_in("section_type", where.section_types)
    return list(query.where(condition, prefilter=True).select(["chunk_id", score_column]).limit(limit).to_list())


def _sql_in(column: str, values: Collection[str]) -> str:
    literals = ", ".join("'" + value.replace("'", "''") + "'" for value in values)
    return f"{column} IN ({literals})"
