"""Each document's version history, extended at every commit."""

from datetime import datetime

from rag_store.records import Document, Event

UNREAD = "it has not been read yet; ingest it again"  # a reason that is no event, since the work is still to come


def extended(history: list[Event], before: list[Document], after: list[Document], now: datetime) -> list[Event]:
    """A renamed document keeps its history, and one that is gone takes its history with it."""
    earlier = {document.doc_id: document for document in before}
    current = {document.doc_id: document for document in after if document.status != "removed"}
    gone = {one.sha256: one for one in before if one.sha256 and one.doc_id not in current}
    renames = {
        gone.pop(one.sha256).doc_id: one.doc_id
        for one in current.values()
        if one.doc_id not in earlier and one.sha256 in gone
    }
    events = [event.model_copy(update={"doc_id": renames.get(event.doc_id, event.doc_id)}) for event in history]
    events = [event for event in events if event.doc_id in current]
    last = {event.doc_id: event for event in events}
    answered = {event.doc_id for event in events if event.version}
    for document in current.values():
        event = _event(document, now, has_answered=document.doc_id in answered)
        if (previous := last.get(document.doc_id)) and _outcome(previous) == _outcome(event):
            events += [event.model_copy(update={"change": "renamed"})] if previous.file != document.file else []
        elif document.reason != UNREAD:
            events.append(event)
    return events


def _outcome(event: Event) -> tuple[str | None, str | None, bool]:
    return event.version, event.sha256, event.reason is None


def _event(document: Document, now: datetime, *, has_answered: bool) -> Event:
    change = ("updated" if has_answered else "added") if document.status == "indexed" else document.status
    return Event(committed=now, change=change, **document.model_dump(include=set(Event.model_fields)))
