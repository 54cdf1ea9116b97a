"""Which workspace a run works in, and on which file."""

import os
from pathlib import Path
from urllib.parse import unquote_to_bytes

import dagster as dg

from rag_store.catalog.reader import Catalog
from rag_store.versions import VersionFiles
from rag_store.workspace import Workspace


class WorkspaceResource(dg.ConfigurableResource["WorkspaceResource"]):
    """The folder that holds all data. It is Dagster's own instance folder unless set."""

    home: str | None = None

    def open(self) -> Workspace:
        return Workspace.open(self.home or os.environ.get("DAGSTER_HOME"))


class DocumentResource(dg.ConfigurableResource["DocumentResource"]):
    """A batch fills these in. A run started from Dagster's UI leaves them empty, and works on the live version."""

    source: str | None = None  # percent-encoded, since a file's name need not be valid Unicode
    sha256: str | None = None
    version: str | None = None
    strict: bool = False
    skip_pages: list[int] = []

    def source_path(self) -> Path | None:
        return Path(os.fsdecode(unquote_to_bytes(self.source))) if self.source else None

    def files(self, workspace: Workspace, doc_id: str) -> VersionFiles:
        if self.version:
            return VersionFiles(workspace, self.version)
        with Catalog(workspace) as catalog:
            versions = [version for version, document in catalog.live.items() if document.doc_id == doc_id]
        if not versions:
            raise dg.Failure(f"{doc_id} has no live version. Run `faultbook ingest` on its folder.")
        return VersionFiles(workspace, versions[0])
