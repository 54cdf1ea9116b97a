"""Dagster resources: the workspace that a run works in, and the file that it works on."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote_to_bytes

import dagster as dg
from pydantic import PrivateAttr

from rag_assets.commit.state import LibraryState, source_path
from rag_assets.pipeline.versioning import recipe, version_id
from rag_store.files.checksums import file_sha256
from rag_store.workspace import Workspace
from rag_store.workspace.versions import VersionFiles


class WorkspaceResource(dg.ConfigurableResource["WorkspaceResource"]):
    """The folder that holds all data. It is Dagster's own instance folder unless set."""

    home: str | None = None

    _opened: Workspace | None = PrivateAttr(default=None)

    def open(self) -> Workspace:
        """Return the workspace at `home`, or else at DAGSTER_HOME. Its settings are read once for a run."""
        self._opened = self._opened or Workspace.open(self.home or os.environ.get("DAGSTER_HOME"))
        return self._opened


@dataclass(frozen=True)
class RunInput:
    """The file that a document's run reads, the version that it makes, and the options for reading."""

    source: Path
    sha256: str
    version: str
    strict: bool = False
    skip_pages: list[int] = field(default_factory=list)


class DocumentResource(dg.ConfigurableResource["DocumentResource"]):
    """The file to process. A batch fills these fields in, and a run started from Dagster's UI leaves them empty."""

    source: str | None = None  # percent-encoded, since a file's name need not be valid Unicode
    sha256: str | None = None
    version: str | None = None
    recipe: str | None = None
    strict: bool = False
    skip_pages: list[int] = []

    def given_input(self) -> RunInput | None:
        """Return the input that a batch gave, or None if this run is no part of a batch."""
        if not (self.source and self.sha256 and self.version):
            return None
        source = Path(os.fsdecode(unquote_to_bytes(self.source)))
        return RunInput(source, self.sha256, self.version, self.strict, self.skip_pages)


def look_up_input(workspace: Workspace, doc_id: str, *, is_first_stage: bool) -> RunInput:
    """Return the input of a run outside a batch: the document's source file as it is now.

    The stored copy of the live version is used if the file is missing, or if a later stage is run on a changed file
    whose first stage has not run.
    """
    state = LibraryState.committed(workspace)
    if not (document := state.documents.get(doc_id)) or document.status == "removed":
        raise dg.Failure(f"{doc_id} is not in the library. Run `faultbook ingest` on its folder.")
    source = source_path(document, state.roots)
    if source.is_file():
        sha256 = file_sha256(source)
        marks = (document.rebuilds, document.twin) if sha256 == document.sha256 else ()
        version = version_id(sha256, source.suffix, recipe(workspace.settings), *marks)
        if is_first_stage or VersionFiles(workspace, version).folder.exists():
            return RunInput(source, sha256, version, workspace.settings.strict)
    if not document.version:
        raise dg.Failure(f"{doc_id} has no version to work on. Materialise source_file from {source} first.")
    original = VersionFiles(workspace, document.version).original
    return RunInput(original, file_sha256(original), document.version)
