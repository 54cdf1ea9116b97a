"""What all of people's entries in the ledger share: clean text, an author, a time and a document."""

from datetime import UTC, datetime
from typing import Any

from rag_store.errors import UsageError
from rag_store.records import Document
from rag_store.team_records import Person
from rag_store.workspace.audit import name_of

MAX_CHARACTERS = 4000


def clean_text(text: str) -> str:
    """Return a user's text as one line of valid Unicode. Raise UsageError if it is too long."""
    if len(text) > MAX_CHARACTERS:
        raise UsageError(f"A text of {len(text):,} characters is over the limit of {MAX_CHARACTERS:,}.")
    return " ".join(text.encode(errors="replace").decode().split())


def author_of(by: Person | None, typed: str | None) -> str:
    """Return the name to sign with: the account's, whatever was typed; else what was typed; else the login name."""
    return name_of(by) if by else clean_text(typed or "") or name_of(None)


def signed(document: Document, author: str | None) -> dict[str, Any]:
    """Return the fields of an `Anchored` record that is made now. Without an author, the login name stands in."""
    return {
        "doc_id": document.doc_id,
        "file": document.file,
        "last_sha256": document.sha256 or "",  # a file that cannot be opened has none, though its last version answers
        "author": author_of(None, author),
        "made": datetime.now(UTC),
    }
