"""Finding dates in running text, in the spellings that people use."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from typing import Literal

from rag_store.errors import UsageError

DateOrder = Literal["day-first", "month-first"]

_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_MONTH = (
    r"(?P<name>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t(?:ember)?)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\.?"
)
_DAY = r"(?P<day>\d{1,2})(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_START, _END = r"(?<![\w./-])", r"(?![\d]|[./-]\d)"
_SPELLINGS = [
    re.compile(_START + pattern + _END, re.IGNORECASE)
    for pattern in (
        rf"{_DAY}(?:\.|\s+of)?[\s/-]*{_MONTH},?[\s/-]*{_YEAR}",
        rf"{_DAY}[-/]{_MONTH}[-/](?P<year>\d\d)",
        rf"{_MONTH}[\s/-]+{_DAY}(?:,\s*|[\s/-]+){_YEAR}",
        rf"{_YEAR}[\s/-]{_MONTH}[\s/-]{_DAY}",
        rf"{_YEAR}(?P<mark>[-/.])(?P<month>\d{{1,2}})(?P=mark)(?P<day>\d{{1,2}})",
        rf"(?P<first>\d{{1,2}})(?P<mark>[-/.])(?P<second>\d{{1,2}})(?P=mark){_YEAR}",
        r"(?P<first>\d{1,2})/(?P<second>\d{1,2})/(?P<year>\d\d)",
        r"(?P<first>\d\d)(?P<mark>[-.])(?P<second>\d\d)(?P=mark)(?P<year>\d\d)",
    )
]
_WITHOUT_A_YEAR = [
    re.compile(rf"(?i){_START}{pattern}(?!\w|,? ?\d{{4}}|[.,:]\d)")
    for pattern in (rf"{_DAY}(?: of)? {_MONTH}", rf"{_MONTH} {_DAY}")
]
_MONTH_AND_YEAR = re.compile(rf"(?i){_START}(?:{_MONTH},? |(?P<month>0?[1-9]|1[0-2])/){_YEAR}{_END}")


@dataclass(frozen=True)
class DateMention:
    """A date as it is written in a text.

    `readings` holds two dates, day first and then month first, where the text allows both (03/04/2021). `proves` is the
    order of a numeric date that can be read only one way.
    """

    start: int
    end: int
    text: str
    readings: tuple[date, ...]
    proves: DateOrder | None = None

    def settle(self, order: DateOrder | None) -> date | None:
        """Return the date as read in this order, or None if it is ambiguous and no order is given."""
        if len(self.readings) == 1:
            return self.readings[0]
        return None if order is None else self.readings[order == "month-first"]


def find_dates(text: str) -> list[DateMention]:
    """Return the full dates in the text, in order and without overlaps."""
    mentions = [
        mention for spelling in _SPELLINGS for match in spelling.finditer(text) if (mention := _parse_mention(match))
    ]
    disjoint: list[DateMention] = []
    for mention in sorted(mentions, key=lambda mention: mention.start):
        if not disjoint or mention.start >= disjoint[-1].end:
            disjoint.append(mention)
    return disjoint


def find_months(text: str) -> list[tuple[int, int, date]]:
    """Return (start, end, first day) for each month that is given with its year: "March 2021" or "3/2021"."""
    months = []
    for match in _MONTH_AND_YEAR.finditer(text):
        month = _MONTHS.index(match["name"][:3].casefold()) + 1 if match["name"] else int(match["month"])
        months.append((*match.span(), date(int(match["year"]), month, 1)))
    return months


def find_days(text: str) -> list[tuple[int, int, int]]:
    """Return (start, month, day) for each day that is given without its year: "14 March" or "March 14"."""
    return sorted(
        (match.start(), _MONTHS.index(match["name"][:3].casefold()) + 1, int(match["day"]))
        for spelling in _WITHOUT_A_YEAR
        for match in spelling.finditer(text)
        if not match["name"].islower()  # "3 may be replaced" is not a date
    )


def parse_single_date(text: str, name: str, order: DateOrder | None = None) -> date:
    """Return the single date that a user typed, or raise a UsageError that calls the input `name`."""
    mentions = find_dates(text)
    if len(mentions) == 1 and (day := mentions[0].settle(order)):
        return day
    readings = [reading for mention in mentions for reading in mention.readings]
    cause = f"could be {' or '.join(map(str, readings))}" if readings else "is not a date"
    raise UsageError(f"{name} {text!r} {cause}; write it as YYYY-MM-DD.")


def proven_order(mentions: list[DateMention]) -> DateOrder | None:
    """Return the order that dates such as 25/03/2021 prove for their neighbours, or None unless they all agree."""
    orders = {mention.proves for mention in mentions if mention.proves}
    return orders.pop() if len(orders) == 1 else None


def _parse_mention(match: re.Match[str]) -> DateMention | None:
    """Return the mention for a match of one of the spellings, or None if it is not a valid date."""
    parts = match.groupdict()
    year = int(parts["year"])
    if year < 100:
        year += 1900 if year >= 69 else 2000  # POSIX's pivot for two-digit years
    candidates: dict[DateOrder | None, tuple[int, int]]
    if "first" in parts:
        first, second = int(parts["first"]), int(parts["second"])
        candidates = {"day-first": (second, first), "month-first": (first, second)}
    else:
        month = _MONTHS.index(parts["name"][:3].casefold()) + 1 if "name" in parts else int(parts["month"])
        candidates = {None: (month, int(parts["day"]))}
    valid = {}
    for order, (month, day) in candidates.items():
        with suppress(ValueError):
            valid[order] = date(year, month, day)
    if not valid:
        return None
    proves = next(iter(valid)) if len(valid) == 1 else None
    return DateMention(match.start(), match.end(), match[0], tuple(dict.fromkeys(valid.values())), proves)
