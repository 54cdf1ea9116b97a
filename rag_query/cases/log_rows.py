"""Reads a row of a table as an entry in a log: its clock time, and what it says."""

import re
from collections.abc import Sequence
from datetime import time
from itertools import pairwise

from rag_query.cases.days import without_dates
from rag_store.language.clock import find_times, time_in_cell
from rag_store.language.dates import find_dates, find_days

# "Time (UTC)" and "Date and time" head clock times. "Time (h)" and "Running time" head durations.
_TIME_COLUMN = re.compile(
    r"(?i)(?:(?:date|local|approx\w*|clock|event|alarm|log|ship.s|utc|and)\W+)*(?:time(?: ?stamp| of day)?|utc)"
    r"(?:\W+(?:local|time|approx\w*|hrs|hh|mm|ss|utc|gmt|lt|\w{1,3}[sd]t|cet))*\W*"
)


def row_time(row: str, column_names: Sequence[str]) -> time | None:
    """Return the time in the row's time column, or else the first time that its text spells out."""
    for name, cell in zip(column_names, row.removeprefix("|").split("|"), strict=False):
        if _TIME_COLUMN.fullmatch(name) and (moment := time_in_cell(without_dates(cell))):
            return moment
    return next((mention.time for mention in find_times(row)), None)


def has_words(row: str) -> bool:
    """Return whether a row says something. A row of bare readings has only a date, a time, numbers and units."""
    return len(re.findall(r"[^\W\d]{3,}", without_dates(row))) - len(find_days(row)) > 1


def row_text(row: str) -> str:
    """Return a row as an event's text: its first "label: date" pair, or else all its cells."""
    cells = [cell.strip() for cell in row.split("|") if cell.strip()]
    if fields := [f"{name} {value}" for name, value in pairwise(cells) if name.endswith(":") and find_dates(value)]:
        return fields[0]
    return "; ".join(cells).replace(":;", ":")
