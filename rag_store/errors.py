"""Errors whose message is written for the user, who sees it without a traceback."""

from collections.abc import Iterator
from contextlib import contextmanager


class FaultbookError(Exception):
    """An error whose message names the cause and, where there is one, the remedy."""


class UsageError(FaultbookError):
    """The request or the settings are wrong."""


class UnreadableFile(FaultbookError):
    """A source file cannot be read. The message is the cause; the caller adds the file's name."""


class IndexUnavailable(FaultbookError):
    """The index cannot be reached or refuses the work, so further documents would fail too."""


@contextmanager
def needing_extra(name: str) -> Iterator[None]:
    """Wrap the import of an optional package, and raise a UsageError that names the extra if it is missing."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise UsageError(
            f"This needs {error.name}. Install Faultbook with its extra: pip install '.[{name}]'"
        ) from error
