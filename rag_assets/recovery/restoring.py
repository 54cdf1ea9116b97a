"""Restoring a backup into a new workspace."""

import shutil
import tempfile
import zlib
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from rag_assets.commit.state import amend
from rag_assets.ingest.writer import open_writer
from rag_assets.recovery.archive import MANIFEST, Backup, Manifest
from rag_assets.workers.instance_files import CONFIG_FILE, default_config
from rag_store.errors import FaultbookError, IndexUnavailable, UsageError
from rag_store.files.atomic import PARTIAL
from rag_store.files.checksums import checksum_of
from rag_store.settings import SETTINGS_FILE
from rag_store.workspace import FORMAT_VERSION, Workspace
from rag_store.workspace.audit import audit, name_of

_MAY_EXIST = {SETTINGS_FILE, CONFIG_FILE, "lost+found"}


def restore(file: str | Path, home: str | Path | None = None) -> Backup:
    """Unpack a backup into a new or empty workspace, and fill its index from the stored vectors.

    Settings that are already in the folder win over the backup's. Nothing is kept of a damaged archive.
    """
    workspace, path = Workspace.unchecked(home), Path(file).expanduser()
    if taken := sorted({entry.name for entry in workspace.home.glob("*")} - _MAY_EXIST):
        raise UsageError(
            f"{workspace.home} already holds {taken[0]}, and a restore overwrites nothing. Name a new folder."
        )
    is_new = not workspace.home.exists()
    workspace.home.mkdir(parents=True, exist_ok=True)
    try:
        with tempfile.TemporaryDirectory(suffix=PARTIAL, dir=workspace.home) as scratch:
            manifest = _unpack(path, Path(scratch))
            _move_in(Path(scratch), workspace)
    except BaseException:
        if is_new:
            shutil.rmtree(workspace.home)
        raise
    _start(Workspace.open(workspace.home), f"the backup of {manifest.taken:%Y-%m-%d %H:%M} UTC")
    return manifest.summary


def _unpack(path: Path, folder: Path) -> Manifest:
    """Unpack the files that the archive's manifest lists, and return it. Raise FaultbookError if any is not whole."""
    with path.open("rb") as file:
        try:
            with ZipFile(file) as archive:
                manifest = Manifest.model_validate_json(archive.read(MANIFEST))
                if manifest.format > FORMAT_VERSION:
                    raise FaultbookError(f"{path} was taken by a newer Faultbook; upgrade this one.")
                if (needed := sum(entry.file_size for entry in archive.infolist())) > shutil.disk_usage(folder).free:
                    raise FaultbookError(f"{path} needs {needed / 1e6:,.0f} MB, which {folder.parent} has not free.")
                for name, checksum in manifest.files.items():
                    if checksum_of(Path(archive.extract(name, folder))) != checksum:
                        raise BadZipFile(f"{name} does not match its checksum")
        except (BadZipFile, EOFError, KeyError, ValueError, RuntimeError, OSError, zlib.error) as error:
            cause = str(error).splitlines()[0] if str(error) else "it ends early"
            raise FaultbookError(f"{path} is no whole backup ({cause}). Nothing was restored.") from error
    return manifest


def _move_in(folder: Path, workspace: Workspace) -> None:
    """Move the unpacked files into the workspace, the catalog last, since it is what makes them live."""
    for path in sorted(folder.iterdir(), key=lambda path: path.name == workspace.catalog.name):
        target = workspace.home / path.name
        if not target.exists() or (path.name == CONFIG_FILE and target.read_bytes() == default_config()):
            path.replace(target)


def _start(workspace: Workspace, subject: str) -> None:
    """Make what a backup leaves out: the spare catalog, the index and Dagster's partitions."""
    from rag_assets.workers.run_history import mend_history  # Dagster is slow to import

    amend(workspace, lambda ledger, _: audit(ledger, name_of(None), "restored", subject))
    try:
        with open_writer(workspace) as writer:
            mend_history(workspace, list(writer.committed.documents.values()))
    except IndexUnavailable as error:
        raise IndexUnavailable(
            f"The files are restored, but the index is not filled yet. {error}\nThen run `faultbook doctor --mend`."
        ) from error
