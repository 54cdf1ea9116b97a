"""What all of people's entries in the ledger share: clean text, an author, a time and a document."""

import getpass
from datetime import UTC, datetime
from typing import Any

from rag_store.errors import UsageError
from rag_store.records import Document

MAX_CHARACTERS = 4000


def clean_text(text: str) -> str:
    """Return a user's text as one line of valid Unicode. Raise UsageError if it is too long."""
    if len(text) > MAX_CHARACTERS:
        raise UsageError(f"A text of {len(text):,} characters is over the limit of {MAX_CHARACTERS:,}.")
    return " ".join(text.encode(errors="replace").decode().split())


def signed(document: Document, author: str | None) -> dict[str, Any]:
    """Return the fields of an `Anchored` record that is made now. Without an author, the login name stands in."""
    return {
        "doc_id": document.doc_id,
        "file": document.file,
        "last_sha256": document.sha256 or "",  # a file that cannot be opened has none, though its last version answers
        "author": clean_text(author or "") or getpass.getuser(),
        "made": datetime.now(UTC),
    }
