"""Each document's version history, extended at every commit."""

from collections.abc import Mapping
from datetime import datetime

from rag_store.records import Document, Event

UNREAD = "it has not been read yet; ingest it again"  # gets no history event: the work is still to come


def extend_history(
    history: list[Event], before: list[Document], after: list[Document], now: datetime, revised: Mapping[str, str]
) -> list[Event]:
    """Return the history with a new event for each document that changed between `before` and `after`.

    A renamed document keeps its history. It is known by its bytes or, if it was also `revised`, by its old doc_id there.
    The history of a document that is gone is dropped.
    """
    before_by_id = {document.doc_id: document for document in before}
    current = {document.doc_id: document for document in after if document.status != "removed"}
    gone_by_hash = {
        document.sha256: document for document in before if document.sha256 and document.doc_id not in current
    }
    renames = {
        gone_by_hash.pop(document.sha256).doc_id: document.doc_id
        for document in current.values()
        if document.doc_id not in before_by_id and document.sha256 in gone_by_hash
    } | {old: new for old, new in revised.items() if old in before_by_id and old not in current}
    former_ids = {new: old for old, new in renames.items()}
    events = [event.model_copy(update={"doc_id": renames.get(event.doc_id, event.doc_id)}) for event in history]
    events = [event for event in events if event.doc_id in current]
    last_events = {event.doc_id: event for event in events}
    ids_with_version = {event.doc_id for event in events if event.version}
    for document in current.values():
        event = _event_for(document, now, had_version=document.doc_id in ids_with_version)
        event = event.model_copy(update={"former_id": former_ids.get(document.doc_id)})
        if (previous := last_events.get(document.doc_id)) and _outcome(previous) == _outcome(event):
            is_renamed = event.former_id or previous.file != document.file
            events += [event.model_copy(update={"change": "renamed"})] if is_renamed else []
        elif document.reason != UNREAD:
            events.append(event)
    return events


def _outcome(event: Event) -> tuple[str | None, str | None, bool]:
    """Return the parts of an event that tell whether the document changed: version, hash and success."""
    return event.version, event.sha256, event.reason is None


def _event_for(document: Document, now: datetime, *, had_version: bool) -> Event:
    """Return the document's history event. An indexed one is "updated" if it `had_version`, and otherwise "added"."""
    change = ("updated" if had_version else "added") if document.status == "indexed" else document.status
    return Event(committed=now, change=change, **document.model_dump(include=set(Event.model_fields)))
