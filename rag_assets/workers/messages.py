"""The messages between a batch and its workers."""

from rag_store.records import Check, Record


class Task(Record):
    """A request to make one version of one document. `source` is the file's path, percent-encoded."""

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
    """The result of a task: the `version` that was made, or else an `error`."""

    run_id: str | None = None
    version: str | None = None
    error: str | None = None
    stops_batch: bool = False
    checks: list[Check] = []
    entries: int = 0


class Signal(Record):
    """A local worker's message: progress, with the page if it is reading one, or the outcome of its task."""

    page: int | None = None
    outcome: Outcome | None = None


class Pulse(Record):
    """The message that a Celery worker repeats while it is alive. `beats` grows only while it makes progress."""

    page: int | None = None
    beats: int = 0
