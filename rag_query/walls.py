"""Walls between clients: the catalog as it would be if it held only the documents that some grants admit.

Everything that answers reads a catalog, so nothing above this needs to know that there are walls.
"""

from dataclasses import replace

import duckdb

from rag_query.cases.register import case_tables
from rag_store.catalog.connection import attach_as, cursor_of, in_memory
from rag_store.catalog.quality import measure
from rag_store.catalog.reader import Catalog
from rag_store.catalog.writer import PeoplesWork, add_documents, patch_cases
from rag_store.errors import Damaged, FaultbookError
from rag_store.language.case_keys import with_case_keys
from rag_store.records import Document
from rag_store.team_records import Grants
from rag_store.workspace import Workspace

FIRST_FORMAT = 4  # the first whose documents say where their client came from
_ADMITTED = "doc_id IN (SELECT doc_id FROM faultbook.documents)"
# A table that is named in neither list does not exist behind a wall.
_VIEWED = ("chunks", "tables", "cells", "figures", "pages", "terms", "facts", "readings", "stages")  # too large to copy
_COPIED = {
    **{
        name: f"FROM whole.{name} WHERE {_ADMITTED} ORDER BY rowid"
        for name in ("history", "corrections", "past_corrections", "reviews", "trackings", "document_quality")
    },
    "roots": "FROM whole.roots WHERE name IN (SELECT root FROM faultbook.documents)",
    "library": "SELECT format, embedder, 0 AS revision, []::VARCHAR[] AS purged, 0 AS patched FROM whole.library",
    "removed": "FROM whole.removed LIMIT 0",
    "quality": "FROM whole.quality LIMIT 0",
    "marks": "SELECT version, coalesce(case_key, attached_to, doc_id) AS case_key, '' AS mark "
    "FROM faultbook.documents WHERE version IS NOT NULL",
}


def open_catalog(workspace: Workspace, grants: Grants) -> Catalog:
    """Return the latest commit as these grants may see it."""
    return Catalog(workspace) if grants.all_clients else WalledCatalog(workspace, grants)


class WalledCatalog(Catalog):
    """A catalog in which the documents that the grants do not admit never existed."""

    def __init__(self, workspace: Workspace, grants: Grants) -> None:
        self.grants = grants
        super().__init__(replace(workspace, audience=grants.model_dump_json()))

    def _connect(self) -> duckdb.DuckDBPyConnection:
        connection = in_memory()
        try:
            attach_as(connection, self.path, "whole")
            self._connection = connection.execute("ATTACH ':memory:' AS faultbook; USE faultbook")
            self._fill(connection)
        except duckdb.IOException as error:
            raise Damaged(self.path, error) from error
        return connection

    def _fill(self, connection: duckdb.DuckDBPyConnection) -> None:
        if self.rows("SELECT format FROM whole.library")[0]["format"] < FIRST_FORMAT:
            raise FaultbookError("The catalog is older than its accounts. An admin can run `faultbook doctor --mend`.")
        documents = self._admitted()
        add_documents(connection, documents)
        for name, query in _COPIED.items():
            connection.execute(f"CREATE TABLE {name} AS {query}")
        for name in _VIEWED:
            connection.execute(f"CREATE VIEW {name} AS FROM whole.{name} WHERE {_ADMITTED}")
        # A case's record may draw on documents on both sides of a wall, so it is made again.
        work = PeoplesWork(reviews=self.reviews, trackings=self.trackings)
        patch_cases(connection, {document.case for document in documents}, documents, work, case_tables)
        measure(connection, self.rows("SELECT max(measured) AS at FROM whole.quality")[0]["at"])

    def _admitted(self) -> list[Document]:
        """Return the documents that may be seen, grouped into cases among themselves. A copy needs its original."""
        unshared = {"twin": 0, "rebuilds": 0}  # either would tell of another client's copy
        admitted = [row.model_copy(update=unshared) for row in self._documents_in("whole") if self.grants.admits(row)]
        doc_ids = {document.doc_id for document in admitted}
        return with_case_keys(
            [document for document in admitted if (document.duplicate_of or document.doc_id) in doc_ids]
        )

    def connection_for(self, query: str) -> duckdb.DuckDBPyConnection:
        """Return a connection to a copy of the admitted rows, since a user's query could look behind a view.

        The large tables that the query does not name are left empty.
        """
        connection = in_memory().execute("ATTACH ':memory:' AS faultbook; USE faultbook")
        names = self.rows("SELECT table_name FROM information_schema.tables WHERE table_catalog = 'faultbook'")
        for name in (row["table_name"] for row in names):
            limit = "LIMIT 0" if name in _VIEWED and name not in query.lower() else ""
            with cursor_of(self._connection) as cursor:
                connection.register("admitted", cursor.sql(f"FROM {name} {limit}").to_arrow_reader())
                connection.execute(f"CREATE TABLE {name} AS FROM admitted")
        connection.unregister("admitted")
        return connection
