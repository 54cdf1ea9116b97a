"""Faultbook's Python interface: `ingest` reports into a workspace, then question them through a `Library`."""

from rag_assets.corrections.drafting import Change
from rag_assets.corrections.editing import confirm, correct, undo
from rag_assets.corrections.reviewing import approve, reopen, track
from rag_assets.ingest.batch import ingest
from rag_assets.ingest.removal import remove
from rag_query import Answer, Citation, Context, Filters, Library
from rag_store.errors import FaultbookError

__all__ = [
    "Answer",
    "Change",
    "Citation",
    "Context",
    "FaultbookError",
    "Filters",
    "Library",
    "approve",
    "confirm",
    "correct",
    "ingest",
    "remove",
    "reopen",
    "track",
    "undo",
]
