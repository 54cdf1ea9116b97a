"""The library's mutable part, its documents and source folders, and the commit that makes a state live."""

from datetime import UTC, datetime
from pathlib import Path

from pydantic import BaseModel

from rag_assets.commit.corrections.anchoring import anchor_corrections, corrected_fields
from rag_assets.commit.corrections.applying import apply_corrections
from rag_assets.commit.corrections.store import load_corrections, store_corrections
from rag_assets.commit.history import extend_history
from rag_assets.pipeline.metadata.cases import with_cases
from rag_store.catalog.reader import Catalog
from rag_store.catalog.writer import write_catalog
from rag_store.files.atomic import write_file
from rag_store.records import Correction, Document, Root
from rag_store.workspace import FORMAT_VERSION, Workspace


class LibraryState(BaseModel):
    """The library's documents, source folders and corrections.

    `documents` includes those that the user removed, for as long as their files stay the same.
    """

    documents: dict[str, Document] = {}
    roots: list[Root] = []
    corrections: list[Correction] = []
    format: int = FORMAT_VERSION

    @classmethod
    def committed(cls, workspace: Workspace) -> "LibraryState":
        """Return the state of the last commit. Before the first commit it has no documents.

        Raise UsageError if the live documents were embedded with another embedder than the one that is set.
        """
        if not workspace.catalog.exists():
            return cls(corrections=load_corrections(workspace))
        with Catalog(workspace) as catalog:
            catalog.require_embedder()
            documents = {document.doc_id: document for document in (*catalog.documents, *catalog.removed)}
            return cls(
                documents=documents, roots=catalog.roots, corrections=load_corrections(workspace), format=catalog.format
            )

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
        corrections = anchor_corrections(self.corrections, ordered)
        documents = with_cases(
            [document for document in ordered if document.status != "removed"], corrected_fields(corrections)
        )
        documents += [document for document in ordered if document.status == "removed"]
        roots = [root for root in self.roots if root.whole or any(document.root == root.name for document in documents)]
        return LibraryState(
            documents={document.doc_id: document for document in documents},
            roots=sorted(roots, key=lambda root: root.name),
            corrections=corrections,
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
    """Write the state as the new catalog, with corrections and history. Return the documents that are not removed."""
    settled = state.settled()
    documents = list(settled.documents.values())
    before, history, now = [], [], datetime.now(UTC)
    if workspace.catalog.exists():
        with Catalog(workspace) as catalog:
            before, history = catalog.documents, catalog.history()
    store_corrections(workspace, settled.corrections)
    corrected = apply_corrections(settled.corrections, documents, workspace)
    write_catalog(workspace, documents, settled.roots, extend_history(history, before, documents, now), now, corrected)
    _staging_path(workspace).unlink(missing_ok=True)
    return [document for document in documents if document.status != "removed"]


def _staging_path(workspace: Workspace) -> Path:
    return workspace.home / "staged.json"
