"""The library's mutable part, its documents and source folders, and the commit that makes a state live."""

from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel

from rag_assets.commit.corrections.anchoring import Anchors, corrected_fields, standing
from rag_assets.commit.corrections.applying import apply_corrections
from rag_assets.commit.history import UNREAD, extend_history
from rag_assets.pipeline.metadata.cases import with_cases
from rag_query.cases.register import case_tables
from rag_query.walls import open_catalog
from rag_store.case_records import Review, Tracking
from rag_store.catalog.reader import Catalog, require_catalog
from rag_store.catalog.writer import PeoplesWork, last_catalog, write_catalog
from rag_store.errors import Damaged, NotAllowed
from rag_store.files.atomic import write_file
from rag_store.files.names import printable
from rag_store.records import CaseFields, Correction, Document, Root
from rag_store.team_records import Person, grants_of, require_role
from rag_store.workspace import FORMAT_VERSION, Workspace
from rag_store.workspace.accounts import has_accounts
from rag_store.workspace.ledger import OLD_FILE, Ledger, open_ledger

T = TypeVar("T")


class LibraryState(BaseModel):
    """The library's documents and source folders, and the corrections that they were settled with.

    `documents` includes those that the user removed, for as long as their files stay the same. Of a file that
    was `purged`, only the hash is known. `renames` gives the new doc_id, by the old, of each file that the batch has
    found renamed and revised.
    """

    documents: dict[str, Document] = {}
    roots: list[Root] = []
    corrections: list[Correction] = []
    purged: list[str] = []
    renames: dict[str, str] = {}
    format: int = FORMAT_VERSION

    @classmethod
    def committed(cls, workspace: Workspace) -> "LibraryState":
        """Return the state of the last commit. Without a catalog or its spare, it has only the documents that the ledger knows.

        Raise UsageError if the live documents were embedded with another embedder than the one that is set.
        """
        if path := last_catalog(workspace):
            with Catalog(workspace, path) as catalog:
                catalog.require_embedder()
                return cls.of(catalog)
        if not workspace.ledger.exists():
            return cls()
        with open_ledger(workspace) as ledger:
            marked, roots = ledger.marked()
            return cls(
                documents={document.doc_id: document for document in marked}, roots=roots, purged=ledger.purged()
            )

    @classmethod
    def of(cls, catalog: Catalog) -> "LibraryState":
        """Return the state that a catalog shows."""
        return cls(
            documents={document.doc_id: document for document in (*catalog.documents, *catalog.removed)},
            roots=catalog.roots,
            corrections=catalog.corrections,
            purged=catalog.purged,
            format=catalog.format,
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
        documents = with_cases(
            [document for document in ordered if document.status != "removed"], corrected_fields(self.corrections)
        )
        documents += [document for document in ordered if document.status == "removed"]
        roots = [root for root in self.roots if root.whole or any(document.root == root.name for document in documents)]
        return LibraryState(
            documents={document.doc_id: document for document in documents},
            roots=sorted(roots, key=lambda root: root.name),
            corrections=self.corrections,
            purged=sorted(self.purged),
        )

    @property
    def on_disk(self) -> list[Document]:
        """The documents that are files of their own, and not attached to another."""
        return [document for document in self.documents.values() if not document.attached_to]

    def below(self, folder: Path) -> list[Document]:
        """Return the documents whose files belong below a folder, but for those that were removed."""
        present = (document for document in self.on_disk if document.status != "removed")
        return [row for row in present if Path(printable(folder)) in source_path(row, self.roots).parents]

    def holding(self, folders: list[Path]) -> list[Path]:
        """Return those of the folders that documents belong below."""
        present = (document for document in self.on_disk if folders and document.status != "removed")
        parents = {parent for document in present for parent in source_path(document, self.roots).parents}
        return [folder for folder in folders if Path(printable(folder)) in parents]

    @property
    def entries(self) -> dict[str, int]:
        """The number of index entries of each live version."""
        return {document.version: document.entries for document in self.documents.values() if document.version}

    @property
    def attempts(self) -> set[str]:
        """The versions that failed or were blocked, and have not been tried again since."""
        return {row.attempted for row in self.documents.values() if row.attempted and row.status != "indexed"}


def source_path(document: Document, roots: list[Root]) -> Path:
    """Return the path of the document's source file."""
    return Path(next(root.path for root in roots if root.name == document.root), document.file)


def commit(workspace: Workspace, state: LibraryState, *, whole: bool = False) -> list[Document]:
    """Write a batch's state as the new catalog, with all that is in the ledger. Return the documents not removed.

    With `whole`, no row is taken over from the previous catalog.
    """
    with workspace.committing():
        documents = _write(workspace, state, whole=whole)
    _staging_path(workspace).unlink(missing_ok=True)
    return [document for document in documents if document.status != "removed"]


def amend(workspace: Workspace, edit: Callable[[Ledger, Catalog], T], by: Person | None = None) -> T:
    """Let `edit` write to the ledger in one transaction, commit a catalog that shows it, and return its result.

    It does not wait for a batch that is under way. If it is done `by` a person, they must be a reviewer, and `edit` gets
    the catalog as they see it.
    """
    require_role(by, "reviewer")
    require_catalog(workspace)
    with workspace.committing():
        if (state := LibraryState.committed(workspace)).format < FORMAT_VERSION or is_behind_ledger(workspace):
            _write(workspace, state)
            state = LibraryState.committed(workspace)
        with open_catalog(workspace, grants_of(by)) as catalog, open_ledger(workspace) as ledger:
            result = edit(ledger, catalog)
            if not grants_of(by).all_clients:
                _require_same_walls(state, standing(ledger.all(Correction)))
        _write(workspace, state)
    return result


def _require_same_walls(state: LibraryState, corrections: list[Correction]) -> None:
    """Raise NotAllowed if these corrections, in place of the state's, would give any document another client."""
    corrected = state.model_copy(update={"corrections": corrections}).settled().documents
    for doc_id, before in state.settled().documents.items():
        after = corrected[doc_id]
        # Joining a hidden document's case makes its client a guess, and a refusal of that would tell that it exists.
        if before.client_id != after.client_id or (before.client_basis == "given") != (after.client_basis == "given"):
            raise NotAllowed("This would change who may see a document. Ask somebody who sees all clients.")


def is_behind_ledger(workspace: Workspace) -> bool:
    """Return whether the catalog lacks something of the ledger's, as it does after a crash between the two writes."""
    if not (path := last_catalog(workspace)):
        return False
    with Catalog(workspace, path) as catalog:
        return checked_revision(catalog) != catalog.revision or path != workspace.catalog


def checked_revision(catalog: Catalog) -> int:
    """Return the ledger's revision. Raise Damaged if it lacks what the catalog shows, which a commit would then drop."""
    workspace = catalog.workspace
    if not workspace.ledger.exists():
        if catalog.format >= 3:
            raise Damaged(workspace.ledger)
        if catalog.corrections and not (old_file := workspace.home / OLD_FILE).exists():
            raise Damaged(old_file)
        return 0
    with open_ledger(workspace, to_write=False) as ledger:
        # Format 2 has no revisions, but its corrections were taken over one by one.
        if ledger.revision < (catalog.revision if catalog.format >= 3 else len(catalog.corrections)):
            raise Damaged(workspace.ledger, "it is empty, or older than the catalog")
        return ledger.revision


def _write(workspace: Workspace, state: LibraryState, *, whole: bool = False) -> list[Document]:
    """Replace the catalog, and return its documents. The caller holds the commit lock."""
    before, history, now, walls = [], [], datetime.now(UTC), has_accounts(workspace)
    if path := last_catalog(workspace):
        with Catalog(workspace, path) as catalog:
            checked_revision(catalog)
            before, history = catalog.documents, catalog.history()
    with open_ledger(workspace) as ledger:
        rows = list(state.documents.values())
        anchors = Anchors(before, rows, state.renames, walls=walls)
        every_correction = anchors.update(ledger, Correction)
        reviews, trackings = anchors.update(ledger, Review), anchors.update(ledger, Tracking)
        settled = state.model_copy(update={"corrections": standing(every_correction)}).settled()
        documents = list(settled.documents.values())
        ledger.mark(_marked(documents), settled.roots)
        ledger.set_purged(state.purged)
        revision = ledger.revision
    corrections, parts = apply_corrections(settled.corrections, documents, workspace)
    numbers = {correction.correction for correction in corrections}
    past = [
        correction.model_copy(update={"in_use": False})
        for correction in every_correction
        if correction.correction not in numbers
    ]
    work = PeoplesWork(revision, corrections, past, reviews, trackings, parts, settled.purged)
    history = extend_history(history, before, documents, now, state.renames)
    write_catalog(workspace, documents, settled.roots, history, now, work, case_tables, whole=whole)
    return documents


def _marked(documents: list[Document]) -> list[Document]:
    """Return the removed and the flagged documents, as rows from which a library without a catalog can start."""
    return [
        (document if document.status == "removed" else document.unread(UNREAD)).model_copy(update={"stamp": None})
        for document in documents
        if document.status == "removed" or document.flagged != CaseFields()
    ]


def _staging_path(workspace: Workspace) -> Path:
    return workspace.home / "staged.json"
