"""Building a catalog from the documents and their versions' Parquet files, and renaming it into place."""

import shutil
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

import duckdb

from rag_store.case_records import CaseSummary, Recommendation, Review, Tracking
from rag_store.catalog.changes import Changes, Mark, changes_since, marks_of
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
CASES_AT_ONCE = 500  # their facts are in memory together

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
_CASE_TABLES: dict[str, type[Record]] = {"cases": CaseSummary, "recommendations": Recommendation}
_SPARE_TABLES = (
    "library", "documents", "checks", "removed", "roots", "history", "quality", "corrections", "past_corrections",
    "reviews", "trackings",
)  # fmt: skip

# By kind and version, the records that replace all of that version's stored ones.
Parts = Mapping[type[Record], Mapping[str, Sequence[Record]]]
# From the documents of some whole cases, people's work and those documents' facts, to the rows of these cases.
CaseTables = Callable[
    [Sequence[Document], "PeoplesWork", list[PlacedFact]], tuple[list[CaseSummary], list[Recommendation]]
]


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

    def by_document(self, documents: Sequence[Document]) -> Iterator[tuple[str, Record]]:
        """Yield each record that shapes a document's parts or its case's record, with that document's id."""
        doc_ids = {document.version: document.doc_id for document in documents}
        yield from ((entry.doc_id, entry) for entry in (*self.reviews, *self.trackings))
        for versions in self.parts.values():
            for version, records in versions.items():
                # The empty record tells a part that was corrected to nothing from one that was never corrected.
                yield from ((doc_ids[version], record) for record in (Record(), *records))


def write_catalog(
    workspace: Workspace,
    documents: Sequence[Document],
    roots: Sequence[Root],
    history: Sequence[Event],
    at: datetime,
    work: PeoplesWork,
    case_tables: CaseTables,
    *,
    whole: bool = False,
) -> None:
    """Replace the workspace's catalog with one that shows these records and the documents' Parquet files.

    The new file is a copy of the old in which the changed documents' rows are replaced. With `whole` it is built from
    nothing, so that no byte of the old one survives. `at` is the time recorded with this commit's quality measures.
    The caller must hold the workspace's commit lock.
    Raise FaultbookError if writing fails, which leaves the previous catalog in place.
    """
    removed = [document for document in documents if document.status == "removed"]
    documents = [document for document in documents if document.status != "removed"]
    marks = marks_of(documents, work.by_document(documents))
    readers, versions = {document.version: document.read_by for document in documents}, []
    try:
        patch = None if whole or not workspace.catalog.exists() else changes_since(workspace.catalog, marks)
        changes = patch or Changes(frozenset(), frozenset(marks), 0)
        versions = [VersionFiles(workspace, name, readers[name]) for name in sorted(m.version for m in changes.fresh)]
        with replacing(workspace.spare_catalog) as spare, replacing(workspace.catalog) as scratch:
            if patch:
                shutil.copyfile(workspace.catalog, scratch)
            with attach(scratch, read_only=False) as connection:
                connection.execute(f"SET memory_limit = '{MEMORY_MB}MB'")
                connection.execute("SET temp_directory = ?", [f"{scratch}.spill"])
                add_documents(connection, documents)
                connection.register("given_removed", to_arrow(Document, removed))
                connection.execute(
                    f"CREATE OR REPLACE TABLE removed AS SELECT {', '.join(FILE_FIELDS)} FROM given_removed"
                )
                _set_table(connection, "roots", Root, roots)
                _set_table(connection, "history", Event, history)
                _set_table(connection, "marks", Mark, marks)
                _add_work(connection, work, workspace.settings.embedder, changes.patched)
                for kind in _COLUMNS_FROM_DOCUMENT:
                    _patch_part(connection, kind, changes, versions, work.parts.get(kind, {}))
                patch_cases(connection, changes.case_keys, documents, work, case_tables)
                add_quality(connection, last_catalog(workspace), at)
                connection.execute("CHECKPOINT faultbook")
                _write_spare(connection, spare)
    except (duckdb.Error, OSError, ValueError) as error:
        for files in versions:
            verify(files)  # names a damaged file, which Arrow's error may not
        raise FaultbookError(
            f"Cannot write {workspace.catalog}, so the previous one stands: {error!r}\n"
            "If that is damaged, run `faultbook doctor --mend`."
        ) from error


def last_catalog(workspace: Workspace) -> Path | None:
    """Return the file that a commit goes on from: the catalog, else its spare, else None."""
    return next((path for path in (workspace.catalog, workspace.spare_catalog) if path.exists()), None)


