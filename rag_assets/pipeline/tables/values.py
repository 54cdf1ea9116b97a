"""Telling a table's values from its labels, by their look alone."""

import re
from collections.abc import Container

from rag_assets.pipeline.parsed.characters import join_lines

_VALUE = re.compile(
    r"[-−–+±<>≤≥~≈(\[$€£ ]*\.?\d[\d.,:/ '^×x%±()\[\]−–+*†‡-]*(?:[^\W\d]{1,3}(?:/[^\W\d]{1,3})?|°[CF]?)?[)*]*(?: \[\w+\])?"
)
_PLACEHOLDER = re.compile(r"(?i)[-−–—†‡#*.…]{1,3}|n/?a|n\.[ad]\.|\([a-z]{1,2}\)")
_YEAR = re.compile(r"(?:19|20)\d\d(?:[-–/]\d{2,4})?(?: \[\w+\])?")


def is_value(text: str) -> bool:
    """Return whether the text is a number, perhaps with a sign or a unit, or a mark that stands in for one."""
    return bool(_VALUE.fullmatch(text) or _PLACEHOLDER.fullmatch(text))


def is_measurement(text: str) -> bool:
    """Return whether the text is a numeric value other than a year, since years so often head columns."""
    return bool(_VALUE.fullmatch(text)) and not _YEAR.fullmatch(text)


def join_cell_lines(first: str, second: str, vocabulary: Container[str] = ()) -> str:
    """Return two lines of a cell as one text. Two numbers get a semicolon, or 10 and 120 would read as 10 120."""
    if (
        first[-1:].isdigit()
        and second[:1].isdigit()
        and is_measurement(first.rpartition("; ")[2])
        and is_measurement(second)
    ):
        return f"{first}; {second}"
    return join_lines(first, second, vocabulary)
