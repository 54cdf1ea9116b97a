"""Faultbook's Python interface: `ingest` reports into a workspace, then question them through a `Library`."""

from rag_assets.corrections.drafting import Change
from rag_assets.corrections.editing import attach, confirm, correct, undo
from rag_assets.corrections.reviewing import approve, reopen, track
from rag_assets.ingest.batch import ingest
from rag_assets.ingest.removal import remove
from rag_assets.keeping.concerns import attention, dismiss
from rag_assets.recovery.backing_up import backup
from rag_assets.recovery.restoring import restore
from rag_assets.team import users
from rag_assets.team.feedback import Complaint, flag_answer, judge_feedback
from rag_assets.team.trail import audit_trail
from rag_query import Answer, Citation, Context, Filters, Library
from rag_store.errors import FaultbookError
from rag_store.team_records import Grants, Person
from rag_store.workspace.audit import AuditFilter

__all__ = [
    "Answer",
    "AuditFilter",
    "Change",
    "Citation",
    "Complaint",
    "Context",
    "FaultbookError",
    "Filters",
    "Grants",
    "Library",
    "Person",
    "approve",
    "attach",
    "attention",
    "audit_trail",
    "backup",
    "confirm",
    "correct",
    "dismiss",
    "flag_answer",
    "ingest",
    "judge_feedback",
    "remove",
    "reopen",
    "restore",
    "track",
    "undo",
    "users",
]
