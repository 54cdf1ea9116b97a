"""Which workspace a run works in, and on which file."""

import os
from pathlib import Path
from urllib.parse import quote, unquote_to_bytes

import dagster as dg

from rag_assets.ingest.roots import source_of
from rag_assets.ingest.state import LibraryState
from rag_assets.versioning import file_sha256, recipe, version_id
from rag_store.versions import VersionFiles
from rag_store.workspace import Workspace


class WorkspaceResource(dg.ConfigurableResource["WorkspaceResource"]):
    """The folder that holds all data. It is Dagster's own instance folder unless set."""

    home: str | None = None

    def open(self) -> Workspace:
        return Workspace.open(self.home or os.environ.get("DAGSTER_HOME"))


class DocumentResource(dg.ConfigurableResource["DocumentResource"]):
    """A batch fills these in. A run started from Dagster's UI leaves them empty, and finds them for itself."""

    source: str | None = None  # percent-encoded, since a file's name need not be valid Unicode
    sha256: str | None = None
    version: str | None = None
    recipe: str | None = None
    strict: bool = False
    skip_pages: list[int] = []

    @property
    def source_path(self) -> Path:
        return Path(os.fsdecode(unquote_to_bytes(self.source or "")))

    def found_for(self, workspace: Workspace, doc_id: str, *, may_start: bool) -> "DocumentResource":
        """The source file as it is now; or the live version, if the file is away or its first stage has not run."""
        state = LibraryState.committed(workspace)
        if not (document := state.documents.get(doc_id)) or document.status == "removed":
            raise dg.Failure(f"{doc_id} is not in the library. Run `faultbook ingest` on its folder.")
        source, strict = source_of(document, state.roots), workspace.settings.strict
        if source.is_file():
            sha256 = file_sha256(source)
            rebuilds = document.rebuilds if sha256 == document.sha256 else 0
            version = version_id(sha256, source.suffix, recipe(workspace.settings), rebuilds)
            if may_start or VersionFiles(workspace, version).folder.exists():
                return DocumentResource(
                    source=quote(os.fsencode(source)), sha256=sha256, version=version, strict=strict
                )
        if not document.version:
            raise dg.Failure(f"{doc_id} has no version to work on. Materialise source_file from {source} first.")
        original = VersionFiles(workspace, document.version).original
        return DocumentResource(
            source=quote(os.fsencode(original)), sha256=file_sha256(original), version=document.version
        )
