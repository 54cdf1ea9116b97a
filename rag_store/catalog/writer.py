"""Building a catalog from the documents and their versions' Parquet files, and renaming it into place."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

import duckdb

from rag_store.case_records import CaseSummary, Recommendation, Review, Tracking
from rag_store.catalog.connection import attach, attach_as
from rag_store.catalog.quality import add_quality
from rag_store.errors import FaultbookError
from rag_store.files.atomic import replacing
from rag_store.files.parquet import R, read_all, to_arrow
from rag_store.records import (
    FILE_FIELDS,
    Cell,
    Chunk,
    Correction,
    Document,
    Event,
    Fact,
    Figure,
    PlacedFact,
    Reading,
    Record,
    Root,
    SourcePage,
    StageRun,
    Table,
    Term,
)
from rag_store.workspace import FORMAT_VERSION, Workspace
from rag_store.workspace.seals import verify, was_made
from rag_store.workspace.versions import PARTS, VersionFiles

MEMORY_MB = 1000  # beyond this a commit spills to the disk

_DOCUMENT_COLUMNS = "d.doc_id, d.file"
_COLUMNS_FROM_DOCUMENT: dict[type[Record], str] = {
    Chunk: f"{_DOCUMENT_COLUMNS}, d.case_id, d.client_id, d.incident_date",
    Table: _DOCUMENT_COLUMNS,
    Cell: _DOCUMENT_COLUMNS,
    Figure: _DOCUMENT_COLUMNS,
    SourcePage: _DOCUMENT_COLUMNS,
    Term: _DOCUMENT_COLUMNS,
    Fact: _DOCUMENT_COLUMNS,
    Reading: _DOCUMENT_COLUMNS,
    StageRun: _DOCUMENT_COLUMNS,
}
_SPARE_TABLES = (
    "library", "documents", "checks", "removed", "roots", "history", "quality", "corrections", "past_corrections",
    "reviews", "trackings",
)  # fmt: skip

# By kind and version, the records that replace all of that version's stored ones.
Parts = Mapping[type[Record], Mapping[str, Sequence[Record]]]
CaseTables = Callable[[list[PlacedFact]], tuple[list[CaseSummary], list[Recommendation]]]


@dataclass(frozen=True)
class PeoplesWork:
    """What the ledger holds at one revision, and the `parts` that result from the corrections that stand."""

    revision: int = 0
    corrections: Sequence[Correction] = ()
    past_corrections: Sequence[Correction] = ()  # replaced or undone
    reviews: Sequence[Review] = ()
    trackings: Sequence[Tracking] = ()
    parts: Parts = field(default_factory=dict)
    purged: Sequence[str] = ()


def write_catalog(
    workspace: Workspace,
    documents: Sequence[Document],
    roots: Sequence[Root],
    history: Sequence[Event],
    at: datetime,
    work: PeoplesWork,
    case_tables: CaseTables,
) -> None:
    """Replace the workspace's catalog with one built from these records and the documents' Parquet files.

    `at` is the time recorded with this commit's quality measures. `case_tables` makes the cases' rows from all facts.
    The caller must hold the workspace's commit lock.
    Raise FaultbookError if writing fails, which leaves the previous catalog in place.
    """
    removed = [document for document in documents if document.status == "removed"]
    documents = [document for document in documents if document.status != "removed"]
    versions = [
        VersionFiles(workspace, document.version, document.read_by) for document in documents if document.version
    ]
    try:
        with (
            replacing(workspace.spare_catalog) as spare,
            replacing(workspace.catalog) as scratch,
            attach(scratch, read_only=False) as connection,
        ):
            connection.execute(f"SET memory_limit = '{MEMORY_MB}MB'")
            connection.execute("SET temp_directory = ?", [f"{scratch}.spill"])
            add_documents(connection, documents)
            _add_table(connection, "roots", Root, roots)
            connection.register("given_removed", to_arrow(Document, removed))
            connection.execute(f"CREATE TABLE removed AS SELECT {', '.join(FILE_FIELDS)} FROM given_removed")
            _add_table(connection, "history", Event, history)
            connection.execute(
                "CREATE TABLE library AS SELECT ? AS format, ? AS embedder, ? AS revision, ?::VARCHAR[] AS purged",
                [FORMAT_VERSION, workspace.settings.embedder, work.revision, list(work.purged)],
            )
            for kind in _COLUMNS_FROM_DOCUMENT:
                _copy_part(connection, kind, versions, work.parts.get(kind, {}))
            _add_table(connection, "corrections", Correction, work.corrections)
            _add_table(connection, "past_corrections", Correction, work.past_corrections)
            _add_table(connection, "reviews", Review, work.reviews)
            _add_table(connection, "trackings", Tracking, work.trackings)
            add_cases(connection, case_tables)
            add_quality(connection, last_catalog(workspace), at)
            connection.execute("CHECKPOINT faultbook")
            _write_spare(connection, spare)
    except (duckdb.Error, OSError, ValueError) as error:
        for files in versions:
            verify(files)  # names a damaged file, which Arrow's error may not
        raise FaultbookError(f"Cannot write {workspace.catalog}, so the previous one stands: {error!r}") from error


def last_catalog(workspace: Workspace) -> Path | None:
    """Return the file that a commit goes on from: the catalog, else its spare, else None."""
    return next((path for path in (workspace.catalog, workspace.spare_catalog) if path.exists()), None)


def add_documents(connection: duckdb.DuckDBPyConnection, documents: Sequence[Document]) -> None:
    """Create the tables `documents` and `checks`."""
    connection.register("given", to_arrow(Document, documents))
    connection.execute("CREATE TABLE documents AS SELECT * EXCLUDE (checks) FROM given")
    connection.execute("CREATE TABLE checks AS SELECT doc_id, file, unnest(checks, max_depth := 2) FROM given")


def add_cases(connection: duckdb.DuckDBPyConnection, case_tables: CaseTables) -> None:
    """Create the tables `cases` and `recommendations` from the table `facts`."""
    facts: Any = connection.sql("SELECT * FROM facts ORDER BY file, doc_id, ordinal").to_arrow_table()
    cases, recommendations = case_tables([PlacedFact(**row) for row in facts.to_pylist()])
    _add_table(connection, "cases", CaseSummary, cases)
    _add_table(connection, "recommendations", Recommendation, recommendations)


def _write_spare(connection: duckdb.DuckDBPyConnection, path: Path) -> None:
    attach_as(connection, path, "spare", read_only=False)
    for name in _SPARE_TABLES:
        connection.execute(f"CREATE TABLE spare.{name} AS FROM faultbook.{name}")
    connection.execute("DETACH spare")


def _add_table(connection: duckdb.DuckDBPyConnection, name: str, kind: type[R], records: Sequence[R]) -> None:
    connection.register("given", to_arrow(kind, records))
    connection.execute(f"CREATE TABLE {name} AS SELECT * FROM given")


def _copy_part(
    connection: duckdb.DuckDBPyConnection,
    kind: type[Record],
    versions: Sequence[VersionFiles],
    replaced: Mapping[str, Sequence[Record]],
) -> None:
    """Create the table for one kind of record, from the versions' files or the records that replace them."""
    stored = [files for files in versions if files.version not in replaced and was_made(files, kind)]
    select = f"SELECT {_COLUMNS_FROM_DOCUMENT[kind]}, part.* FROM part JOIN documents d USING (version)"
    # Arrow reads the files because DuckDB takes paths for patterns, and a workspace may lie in "archive [2024]".
    connection.register("part", read_all([files.path(kind) for files in stored], kind))
    order = "ORDER BY term, version" if kind is Term else ""  # so that a look-up skips most of the largest table
    connection.execute(f"CREATE TABLE {PARTS[kind]} AS {select} {order}")
    connection.register("part", to_arrow(kind, [record for records in replaced.values() for record in records]))
    connection.execute(f"INSERT INTO {PARTS[kind]} {select}")
    connection.unregister("part")
