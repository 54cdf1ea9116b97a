"""Tell the user what was not read of the documents in which nothing was found."""

from collections.abc import Sequence

from rag_store.catalog.reader import Catalog
from rag_store.records import Document, Reading
from rag_store.workspace.versions import VersionFiles

MAX_NOTES = 3


def unread_notes(searched: Sequence[Document], catalog: Catalog) -> list[str]:
    """Return a note for each searched document that lost content, has an unread attachment, or has rows only in SQL."""
    ids = {document.doc_id for document in searched}
    notes = [
        f"The answer may be in what was not read of {document.file}: {check.detail.removeprefix('unread: ')}."
        for document in searched
        for check in document.concerns
        if check.name in ("coverage", "page_text")
    ]
    notes += [
        f"The answer may be in the attachment {document.file}, which was not read: {document.reason}."
        for document in catalog.documents
        if document.attached_to in ids and document.status in ("failed", "blocked")
    ]
    notes += [
        f"Only the statistics of the rows of {document.file} were searched. The rows are in the SQL table readings."
        for document in searched
        if document.version and VersionFiles(catalog.workspace, document.version).has(Reading)
    ]
    more = len(notes) - MAX_NOTES
    return notes[:MAX_NOTES] + [f"And {more} more like these."] * (more > 0)
