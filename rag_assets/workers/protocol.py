"""What the supervisor expects of a worker, local or on Celery, and how long one may stay silent."""

from typing import Protocol

from rag_assets.workers.messages import Outcome, Task

# Starting up, and the steps over a whole document, may take this many times a page's allowance.
WHOLE_DOCUMENT_FACTOR = 5


class WorkerLost(Exception):
    def __init__(self, cause: str, page: int | None) -> None:
        super().__init__(cause)
        self.page = page


class Supervised(Protocol):
    @property
    def is_usable(self) -> bool: ...

    def run(self, task: Task) -> Outcome:
        """Raises WorkerLost."""

    def interrupt(self) -> None:
        """From another thread, makes `run` end."""

    def stop(self) -> None: ...


def allowed_silence(page_seconds: float, page: int | None) -> float:
    return page_seconds * (1 if page else WHOLE_DOCUMENT_FACTOR)


def silent_for(seconds: float, page: int | None) -> WorkerLost:
    return WorkerLost(f"it made no progress for {seconds:g} s (the setting page_seconds)", page)
