"""Errors whose message is written for the user, who sees it without a traceback."""


class FaultbookError(Exception):
    """Something failed; the message names the cause and, where there is one, the remedy."""


class UsageError(FaultbookError):
    """The request or the settings are wrong."""


class UnreadableFile(FaultbookError):
    """A source file cannot be read. The message is the cause; the caller adds the file's name."""


class IndexUnavailable(FaultbookError):
    """The index cannot be reached or refuses the work, so further documents would fail too."""
