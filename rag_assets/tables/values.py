"""Telling a table's values from its labels, by their look alone."""

import re

_VALUE = re.compile(
    r"[-−–+±<>≤≥~≈(\[$€£ ]*\.?\d[\d.,:/ '^×x%±()\[\]−–+*†‡-]*(?:[^\W\d]{1,3}(?:/[^\W\d]{1,3})?|°[CF]?)?[)*]*(?: \[\w+\])?"
)
_PLACEHOLDER = re.compile(r"(?i)[-−–—†‡#*.…]{1,3}|n/?a|n\.[ad]\.|\([a-z]{1,2}\)")
_YEAR = re.compile(r"(?:19|20)\d\d(?:[-–/]\d{2,4})?(?: \[\w+\])?")


def is_value(text: str) -> bool:
    """A number, perhaps with a sign or a unit, or a mark that stands in for one."""
    return bool(_VALUE.fullmatch(text) or _PLACEHOLDER.fullmatch(text))


def is_measurement(text: str) -> bool:
    """A value that is not a year, since years so often head columns."""
    return bool(_VALUE.fullmatch(text)) and not _YEAR.fullmatch(text)
