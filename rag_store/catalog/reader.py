"""Reading the catalog."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import duckdb

from rag_store.case_records import CaseSummary, Review, Tracking
from rag_store.catalog.connection import attach, cursor_of
from rag_store.errors import Damaged, FaultbookError, UsageError
from rag_store.records import (
    Cell,
    Check,
    Correction,
    Document,
    Event,
    LiveDocument,
    Passage,
    PlacedFact,
    PlacedFigure,
    PlacedTable,
    Root,
    StageRun,
    Table,
    Term,
    versions_of,
)
from rag_store.workspace import Workspace

_IN_VERSIONS = "version IN (SELECT unnest(?::VARCHAR[]))"


class EmptyWorkspace(FaultbookError):
    """The workspace has no reports yet."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(
            f"There are no reports in the workspace {workspace.home} yet. "
            "Add yours with `faultbook ingest FOLDER`, or try `faultbook demo`."
        )


def require_catalog(workspace: Workspace) -> None:
    """Raise EmptyWorkspace if nothing has been committed yet, and Damaged if something was and the catalog is gone."""
    if not workspace.catalog.exists():
        raise Damaged(workspace.catalog) if workspace.spare_catalog.exists() else EmptyWorkspace(workspace)


class Catalog:
    """One committed state of the library, which stays the same for as long as it is open.

    Opening it raises EmptyWorkspace if nothing has been committed yet. `path` names another file than the workspace's own.
    """

    def __init__(self, workspace: Workspace, path: Path | None = None) -> None:
        if path is None:
            require_catalog(workspace)
        elif not path.exists():
            raise Damaged(path)
        self.workspace, self.path = workspace, path or workspace.catalog
        self._stamp = self._file_stamp()
        self._connection = self._connect()

    def _connect(self) -> duckdb.DuckDBPyConnection:
        return attach(self.path)

    def connection_for(self, query: str) -> duckdb.DuckDBPyConnection:
        """Return a new connection on which a user's query may run. It can reach nothing that this catalog does not show."""
        return attach(self.path)

    def __enter__(self) -> "Catalog":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._connection.close()

    @property
    def is_current(self) -> bool:
        """Return whether no commit has replaced the catalog file since it was opened."""
        return self.path.exists() and self._stamp == self._file_stamp()

    def _file_stamp(self) -> tuple[int, int]:
        status = self.path.stat()
        return status.st_ino, status.st_mtime_ns

    def rows(self, query: str, parameters: Sequence[Any] = ()) -> list[dict[str, Any]]:
        """Run a query and return its rows as dictionaries."""
        with cursor_of(self._connection) as cursor:
            try:
                rows = cursor.execute(query, parameters).fetchall()
            except (duckdb.IOException, duckdb.SerializationException, duckdb.FatalException) as error:
                raise Damaged(self.path, error) from error
            names = [column[0] for column in cursor.description]
            return [dict(zip(names, row, strict=True)) for row in rows]

    @cached_property
    def documents(self) -> list[Document]:
        """Return all documents that were not removed, with their checks, sorted by file."""
        return self._documents_in("faultbook")

    def _documents_in(self, database: str) -> list[Document]:
        checks = defaultdict(list)
        for row in self.rows(f"SELECT * FROM {database}.checks ORDER BY rowid"):
            checks[row["doc_id"]].append(Check(**row))
        rows = self.rows(f"SELECT * FROM {database}.documents ORDER BY file, root")
        return [Document(**row, checks=checks[row["doc_id"]]) for row in rows]

    @cached_property
    def live(self) -> dict[str, LiveDocument]:
        """Return the documents that answer questions, keyed by version."""
        return {document.version: LiveDocument(**dict(document)) for document in self.documents if document.version}

    def live_among(self, documents: Iterable[Document]) -> list[LiveDocument]:
        """Return those of this catalog's documents that have a version, in the order given."""
        return [self.live[version] for version in versions_of(documents)]

    @cached_property
    def roots(self) -> list[Root]:
        """Return the source folders, sorted by name."""
        return [Root(**row) for row in self.rows("SELECT * FROM roots ORDER BY name")]

    @cached_property
    def format(self) -> int:
        """Return the number of the format that the catalog was written in."""
        return int(self.rows("SELECT format FROM library")[0]["format"])

    def rows_since(self, first_format: int, query: str, parameters: Sequence[Any] = ()) -> list[dict[str, Any]]:
        """Return a query's rows, or none if the catalog is older than `first_format` and so lacks the tables."""
        return self.rows(query, parameters) if self.format >= first_format else []

    @cached_property
    def removed(self) -> list[Document]:
        """Return the documents that `faultbook remove` keeps out."""
        return [Document(**row, status="removed") for row in self.rows_since(2, "SELECT * FROM removed ORDER BY file")]

    def history(self, doc_id: str | None = None) -> list[Event]:
        """Return the changes to one document, or to all, oldest first."""
        query = "SELECT * FROM history WHERE doc_id = coalesce(?, doc_id) ORDER BY rowid"
        return [Event(**row) for row in self.rows_since(2, query, [doc_id])]

    @cached_property
    def renamed(self) -> dict[str, str]:
        """Return the doc_id of each renamed document by the ones that it had, but for those that are in use again."""
        query = "SELECT former_id, doc_id FROM history WHERE former_id NOT IN (SELECT doc_id FROM documents)"
        return {row["former_id"]: row["doc_id"] for row in self.rows_since(4, f"{query} ORDER BY rowid")}

    def stages(self, version: str | None) -> list[StageRun]:
        """Return the stage runs that made a version, in the order in which they started."""
        query = "SELECT * FROM stages WHERE version = ? ORDER BY started"
        return [StageRun(**row) for row in self.rows_since(2, query, [version])]

    def facts(self, versions: Collection[str]) -> list[PlacedFact]:
        query = f"SELECT * FROM facts WHERE {_IN_VERSIONS} ORDER BY file, doc_id, ordinal"
        return [PlacedFact(**row) for row in self.rows_since(2, query, [list(versions)])]

    @cached_property
    def corrections(self) -> list[Correction]:
        return [Correction(**row) for row in self.rows_since(2, "SELECT * FROM corrections ORDER BY correction")]

    @cached_property
    def past_corrections(self) -> list[Correction]:
        """Return the corrections that were replaced or undone."""
        return [Correction(**row) for row in self.rows_since(3, "SELECT * FROM past_corrections ORDER BY correction")]

    @cached_property
    def reviews(self) -> list[Review]:
        return [Review(**row) for row in self.rows_since(3, "SELECT * FROM reviews ORDER BY review")]

    @cached_property
    def trackings(self) -> list[Tracking]:
        return [Tracking(**row) for row in self.rows_since(3, "SELECT * FROM trackings ORDER BY tracking")]

    @cached_property
    def cases(self) -> dict[str, CaseSummary]:
        """Return the cases' records by case key. A catalog older than format 3 has none."""
        return {row["case_key"]: CaseSummary(**row) for row in self.rows_since(3, "FROM cases ORDER BY file, case_key")}

    @cached_property
    def revision(self) -> int:
        """Return the revision of the ledger that this commit shows."""
        return next((row["revision"] for row in self.rows_since(3, "SELECT revision FROM library")), 0)

    @cached_property
    def purged(self) -> list[str]:
        """Return the hashes of the files that were purged."""
        return [row["sha256"] for row in self.rows_since(4, "SELECT unnest(purged) AS sha256 FROM library")]

    @cached_property
    def corrected_cells(self) -> list[Cell]:
        """Return the table cells that users have corrected, with the corrected text."""
        return [Cell(**row) for row in self.rows_since(2, "SELECT * FROM cells WHERE correction IS NOT NULL")]

    def quality(self) -> dict[str, float]:
        """Return the quality measures of this commit, by name."""
        query = "SELECT name, value FROM quality WHERE measured = (SELECT last(measured ORDER BY rowid) FROM quality)"
        return {row["name"]: row["value"] for row in self.rows_since(2, query)}

    def require_embedder(self) -> None:
        """Raise UsageError if the live documents were embedded with another embedder than the one that is set."""
        stored_embedder = self.rows("SELECT embedder FROM library")[0]["embedder"]
        if self.live and stored_embedder != self.workspace.settings.embedder:
            raise UsageError(
                f"This workspace was embedded with {stored_embedder}, and its vectors mean nothing to "
                f"{self.workspace.settings.embedder}. Set the embedder back, or ingest into a new workspace."
            )

    def passages(self, chunk_ids: Sequence[str]) -> list[Passage]:
        """Return the chunks with these ids, in the order asked for. Unknown ids are skipped."""
        rows = self.rows("SELECT * FROM chunks WHERE chunk_id IN (SELECT unnest(?::VARCHAR[]))", [list(chunk_ids)])
        by_id = {row["chunk_id"]: Passage(**row) for row in rows}
        return [by_id[chunk_id] for chunk_id in chunk_ids if chunk_id in by_id]

    def chunks(self, versions: Collection[str]) -> list[Passage]:
        return [Passage(**row) for row in self._rows_of_versions("chunks", versions)]

    def figures(self, versions: Collection[str]) -> list[PlacedFigure]:
        return [PlacedFigure(**row) for row in self._rows_of_versions("figures", versions)]

    def tables(self, versions: Collection[str]) -> list[PlacedTable]:
        """Return the tables of these versions, with their cells."""
        return self._tables(_IN_VERSIONS, versions)

    def tables_by_id(self, table_ids: Collection[str]) -> list[PlacedTable]:
        return self._tables("table_id IN (SELECT unnest(?::VARCHAR[]))", table_ids)

    def _tables(self, condition: str, keys: Collection[str]) -> list[PlacedTable]:
        """Return the tables, with their cells, that meet an SQL condition whose one parameter is the list `keys`."""
        cells = defaultdict(list)
        for row in self.rows(f"SELECT * FROM cells WHERE {condition} ORDER BY row, col", [list(keys)]):
            cells[row["table_id"]].append(Cell(**row))
        rows = self.rows(f"SELECT * FROM tables WHERE {condition} ORDER BY file, doc_id, ordinal", [list(keys)])
        return [PlacedTable(**row, cells=cells[row["table_id"]]) for row in rows]

    def tables_holding(self, fragments: Collection[str], versions: Collection[str], most: int) -> list[str]:
        """Return the ids of up to `most` tables whose text holds the most of these lower-case fragments."""
        query = f"""
            SELECT table_id, count(DISTINCT fragment) AS held
            FROM (SELECT table_id, lower(text) AS text FROM chunks WHERE table_id IS NOT NULL AND {_IN_VERSIONS})
            JOIN (SELECT unnest(?::VARCHAR[]) AS fragment) ON contains(text, fragment)
            GROUP BY table_id ORDER BY held DESC, table_id LIMIT ?"""
        return [row["table_id"] for row in self.rows(query, [list(versions), list(fragments), most])]

    def text_around(self, tables: Collection[Table]) -> dict[str, list[str]]:
        """Return, by table_id, the texts of the prose and figure chunks within two chunks of each table."""
        query = f"""
            WITH own AS (SELECT version, table_id, ordinal, text FROM chunks WHERE {_IN_VERSIONS})
            SELECT own.table_id, list(DISTINCT near.text) AS texts FROM own JOIN own AS near USING (version)
            WHERE own.table_id IN (SELECT unnest(?::VARCHAR[]))
                AND near.table_id IS NULL AND abs(near.ordinal - own.ordinal) <= 2
            GROUP BY own.table_id"""
        rows = self.rows(query, [[table.version for table in tables], [table.table_id for table in tables]])
        return {row["table_id"]: row["texts"] for row in rows}

    def headings(self, versions: Collection[str]) -> list[tuple[str, str]]:
        """Return (chunk_id, text) for the last two headings above each body chunk, and for each caption."""
        query = f"""
            SELECT chunk_id, unnest(heading_path[-2:] || [CASE spans[1].kind WHEN 'caption' THEN text[:spans[1].end] END]) AS text
            FROM chunks WHERE matter = 'body' AND {_IN_VERSIONS} ORDER BY file, ordinal"""
        return [(row["chunk_id"], row["text"]) for row in self.rows(query, [list(versions)]) if row["text"]]

    def abbreviations(self, versions: Collection[str]) -> list[str]:
        """Return each bracketed abbreviation with the few words before it: "by magnetic particle inspection (MPI)"."""
        query = f"SELECT DISTINCT unnest(regexp_extract_all(text, ?)) AS found FROM chunks WHERE {_IN_VERSIONS}"
        return sorted(row["found"] for row in self.rows(query, [r"(?:[\w-]+ ){1,7}\([A-Z]{2,6}s?\)", list(versions)]))

    def chunk_of_row(self, table_id: str, row: int) -> str | None:
        """Return the id of the chunk that holds this row of a table, or None."""
        rows = self.rows(
            "SELECT chunk_id FROM chunks WHERE table_id = ? AND ? BETWEEN first_row AND last_row", [table_id, row]
        )
        return rows[0]["chunk_id"] if rows else None

    def terms(self, terms: Collection[str], versions: Collection[str] | None = None) -> list[Term]:
        """Return the records of these search terms, in the given versions or in all."""
        query, parameters = (
            "SELECT * EXCLUDE (doc_id, file) FROM terms WHERE term IN (SELECT unnest(?::VARCHAR[]))",
            [list(terms)],
        )
        if versions is not None:
            query, parameters = f"{query} AND {_IN_VERSIONS}", [*parameters, list(versions)]
        return [Term(**row) for row in self.rows(query, parameters)]

    def terms_like(self, pattern: str) -> list[str]:
        """Return up to 5,000 lower-case search terms that the regex matches in full, converted to upper case."""
        rows = self.rows("SELECT DISTINCT term FROM terms WHERE regexp_full_match(term, ?) LIMIT 5000", [pattern])
        return [row["term"].upper() for row in rows]

    def has_longer_id(self, identifier: str, versions: Collection[str]) -> bool:
        """Return whether one of these versions has an id that goes on from this one, as TX400-12B does from TX400."""
        pattern = rf"(?i)\b{re.escape(identifier)}(?:[-/][a-z0-9]|[a-z])"
        query = f"SELECT 1 FROM chunks WHERE {_IN_VERSIONS} AND regexp_matches(text, ?) LIMIT 1"
        return bool(self.rows(query, [list(versions), pattern]))

    def commonest_word(self, words: Collection[str], versions: Collection[str]) -> str | None:
        """Return whichever of these lower-case words the versions' chunks use most, or None if they use none."""
        query = f"""
            SELECT word FROM (SELECT unnest(regexp_extract_all(lower(text), ?)) AS word FROM chunks WHERE {_IN_VERSIONS})
            GROUP BY word ORDER BY count(*) DESC, word LIMIT 1"""
        rows = self.rows(query, [rf"\b(?:{'|'.join(map(re.escape, words))})\b", list(versions)])
        return str(rows[0]["word"]) if rows else None

    def page_text(self, version: str, page: int | None) -> str:
        """Return a page's source text, or "" if there is no such page. For a format without pages, pass None."""
        rows = self.rows("SELECT text FROM pages WHERE version = ? AND page IS NOT DISTINCT FROM ?", [version, page])
        return str(rows[0]["text"]) if rows else ""

    def pages_under(self, passages: Iterable[Passage]) -> dict[tuple[str, int | None], str]:
        """Return the source text of each page that these passages lie on, by version and page, from one query."""
        wanted = {(passage.version, span.page) for passage in passages for span in passage.spans}
        rows = self.rows(
            "SELECT version, page, text FROM pages SEMI JOIN (SELECT unnest(?::VARCHAR[]) AS v, unnest(?::INTEGER[]) AS p)"
            " ON version = v AND page IS NOT DISTINCT FROM p",
            [[version for version, _ in wanted], [page for _, page in wanted]],
        )
        return {(row["version"], row["page"]): row["text"] for row in rows}

    def _rows_of_versions(self, table: str, versions: Collection[str]) -> list[dict[str, Any]]:
        return self.rows(f"SELECT * FROM {table} WHERE {_IN_VERSIONS} ORDER BY file, doc_id, ordinal", [list(versions)])
