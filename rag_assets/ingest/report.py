"""What a batch did to each file."""

from dataclasses import dataclass, field
from typing import Literal

from rag_store.records import Document, Record

Change = Literal[
    "added", "updated", "unchanged", "removed", "excluded", "duplicate", "blocked", "failed", "unsupported"
]


class FileResult(Record):
    """What a batch did to one file, with the reason and any warnings from its checks.

    `attention` has those of the warnings that may change an answer. The others are advice on length and structure.
    """

    file: str
    doc_id: str | None
    change: Change
    reason: str | None = None
    warnings: list[str] = []
    attention: list[str] = []


@dataclass
class Report:
    """The result of a batch: one entry for each file, and the problems with folders and cases.csv files."""

    files: list[FileResult] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)

    @property
    def ok(self) -> bool:
        """Whether there was no problem, no file failed or was blocked, and not every file was unsupported."""
        changes = {result.change for result in self.files}
        return not self.problems and not changes & {"failed", "blocked"} and changes != {"unsupported"}


def result_of(before: Document | None, document: Document) -> FileResult:
    """Return what happened to a file, by comparing `document`, its row after the batch, with the one `before`."""
    change: Change
    if document.status == "removed":
        reason = "it was taken out with `faultbook remove`; ingest the file by name to bring it back"
        return FileResult(file=document.file, doc_id=document.doc_id, change="excluded", reason=reason)
    if document.status != "indexed":
        change = document.status
    elif before is None or before.version is None:
        change = "added"
    else:
        previous = before.version, before.flagged, before.listed
        change = "unchanged" if previous == (document.version, document.flagged, document.listed) else "updated"
    warnings = [f"{check.name}: {check.detail}" for check in document.checks if not check.passed and not check.blocking]
    attention = [f"{check.name}: {check.detail}" for check in document.concerns if not check.blocking]
    return FileResult(
        file=document.file,
        doc_id=document.doc_id,
        change=change,
        reason=document.reason,
        warnings=warnings,
        attention=attention,
    )
