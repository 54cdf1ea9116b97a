"""What a batch and its workers say to each other."""

from rag_store.records import Check, Record


class Task(Record):
    doc_id: str
    file: str
    source: str
    sha256: str
    version: str
    recipe: str
    strict: bool
    run_id: str = ""
    skip_pages: list[int] = []


class Outcome(Record):
    """Has the `version` that was made, or else an `error`."""

    run_id: str | None = None
    version: str | None = None
    error: str | None = None
    stops_batch: bool = False
    checks: list[Check] = []
    entries: int = 0


class Signal(Record):
    """A sign of life while on a page, or the end of a task."""

    page: int | None = None
    outcome: Outcome | None = None


class Pulse(Record):
    """What a Celery worker keeps saying while it lives. `beats` grows only while it makes progress."""

    page: int | None = None
    beats: int = 0
