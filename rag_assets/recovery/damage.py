"""Finding damage in a workspace. Each check reads one part whole, and raises Damaged for the first file at fault."""

from contextlib import suppress
from pathlib import Path

from rag_assets.commit.state import LibraryState, checked_revision
from rag_store.case_records import Review, Tracking
from rag_store.catalog.reader import Catalog
from rag_store.catalog.writer import last_catalog
from rag_store.errors import Damaged
from rag_store.records import Correction, Document
from rag_store.workspace import Workspace
from rag_store.workspace.accounts import has_accounts
from rag_store.workspace.evaluations import load_evaluations
from rag_store.workspace.ledger import OLD_FILE, open_ledger, read_old_corrections
from rag_store.workspace.seals import verify
from rag_store.workspace.versions import VersionFiles


def check_marker(workspace: Workspace) -> None:
    Workspace.open(workspace.home)
    if not workspace.marker.exists():
        raise Damaged(workspace.marker)


def check_ledger(workspace: Workspace) -> None:
    """Check the ledger by itself, and then against the catalog if that can be read."""
    check_ledger_file(workspace)
    if catalog := readable_catalog(workspace):
        with catalog:
            checked_revision(catalog)


def check_ledger_file(workspace: Workspace) -> None:
    if not (workspace.ledger.exists() or workspace.spare_catalog.exists() or has_accounts(workspace)):
        read_old_corrections(workspace.home / OLD_FILE)
        return
    with open_ledger(workspace, to_write=False) as ledger:
        if (verdict := ledger.connection.execute("PRAGMA integrity_check").fetchone()[0]) != "ok":
            raise Damaged(workspace.ledger, verdict)
        for kind in (Correction, Review, Tracking):
            ledger.all(kind)


def check_catalogs(workspace: Workspace) -> None:
    """Check the catalog and its spare."""
    if last_catalog(workspace):
        with Catalog(workspace) as catalog:
            check_catalog_file(catalog)
            if catalog.format >= 4:
                with Catalog(workspace, workspace.spare_catalog) as spare:
                    check_catalog_file(spare)


def check_catalog_file(catalog: Catalog, original: Path | None = None) -> None:
    """Read every value, which makes DuckDB check each block. If the file is a copy, the error names the `original`."""
    try:
        for row in catalog.rows("SELECT table_name FROM duckdb_tables() WHERE database_name = 'faultbook'"):
            catalog.rows(f'SELECT max(hash(COLUMNS(*))) FROM "{row["table_name"]}"')
    except Damaged as error:
        raise Damaged(original or catalog.path, error.__cause__) from error


def readable_catalog(workspace: Workspace) -> Catalog | None:
    """Return the catalog if it is whole, else its spare if that is, else None."""
    for path in (workspace.catalog, workspace.spare_catalog):
        with suppress(Damaged):
            check_catalog_file(catalog := Catalog(workspace, path))
            return catalog
    return None


def damaged_versions(workspace: Workspace, state: LibraryState) -> list[tuple[Document, Damaged]]:
    """Return each document whose stored files are not whole, with the first fault."""
    damaged = []
    for document in (document for document in state.documents.values() if document.version):
        try:
            verify(VersionFiles(workspace, document.version or "", document.read_by))
        except Damaged as error:
            damaged.append((document, error))
    return damaged


def check_versions(workspace: Workspace) -> None:
    if damaged := damaged_versions(workspace, LibraryState.committed(workspace)):
        (document, error), others = damaged[0], f", and those of {len(damaged) - 1} more" * (len(damaged) > 1)
        raise Damaged(error.path, error.cause, part_of=f"the stored files of {document.file}{others}")


def check_evaluations(workspace: Workspace) -> None:
    load_evaluations(workspace)
