"""The audit trail: who did what, and when. Entries are only added, until they pass the setting `audit_days`."""

import getpass
import json
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta

from rag_store.team_records import Action, AuditEntry, Person
from rag_store.workspace import Workspace
from rag_store.workspace.ledger import Ledger, open_ledger

MAX_SUBJECT_CHARACTERS = 4000
PURGED = "[purged]"


@dataclass(frozen=True)
class AuditFilter:
    """Limits on the entries that are listed. `text` is looked for in the subject and the doc_ids. Days are local."""

    who: str | None = None
    action: Action | None = None
    text: str | None = None
    first: date | None = None
    last: date | None = None


def name_of(person: Person | None) -> str:
    """Return the name to record: the account's, or else the login name of whoever runs this process."""
    return person.name if person else getpass.getuser()


def audit(ledger: Ledger, who: str, action: Action, subject: str, doc_ids: Iterable[str] = ()) -> None:
    """Add an entry in the ledger's open transaction, so that it is kept exactly if the deed is."""
    who, subject = (text[:MAX_SUBJECT_CHARACTERS].encode(errors="replace").decode() for text in (who, subject))
    ledger.connection.execute(
        "INSERT INTO audit (at, who, action, subject, doc_ids) VALUES (?, ?, ?, ?, ?)",
        [datetime.now(UTC).isoformat(), who, action, subject, json.dumps(sorted(set(doc_ids)))],
    )
    ledger.connection.execute("DELETE FROM audit WHERE at < ?", [_oldest_kept(ledger.workspace)])


def audit_now(workspace: Workspace, who: str, action: Action, subject: str, doc_ids: Iterable[str] = ()) -> None:
    """Add an entry in a transaction of its own."""
    with open_ledger(workspace) as ledger:
        audit(ledger, who, action, subject, doc_ids)


def read_audit(workspace: Workspace, wanted: AuditFilter, limit: int = -1, offset: int = 0) -> list[AuditEntry]:
    """Return the entries that pass the filter, newest first. A `limit` of -1 means all."""
    if not workspace.marker.exists() and not workspace.ledger.exists():
        return []
    conditions = {
        "at >= ?": _oldest_kept(workspace),
        "who = ? COLLATE NOCASE": wanted.who,
        "action = ?": wanted.action,
        "instr(lower(subject || ' ' || doc_ids), lower(?))": wanted.text,
        "? <= at": wanted.first and _in_utc(wanted.first, time.min),
        "at <= ?": wanted.last and _in_utc(wanted.last, time.max),
    }
    given = {condition: value for condition, value in conditions.items() if value}
    query = f"SELECT * FROM audit WHERE {' AND '.join(given)} ORDER BY number DESC LIMIT ? OFFSET ?"
    with open_ledger(workspace, to_write=False) as ledger:
        rows = ledger.connection.execute(query, [*given.values(), limit, offset]).fetchall()
    return [
        AuditEntry(number=number, at=at, who=who, action=action, subject=subject, doc_ids=json.loads(doc_ids))
        for number, at, who, action, subject, doc_ids in rows
    ]


def blank_audit(ledger: Ledger, doc_ids: Collection[str], redact: Callable[[str], str]) -> None:
    """Blank the subject of each entry about these documents, and redact the others. Who did what and when stays."""
    query = "SELECT number, subject, doc_ids FROM audit WHERE action NOT IN ('granted', 'revoked')"
    for number, subject, stored in ledger.connection.execute(query).fetchall():
        others = json.dumps([doc_id for doc_id in json.loads(stored) if doc_id not in doc_ids])
        blanked = [redact(subject) if others == stored else PURGED, others]
        if blanked != [subject, stored]:
            ledger.connection.execute("UPDATE audit SET subject = ?, doc_ids = ? WHERE number = ?", [*blanked, number])


def _oldest_kept(workspace: Workspace) -> str:
    return (datetime.now(UTC) - timedelta(days=workspace.settings.audit_days)).isoformat()


def _in_utc(day: date, clock: time) -> str:
    """Return a local time as entries store it. A day near the calendar's ends, which has no time zone, is moved in."""
    return datetime.combine(min(max(day, date(1971, 1, 1)), date(2999, 1, 1)), clock).astimezone(UTC).isoformat()
