"""Mending a damaged workspace from what is left of it. Each function returns what it did, and what is lost."""

from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path

from rag_assets.commit.history import UNREAD
from rag_assets.commit.state import LibraryState, commit, source_path
from rag_assets.ingest.llm_records import use_llm_records
from rag_assets.ingest.plan import plan_batch
from rag_assets.ingest.sources import Source
from rag_assets.ingest.upkeep import clear_leftovers
from rag_assets.ingest.writer import Writer, ignore_progress
from rag_assets.pipeline.versioning import recipe
from rag_assets.recovery.damage import check_ledger_file, damaged_versions, readable_catalog
from rag_store.case_records import Review, Tracking
from rag_store.catalog.reader import Catalog
from rag_store.catalog.writer import last_catalog
from rag_store.errors import Damaged, FaultbookError
from rag_store.files.checksums import file_sha256
from rag_store.index import open_index
from rag_store.language.text import counted
from rag_store.records import Correction, Document
from rag_store.workspace import Workspace
from rag_store.workspace.accounts import Accounts, has_accounts
from rag_store.workspace.audit import audit, name_of
from rag_store.workspace.evaluations import read_evaluation
from rag_store.workspace.folder import SET_ASIDE
from rag_store.workspace.ledger import OLD_FILE, open_ledger
from rag_store.workspace.versions import VersionFiles


def mend_marker(workspace: Workspace) -> str:
    workspace.marker.unlink(missing_ok=True)
    with workspace.committing():
        return "it is written anew"


def mend_ledger(workspace: Workspace) -> str:
    """Fill the ledger with what the catalog shows of it. One that is whole but older, as from a backup, keeps the rest."""
    with workspace.committing():
        had_ledger = workspace.ledger.exists() or workspace.spare_catalog.exists() or has_accounts(workspace)
        try:
            check_ledger_file(workspace)
            is_kept = workspace.ledger.exists()
        except Damaged:
            is_kept = False
            for path in (workspace.ledger, workspace.home / OLD_FILE):
                _set_aside(path)
        with open_ledger(workspace, anew=True) as ledger:
            if catalog := readable_catalog(workspace):
                with catalog:
                    records = [*catalog.corrections, *catalog.past_corrections, *catalog.reviews, *catalog.trackings]
                    for record in records:
                        ledger.update(record)
                    held = (record for kind in (Correction, Review, Tracking) for record in ledger.all(kind))
                    ledger.erase({record.doc_id for record in held if record.last_sha256 in catalog.purged})
                    ledger.catch_up(catalog.revision + 1)
            Accounts(ledger).revoke_all()  # an older ledger has those that were revoked since
            audit(ledger, name_of(None), "mended", "the ledger")
    if catalog:
        mend_catalogs(workspace)  # a commit puts the removals and flags back too
    done = "the corrections, reviews, statuses, removals and flags are back from the catalog"
    if is_kept:
        return f"{done}. Accounts, grants, the audit trail and feedback are as of that ledger, so check them; all sessions and tokens are revoked"
    if not had_ledger:
        return done
    return (
        f"{done}. LOST: any accounts, audit trail and feedback. To have them back, copy {workspace.ledger.name} "
        "from a backup into the workspace and mend again"
    )


def mend_catalogs(workspace: Workspace) -> str:
    """Commit again from whichever of the catalog and its spare is whole, with the versions and the ledger."""
    with workspace.writing():
        with workspace.committing():
            if catalog := readable_catalog(workspace):
                catalog.close()
            if not catalog or catalog.path != workspace.catalog:
                _set_aside(workspace.catalog)
            if not catalog:
                _set_aside(workspace.spare_catalog)
                raise FaultbookError(
                    "The catalog is set aside, and has no whole spare. Ingest your folders again: no file is read "
                    "anew, and people's work comes back from the ledger."
                )
        if not damaged_versions(workspace, state := LibraryState.committed(workspace)):
            commit(workspace, state, whole=True)
            return "it is built again, and nothing is lost"
    return f"it is built again; {mend_versions(workspace)}"


def mend_versions(workspace: Workspace) -> str:
    """Read the documents whose stored files are damaged again, from the stored original or else from the source file."""
    with workspace.writing(), closing(open_index(workspace)) as index:
        with workspace.committing():
            clear_leftovers(workspace)
        committed = LibraryState.committed(workspace)
        damaged = [document for document, _ in damaged_versions(workspace, committed)]
        again = {document.doc_id: _source_to_read(document, committed, workspace) for document in damaged}
        if lost := [document.file for document in damaged if not again[document.doc_id]]:
            raise FaultbookError(
                f"Neither a stored copy nor the source file is whole for {', '.join(lost)}. "
                "Put the file back and mend again, restore a backup, or `faultbook remove` it."
            )
        sources = [
            again.get(document.doc_id) or Source(document, Path(), document, seen=False)
            for document in committed.documents.values()
            if document.status != "removed"
        ]
        plan = plan_batch(
            sources, [], recipe(workspace.settings), strict=False, retry=again, walls=has_accounts(workspace)
        )
        state = committed.model_copy(update={"documents": committed.documents | plan.documents})
        writer = Writer(workspace, index, committed, ignore_progress)
        writer.finish(state, plan.jobs, purge=[document.version or "" for document in damaged])
        use_llm_records(replace(writer, committed=state.settled()), state)
    if failed := [f"{row.file}: {row.reason}" for doc_id in again if not (row := state.documents[doc_id]).version]:
        raise FaultbookError(f"Could not be read again: {'; '.join(failed)}")
    return f"{counted(len(damaged), 'document is', 'documents are')} read again"


def _source_to_read(document: Document, state: LibraryState, workspace: Workspace) -> Source | None:
    """Return the document as an unread source, at a file that has its version's bytes, or None if no file has."""
    with Catalog(workspace, last_catalog(workspace)) as catalog:
        made = [event.sha256 for event in catalog.history(document.doc_id) if event.version == document.version]
    sha256 = made[0] if made and document.status != "indexed" else document.sha256  # a failed update has newer bytes
    candidates = [*VersionFiles(workspace, document.version or "").folder.glob("original.*")]
    candidates += workspace.versions.glob(f"*/attachments/{sha256}*") if document.attached_to else ()
    for path in (*candidates, source_path(document, state.roots)):
        with suppress(OSError):
            if file_sha256(path) == sha256:
                stamp = document.stamp if sha256 == document.sha256 else None
                update = {"sha256": sha256, "stamp": stamp, "rebuilds": document.rebuilds + 1}
                row = document.unread(UNREAD).model_copy(update=update)
                return Source(row, path, row, seen=True)
    return None


def mend_evaluations(workspace: Workspace) -> str:
    lost = []
    for path in sorted(workspace.evaluations.glob("*.json")):
        try:
            read_evaluation(path)
        except Damaged:
            lost.append(path.name)
            path.replace(workspace.home / f"{path.name}{SET_ASIDE}")
    return f"LOST: the scores in {', '.join(lost)}, which `faultbook eval` measures again"


def _set_aside(path: Path) -> None:
    if path.exists():
        path.replace(f"{path}{SET_ASIDE}")
