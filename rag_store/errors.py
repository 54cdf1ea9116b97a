"""Errors whose message is written for the user, who sees it without a traceback."""

import shlex
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


class FaultbookError(Exception):
    """An error whose message names the cause and, where there is one, the remedy."""


class UsageError(FaultbookError):
    """The request or the settings are wrong."""


class NotAllowed(FaultbookError):
    """The person's role or grants do not allow it."""


class Damaged(FaultbookError):
    """A file of the workspace is missing or cannot be read."""

    def __init__(self, path: Path, cause: object = None, part_of: str = "") -> None:
        state = f"is damaged ({' '.join(str(cause).split())[:200]})" if path.exists() else "is missing"
        self.path, self.cause = path, cause
        self.summary = f"{path} {state}" + (f", among {part_of}" if part_of else "")
        super().__init__(f"{self.summary}. Run `faultbook doctor --mend`, or restore a backup.")


class UnreadableFile(FaultbookError):
    """A source file cannot be read. The message is the cause; the caller adds the file's name."""


class IndexUnavailable(FaultbookError):
    """The index cannot be reached or refuses the work, so further documents would fail too."""


@contextmanager
def naming_damage(path: Path) -> Iterator[None]:
    """Wrap the reading of a file of the workspace, and raise Damaged if it is missing, cut short or garbled."""
    try:
        yield
    except (OSError, EOFError, ValueError, zlib.error) as error:
        raise Damaged(path, error) from error


@contextmanager
def needing_extra(name: str) -> Iterator[None]:
    """Wrap the import of an optional package, and raise a UsageError that names the extra if it is missing."""
    try:
        yield
    except ModuleNotFoundError as error:
        command = shlex.join([sys.executable, "-m", "pip", "install", f"faultbook[{name}]"])
        raise UsageError(f"This needs {error.name}, which comes with Faultbook's extra `{name}`: {command}") from error
