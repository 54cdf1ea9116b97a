"""Taking a backup of one commit, while the library goes on answering and ingesting."""

import hashlib
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from filelock import FileLock

from rag_assets.commit.state import checked_revision
from rag_assets.recovery.archive import MANIFEST, Backup, Manifest
from rag_assets.recovery.damage import check_catalog_file, check_ledger_file
from rag_assets.workers.instance_files import CONFIG_FILE
from rag_store.catalog.reader import Catalog, require_catalog
from rag_store.errors import UsageError
from rag_store.files.atomic import replacing
from rag_store.files.checksums import Checksum
from rag_store.settings import SETTINGS_FILE
from rag_store.workspace import Workspace
from rag_store.workspace.audit import audit_now, name_of
from rag_store.workspace.ledger import OLD_FILE
from rag_store.workspace.seals import SEAL_FILE, stored_files, verify
from rag_store.workspace.versions import VersionFiles


def backup(file: str | Path, home: str | Path | None = None) -> Backup:
    """Write the last commit, with people's work and the settings, to a new archive that only its owner may read.

    The index and Dagster's history are left out. Raise Damaged rather than take a damaged file into it.
    """
    workspace, target = Workspace.open(home), Path(file).expanduser().resolve()
    if target.exists():
        raise UsageError(f"{target} exists already; delete it or choose another name.")
    if target.is_relative_to(workspace.home):
        raise UsageError("A backup inside the workspace would be lost with it; choose another folder.")
    require_catalog(workspace)
    with (
        FileLock(workspace.backup_lock),
        replacing(target) as scratch,
        tempfile.TemporaryDirectory(prefix=".backup-", dir=target.parent) as held,
    ):
        _hold_commit(workspace, Path(held))
        scratch.touch(mode=0o600)
        with (
            Catalog(workspace, Path(held, workspace.catalog.name)) as catalog,
            ZipFile(scratch, "w", ZIP_DEFLATED, compresslevel=1) as archive,
        ):
            check_catalog_file(catalog, workspace.catalog)
            files = {name: _add(archive, name, path) for name, path in _contents(catalog, Path(held))}
            size = sum(checksum.size for checksum in files.values())
            manifest = Manifest(
                taken=datetime.now(UTC), format=catalog.format, documents=len(catalog.documents), size=size, files=files
            )
            archive.writestr(MANIFEST, manifest.model_dump_json())
    if workspace.ledger.exists():
        audit_now(workspace, name_of(None), "backed_up", str(target))
    return manifest.summary


def _hold_commit(workspace: Workspace, folder: Path) -> None:
    """Copy the files that change into the folder, while nobody can commit."""
    with FileLock(workspace.home / "commit.lock"):
        with Catalog(workspace) as catalog:
            checked_revision(catalog)
        settings = (workspace.home / name for name in (SETTINGS_FILE, CONFIG_FILE, OLD_FILE))
        for path in (workspace.catalog, workspace.marker, workspace.accounts_mark, *settings):
            if path.exists():
                shutil.copy(path, folder)
        if workspace.ledger.exists():
            check_ledger_file(workspace)
            with (
                closing(sqlite3.connect(workspace.ledger, timeout=60)) as ledger,
                closing(sqlite3.connect(folder / workspace.ledger.name)) as copy,
            ):
                ledger.backup(copy)


def _contents(catalog: Catalog, held: Path) -> Iterator[tuple[str, Path]]:
    """Yield each file of the backup: its name in the archive, and where to read it."""
    workspace = catalog.workspace

    def named(path: Path) -> tuple[str, Path]:
        return path.relative_to(workspace.home).as_posix(), path

    yield from ((path.name, path) for path in sorted(held.iterdir()))
    yield from (named(path) for path in sorted(workspace.evaluations.glob("*.json")))
    for files in (VersionFiles(workspace, version) for version in catalog.live):
        verify(files)
        # A correction may add a file and its checksum meanwhile, so the files are listed after the checksums are in.
        if (seal := files.folder / SEAL_FILE).exists():
            yield named(seal)
        yield from (named(path) for path in stored_files(files) if path != seal)


def _add(archive: ZipFile, name: str, path: Path) -> Checksum:
    """Add a file to the archive, and return the checksum of the very bytes that went in."""
    digest = hashlib.sha256()
    with path.open("rb") as source, archive.open(name, "w", force_zip64=True) as entry:
        while block := source.read(1 << 20):
            digest.update(block)
            entry.write(block)
        return Checksum(size=source.tell(), sha256=digest.hexdigest())
