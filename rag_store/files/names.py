"""File names as text."""

import os
from pathlib import Path


def printable(path: Path) -> str:
    """Return the path as valid Unicode, with any bytes that are not UTF-8 written as escapes."""
    return os.fsencode(path).decode("utf-8", "backslashreplace")
