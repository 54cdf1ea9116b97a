"""A version's seal: the checksums of its files, by which a lost or cut file is told from one that never was."""

from pathlib import Path

import pyarrow.parquet as pq
from pydantic import TypeAdapter

from rag_store.errors import Damaged, naming_damage
from rag_store.files.atomic import PARTIAL, write_file
from rag_store.files.checksums import Checksum, checksum_of
from rag_store.records import Record, StageRun
from rag_store.workspace.versions import LATER_PARTS, PARTS, VersionFiles

SEAL_FILE = "checksums.json"
RETIRED = "retired"  # the file that marks a version which no document has any more
_SEAL = TypeAdapter(dict[str, Checksum])


def read_seal(files: VersionFiles) -> dict[str, Checksum]:
    """Return the checksums by path below the version's folder. A version from before format 4 may have none."""
    with naming_damage(path := files.folder / SEAL_FILE):
        return _SEAL.validate_json(path.read_bytes()) if path.exists() else {}


def seal(files: VersionFiles) -> None:
    """Add the checksums of the files that have none. Those that are recorded stay, but for the list of stages, which grows."""
    recorded = read_seal(files)
    stored = {path.relative_to(files.folder).as_posix(): path for path in stored_files(files)}
    new = {
        name: checksum_of(path)
        for name, path in stored.items()
        if (name not in recorded or path == files.path(StageRun)) and name != SEAL_FILE
    }
    write_file(files.folder / SEAL_FILE, _SEAL.dump_json(recorded | new))


def stored_files(files: VersionFiles) -> list[Path]:
    """Return the version's finished files."""
    paths = sorted(files.folder.rglob("*"))
    return [path for path in paths if path.suffix != PARTIAL and path.name != RETIRED and path.is_file()]


def was_made(files: VersionFiles, kind: type[Record]) -> bool:
    """Return whether the version was made with this kind of record, even if the file has since been lost."""
    return kind not in LATER_PARTS or files.has(kind) or files.path(kind).name in read_seal(files)


def whole(files: VersionFiles, path: Path) -> Path:
    """Return the path of one of the version's files. Raise Damaged if it is missing or has not its sealed size."""
    expected = read_seal(files).get(path.relative_to(files.folder).as_posix())
    if not path.exists() or (expected and path.stat().st_size != expected.size):
        raise Damaged(path, "its size has changed")
    return path


def verify(files: VersionFiles) -> None:
    """Read all of the version's files, and raise Damaged for the first that is missing or has changed."""
    recorded = read_seal(files)
    for name, expected in recorded.items():
        if not (path := files.folder / name).exists() or checksum_of(path) != expected:
            raise Damaged(path, "it does not match its checksum")
    whole(files, files.original)
    for kind in (kind for kind in PARTS if was_made(files, kind)):
        with naming_damage(files.path(kind)):  # a seal that was made late may have taken a damaged file for whole
            pq.read_metadata(files.path(kind))