def add_documents(connection: duckdb.DuckDBPyConnection, documents: Sequence[Document]) -> None:
    """Create the tables `documents` and `checks`."""
    connection.register("given", to_arrow(Document, documents))
    connection.execute("CREATE OR REPLACE TABLE documents AS SELECT * EXCLUDE (checks) FROM given")
    connection.execute(
        "CREATE OR REPLACE TABLE checks AS SELECT doc_id, file, unnest(checks, max_depth := 2) FROM given"
    )


def patch_cases(
    connection: duckdb.DuckDBPyConnection,
    keys: Collection[str],
    documents: Sequence[Document],
    work: PeoplesWork,
    case_tables: CaseTables,
) -> None:
    """Make these cases' rows in the tables `cases` and `recommendations` anew, from the table `facts`."""
    members = defaultdict(list)
    for document in (document for document in documents if document.version and document.case in keys):
        members[document.case].append(document)
    for name, kind in _CASE_TABLES.items():
        connection.register("given", to_arrow(kind, []))
        connection.execute(f"CREATE TABLE IF NOT EXISTS {name} AS FROM given")
        connection.execute(f"DELETE FROM {name} WHERE case_key IN (SELECT unnest(?::VARCHAR[]))", [list(keys)])
    groups = list(members.values())
    for first in range(0, len(groups), CASES_AT_ONCE):
        some = [document for group in groups[first : first + CASES_AT_ONCE] for document in group]
        query = "FROM facts WHERE version IN (SELECT unnest(?::VARCHAR[])) ORDER BY file, doc_id, ordinal"
        facts: Any = connection.sql(query, params=[[document.version for document in some]]).to_arrow_table()
        cases, recommendations = case_tables(some, work, [PlacedFact(**row) for row in facts.to_pylist()])
        connection.register("given", to_arrow(CaseSummary, cases)).execute("INSERT INTO cases FROM given")
        connection.register("given", to_arrow(Recommendation, recommendations))
        connection.execute("INSERT INTO recommendations FROM given")


def _add_work(connection: duckdb.DuckDBPyConnection, work: PeoplesWork, embedder: str, patched: int) -> None:
    connection.execute(
        "CREATE OR REPLACE TABLE library AS "
        "SELECT ? AS format, ? AS embedder, ? AS revision, ?::VARCHAR[] AS purged, ? AS patched",
        [FORMAT_VERSION, embedder, work.revision, list(work.purged), patched],
    )
    _set_table(connection, "corrections", Correction, work.corrections)
    _set_table(connection, "past_corrections", Correction, work.past_corrections)
    _set_table(connection, "reviews", Review, work.reviews)
    _set_table(connection, "trackings", Tracking, work.trackings)


def _write_spare(connection: duckdb.DuckDBPyConnection, path: Path) -> None:
    attach_as(connection, path, "spare", read_only=False)
    for name in _SPARE_TABLES:
        connection.execute(f"CREATE TABLE spare.{name} AS FROM faultbook.{name}")
    connection.execute("DETACH spare")


def _set_table(connection: duckdb.DuckDBPyConnection, name: str, kind: type[R], records: Sequence[R]) -> None:
    connection.register("given", to_arrow(kind, records))
    connection.execute(f"CREATE OR REPLACE TABLE {name} AS SELECT * FROM given")


def _patch_part(
    connection: duckdb.DuckDBPyConnection,
    kind: type[Record],
    changes: Changes,
    fresh: Sequence[VersionFiles],
    replaced: Mapping[str, Sequence[Record]],
) -> None:
    """Drop the stale versions from the table of one kind, and add the fresh ones' files or the records that replace them."""
    name = PARTS[kind]
    select = f"SELECT {_COLUMNS_FROM_DOCUMENT[kind]}, part.* FROM part JOIN documents d USING (version)"
    connection.register("part", to_arrow(kind, [row for files in fresh for row in replaced.get(files.version, ())]))
    connection.execute(f"CREATE TABLE IF NOT EXISTS {name} AS {select} LIMIT 0")
    if stale := [mark.version for mark in changes.stale]:
        connection.execute(f"DELETE FROM {name} WHERE version IN (SELECT unnest(?::VARCHAR[]))", [stale])
    connection.execute(f"INSERT INTO {name} {select}")
    stored = [files for files in fresh if files.version not in replaced and was_made(files, kind)]
    # Arrow reads the files because DuckDB takes paths for patterns, and a workspace may lie in "archive [2024]".
    connection.register("part", read_all([files.path(kind) for files in stored], kind))
    order = "ORDER BY term, version" if kind is Term else ""  # so that a look-up skips most of the largest table
    connection.execute(f"INSERT INTO {name} {select} {order}")
    connection.unregister("part")
