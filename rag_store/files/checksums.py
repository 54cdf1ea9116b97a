"""The size and hash by which a file is known to be whole."""

import hashlib
from pathlib import Path

from rag_store.records import Record


class Checksum(Record):
    """A file's size in bytes and its SHA-256."""

    size: int
    sha256: str


def file_sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def checksum_of(path: Path) -> Checksum:
    return Checksum(size=path.stat().st_size, sha256=file_sha256(path))
