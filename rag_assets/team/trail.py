"""Reading and exporting the audit trail."""

import csv
import io
from pathlib import Path

from rag_store.files.spreadsheet import spreadsheet_safe
from rag_store.team_records import AuditEntry
from rag_store.workspace import Workspace
from rag_store.workspace.audit import AuditFilter, read_audit


def audit_trail(
    home: str | Path | None = None, wanted: AuditFilter | None = None, *, limit: int | None = None, offset: int = 0
) -> list[AuditEntry]:
    """Return the entries that pass the filter, newest first."""
    return read_audit(Workspace.open(home), wanted or AuditFilter(), limit or -1, offset)


def trail_as_csv(entries: list[AuditEntry]) -> bytes:
    buffer = io.StringIO()
    rows = [
        [str(entry.number), entry.at.isoformat(), entry.who, entry.action, entry.subject, " ".join(entry.doc_ids)]
        for entry in entries
    ]
    csv.writer(buffer).writerows(
        [AuditEntry.model_fields, *(map(spreadsheet_safe, map(str.strip, row)) for row in rows)]
    )
    return buffer.getvalue().encode("utf-8-sig")  # without the byte order mark, Excel misreads accents
