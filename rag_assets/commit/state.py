"""The library's mutable part, its documents and source folders, and the commit that makes a state live."""

from collections.abc import Callable
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel

from rag_assets.commit.corrections.anchoring import anchored, corrected_fields, standing
from rag_assets.commit.corrections.applying import apply_corrections
from rag_assets.commit.history import UNREAD, extend_history
from rag_assets.pipeline.metadata.cases import with_cases
from rag_query.cases.register import case_tables
from rag_store.case_records import Review, Tracking
from rag_store.catalog.reader import Catalog, EmptyWorkspace
from rag_store.catalog.writer import PeoplesWork, write_catalog
from rag_store.errors import FaultbookError
from rag_store.files.atomic import write_file
from rag_store.records import CaseFields, Correction, Document, Root
from rag_store.workspace import FORMAT_VERSION, Workspace
from rag_store.workspace.ledger import Ledger, open_ledger

T = TypeVar("T")
_FILE_FIELDS = {"doc_id", "root", "file", "sha256", "flagged", "attached_to"}


class LibraryState(BaseModel):
    """The library's documents and source folders, and the corrections that they were settled with.

    `documents` includes those that the user removed, for as long as their files stay the same.
    """

    documents: dict[str, Document] = {}
    roots: list[Root] = []
    corrections: list[Correction] = []
    format: int = FORMAT_VERSION

    @classmethod
    def committed(cls, workspace: Workspace) -> "LibraryState":
        """Return the state of the last commit. Without a catalog, it has only the documents that the ledger knows.

        Raise UsageError if the live documents were embedded with another embedder than the one that is set.
        """
        if workspace.catalog.exists():
            with Catalog(workspace) as catalog:
                catalog.require_embedder()
                documents = {document.doc_id: document for document in (*catalog.documents, *catalog.removed)}
                return cls(
                    documents=documents, roots=catalog.roots, corrections=catalog.corrections, format=catalog.format
                )
        if not workspace.ledger.exists():
            return cls()
        with open_ledger(workspace) as ledger:
            marked, roots = ledger.marked()
        return cls(documents={document.doc_id: document for document in marked}, roots=roots)

    @classmethod
    def staged(cls, workspace: Workspace) -> "LibraryState":
        """Return the state that `stage` last wrote."""
        return cls.model_validate_json(_staging_path(workspace).read_bytes())

    def stage(self, workspace: Workspace) -> None:
        """Write this state to a file for the catalog asset. The file has no effect until that asset commits it."""
        write_file(_staging_path(workspace), self.model_dump_json())

    def settled(self) -> "LibraryState":
        """Return this state as it will read back once committed: sorted, with cases set and unused roots dropped."""
        ordered = sorted(self.documents.values(), key=lambda document: (document.file, document.root))
        documents = with_cases(
            [document for document in ordered if document.status != "removed"], corrected_fields(self.corrections)
        )
        documents += [document for document in ordered if document.status == "removed"]
        roots = [root for root in self.roots if root.whole or any(document.root == root.name for document in documents)]
        return LibraryState(
            documents={document.doc_id: document for document in documents},
            roots=sorted(roots, key=lambda root: root.name),
            corrections=self.corrections,
        )

    @property
    def on_disk(self) -> list[Document]:
        """The documents that are files of their own, and not attached to another."""
        return [document for document in self.documents.values() if not document.attached_to]

    @property
    def entries(self) -> dict[str, int]:
        """The number of index entries of each live version."""
        return {document.version: document.entries for document in self.documents.values() if document.version}


def source_path(document: Document, roots: list[Root]) -> Path:
    """Return the path of the document's source file."""
    return Path(next(root.path for root in roots if root.name == document.root), document.file)


def commit(workspace: Workspace, state: LibraryState) -> list[Document]:
    """Write a batch's state as the new catalog, with all that is in the ledger. Return the documents not removed."""
    with workspace.committing():
        documents = _write(workspace, state)
    _staging_path(workspace).unlink(missing_ok=True)
    return [document for document in documents if document.status != "removed"]


def amend(workspace: Workspace, edit: Callable[[Ledger, Catalog], T]) -> T:
    """Let `edit` write to the ledger in one transaction, commit a catalog that shows it, and return its result.

    It does not wait for a batch that is under way.
    """
    if not workspace.catalog.exists():
        raise EmptyWorkspace(workspace)
    with workspace.committing():
        if (state := LibraryState.committed(workspace)).format < FORMAT_VERSION or is_behind_ledger(workspace):
            _write(workspace, state)
        with Catalog(workspace) as catalog, open_ledger(workspace) as ledger:
            result = edit(ledger, catalog)
        _write(workspace, state)
    return result


def is_behind_ledger(workspace: Workspace) -> bool:
    """Return whether the catalog lacks something of the ledger's, as it does after a crash between the two writes."""
    if not workspace.catalog.exists():
        return False
    with Catalog(workspace) as catalog:
        _require_ledger(catalog)
        if not workspace.ledger.exists():
            return False
        with open_ledger(workspace) as ledger:
            return ledger.revision != catalog.revision


def _require_ledger(catalog: Catalog) -> None:
    """Raise FaultbookError if the ledger has gone, since a commit would then drop people's work without a word."""
    path = catalog.workspace.ledger
    if catalog.revision and not (path.exists() and path.stat().st_size):
        raise FaultbookError(
            f"{path} is missing or empty, and held people's corrections and reviews. Restore it from a "
            f"backup or, to go on without them, delete {catalog.workspace.catalog.name} and ingest again."
        )


def _write(workspace: Workspace, state: LibraryState) -> list[Document]:
    """Replace the catalog, and return its documents. The caller holds the commit lock."""
    before, history, now = [], [], datetime.now(UTC)
    if workspace.catalog.exists():
        with Catalog(workspace) as catalog:
            _require_ledger(catalog)
            before, history = catalog.documents, catalog.history()
    with open_ledger(workspace) as ledger:
        rows = list(state.documents.values())
        every_correction = anchored(ledger, Correction, rows)
        reviews, trackings = anchored(ledger, Review, rows), anchored(ledger, Tracking, rows)
        settled = state.model_copy(update={"corrections": standing(every_correction)}).settled()
        documents = list(settled.documents.values())
        ledger.mark(_marked(documents), settled.roots)
        revision = ledger.revision
    corrections, parts = apply_corrections(settled.corrections, documents, workspace)
    numbers = {correction.correction for correction in corrections}
    past = [
        correction.model_copy(update={"in_use": False})
        for correction in every_correction
        if correction.correction not in numbers
    ]
    work = PeoplesWork(revision, corrections, past, reviews, trackings, parts)
    history = extend_history(history, before, documents, now)
    write_catalog(workspace, documents, settled.roots, history, now, work, partial(case_tables, documents, work))
    return documents


def _marked(documents: list[Document]) -> list[Document]:
    """Return the removed and the flagged documents, as rows from which a library without a catalog can start."""
    return [
        Document(**document.model_dump(include=_FILE_FIELDS), status="removed")
        if document.status == "removed"
        else Document(**document.model_dump(include=_FILE_FIELDS), status="failed", reason=UNREAD)
        for document in documents
        if document.status == "removed" or document.flagged != CaseFields()
    ]


def _staging_path(workspace: Workspace) -> Path:
    return workspace.home / "staged.json"
