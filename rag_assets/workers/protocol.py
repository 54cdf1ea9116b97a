"""What the supervisor expects of a worker, local or on Celery, and how long one may stay silent."""

from typing import Protocol

from rag_assets.workers.messages import Outcome, Task

# Starting up, and the steps over a whole document, may take this many times a page's allowance.
WHOLE_DOCUMENT_FACTOR = 5


class WorkerLost(Exception):
    """A worker crashed or hung. `page` is the page that it was reading, if any."""

    def __init__(self, cause: str, page: int | None) -> None:
        super().__init__(cause)
        self.page = page


class SupervisedWorker(Protocol):
    """A worker that runs one task at a time for the supervisor."""

    @property
    def is_usable(self) -> bool:
        """Whether it can take another task. If not, the supervisor replaces it."""

    def run(self, task: Task) -> Outcome:
        """Run the task and return its outcome. Raise WorkerLost if the worker crashes or hangs."""

    def interrupt(self) -> None:
        """Make `run` end. This is called from another thread."""

    def stop(self) -> None:
        """End any task in progress and release the worker for good."""


def allowed_silence(page_seconds: float, page: int | None) -> float:
    """Return the seconds that a worker may go without progress on a page, or outside any page if `page` is None."""
    return page_seconds * (1 if page else WHOLE_DOCUMENT_FACTOR)


def no_progress_error(seconds: float, page: int | None) -> WorkerLost:
    """Return the error for a worker that made no progress for this long."""
    return WorkerLost(f"it made no progress for {seconds:g} s (the setting page_seconds)", page)
