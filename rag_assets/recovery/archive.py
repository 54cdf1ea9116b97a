"""The form of a backup: a ZIP file of the workspace's own paths, with a manifest of their checksums."""

from datetime import datetime

from rag_store.files.checksums import Checksum
from rag_store.records import Record

MANIFEST = "backup.json"


class Backup(Record):
    """A backup in brief: when it was taken, its workspace's format, and how many documents and bytes it holds."""

    taken: datetime
    format: int
    documents: int
    size: int


class Manifest(Backup):
    """A backup with the checksum of each of its files."""

    files: dict[str, Checksum]

    @property
    def summary(self) -> Backup:
        return Backup(**self.model_dump(exclude={"files"}))
