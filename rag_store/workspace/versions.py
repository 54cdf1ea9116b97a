"""The files of one version of a document. Each is written once, whole, except the list of stages, which grows."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from rag_store.errors import Damaged, naming_damage
from rag_store.files.atomic import PARTIAL, write_file
from rag_store.files.parquet import R, read_records, write_records
from rag_store.records import (
    Attachment,
    Cell,
    Chunk,
    Entry,
    Fact,
    Figure,
    Profile,
    Reading,
    Record,
    SourcePage,
    StageRun,
    Table,
    Term,
)
from rag_store.workspace import Workspace

PARTS: dict[type[Record], str] = {
    SourcePage: "pages",
    Table: "tables",
    Cell: "cells",
    Figure: "figures",
    Chunk: "chunks",
    Term: "terms",
    Fact: "facts",
    Entry: "vectors",
    StageRun: "stages",
    Reading: "readings",
}
LATER_PARTS = (Fact, StageRun, Reading)  # format 1 had none of these, and only a very large sheet has readings
CONVERTED = "converted"  # the stem of a copy of the original in a format that is easier to read


@dataclass(frozen=True)
class VersionFiles:
    """The folder of one version, with a Parquet file for each kind of record.

    With `llm`, the facts and the profile are those that this model filled in. Each model's lie beside the version's own.
    """

    workspace: Workspace
    version: str
    llm: str | None = None

    @property
    def folder(self) -> Path:
        return self.workspace.versions / self.version

    @property
    def original(self) -> Path:
        """Return the path of the stored copy of the source file."""
        for path in self.folder.glob("original.*"):
            if path.suffix != PARTIAL:
                return path
        raise Damaged(self.folder / "original")

    @property
    def readable(self) -> Path:
        """Return the file that pages and pictures are taken from: the converted copy if there is one."""
        return next((path for path in self.folder.glob(f"{CONVERTED}.*") if path.suffix != PARTIAL), self.original)

    def attachment(self, attachment: Attachment) -> Path:
        """Return the path of the stored copy of a file that is attached to this one."""
        return self.folder / "attachments" / f"{attachment.sha256}{PurePosixPath(attachment.name).suffix.lower()}"

    def relative(self, name: str) -> str:
        """Return a file's path relative to the workspace. Paths are stored so because the workspace may move."""
        return (self.folder / name).relative_to(self.workspace.home).as_posix()

    def path(self, kind: type[Record]) -> Path:
        """Return the path of the Parquet file for this kind of record."""
        return self.folder / f"{PARTS[kind]}{self._llm_tag if kind is Fact else ''}.parquet"

    @property
    def _llm_tag(self) -> str:
        return f"-{hashlib.sha256(self.llm.encode()).hexdigest()[:12]}" if self.llm else ""

    def has(self, kind: type[Record]) -> bool:
        """Return whether the file for this kind of record exists."""
        return self.path(kind).exists()

    def write(self, kind: type[R], records: Sequence[R]) -> None:
        """Write the records as the version's Parquet file of this kind, replacing any that is there."""
        write_records(self.path(kind), kind, records)

    def read(self, kind: type[R]) -> list[R]:
        with naming_damage(self.path(kind)):
            return read_records(self.path(kind), kind)

    def write_profile(self, profile: Profile) -> None:
        write_file(self.folder / f"profile{self._llm_tag}.json", profile.model_dump_json())

    def read_profile(self) -> Profile:
        with naming_damage(path := self.folder / f"profile{self._llm_tag}.json"):
            return Profile.model_validate_json(path.read_bytes())
