"""Tell the user what was not read of the documents in which nothing was found."""

from collections.abc import Sequence

from rag_store.records import Document

MAX_NOTES = 3


def unread_notes(searched: Sequence[Document], documents: Sequence[Document]) -> list[str]:
    """Return a note for each searched document that lost content, or whose attachment among `documents` is unread."""
    ids = {document.doc_id for document in searched}
    notes = [
        f"The answer may be in what was not read of {document.file}: {check.detail}."
        for document in searched
        for check in document.concerns
        if check.name in ("coverage", "page_text")
    ]
    notes += [
        f"The answer may be in the attachment {document.file}, which was not read: {document.reason}."
        for document in documents
        if document.attached_to in ids and document.status in ("failed", "blocked")
    ]
    more = len(notes) - MAX_NOTES
    return notes[:MAX_NOTES] + [f"{more} more losses are listed on the Quality page and by `faultbook docs`."] * (
        more > 0
    )
