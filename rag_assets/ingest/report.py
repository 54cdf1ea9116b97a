"""What a batch did to each file."""

from dataclasses import dataclass, field
from typing import Literal

from rag_assets.ingest.sources import Source
from rag_store.records import Document, Record

Change = Literal[
    "added", "updated", "unchanged", "removed", "excluded", "duplicate", "blocked", "failed", "unsupported"
]


class FileResult(Record):
    file: str
    doc_id: str | None
    change: Change
    reason: str | None = None
    warnings: list[str] = []


@dataclass
class Report:
    files: list[FileResult] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)

    @property
    def ok(self) -> bool:
        changes = {result.change for result in self.files}
        return not self.problems and not changes & {"failed", "blocked"} and changes != {"unsupported"}


def result_of(source: Source, document: Document) -> FileResult:
    before = source.before
    change: Change
    if document.status == "removed":
        reason = "it was taken out with `faultbook remove`; ingest the file by name to bring it back"
        return FileResult(file=document.file, doc_id=document.doc_id, change="excluded", reason=reason)
    if document.status != "indexed":
        change = document.status
    elif before is None or before.version is None:
        change = "added"
    else:
        was = before.version, before.flagged, before.listed
        change = "unchanged" if was == (document.version, document.flagged, document.listed) else "updated"
    warnings = [f"{check.name}: {check.detail}" for check in document.checks if not check.passed and not check.blocking]
    return FileResult(
        file=document.file, doc_id=document.doc_id, change=change, reason=document.reason, warnings=warnings
    )
