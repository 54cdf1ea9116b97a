"""The day that a sentence tells of, whether it gives it whole, without its year, or by another day."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta

from rag_store.language.dates import DateOrder, find_dates, find_days, find_months

NEAR_DAYS = 90  # a day without a year lies across New Year from the last one only if it is this close
_COUNTS = "one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
_PART = r"(?:day|morning|afternoon|evening|night)"
_EVENT = r"the (?:accident|incident|failure|derailment|breakdown|trip)"
_RELATIVE = re.compile(
    rf"(?i)\b(?:the (?P<next>following|next) {_PART}|the (?P<previous>previous|preceding) {_PART}"
    rf"|(?P<same>(?:later|earlier) (?:that|the same)|(?:on )?(?:the|that) same) {_PART}"
    rf"|(?<!about )(?<!some )(?<!around )(?<!approximately )(?<!than )(?<!within )(?<![\d.,-])"
    rf"(?P<count>\d{{1,3}}|{'|'.join(_COUNTS)}|a|the(?= day)) (?P<unit>day|week)s? "
    rf"(?:(?P<step>later|earlier|previously|afterwards)|(?P<side>before|after|prior to)(?:(?P<event> {_EVENT})|(?=[,.]))))"
)


@dataclass(frozen=True)
class Day:
    """`basis` says what was inferred, and from what."""

    day: date
    is_a_month: bool = False
    basis: str | None = None


def days_of(
    text: str, order: DateOrder | None, near: date | None, last: date | None, incident: date | None
) -> list[Day]:
    """`near` is the last day that this section has told of, and `last` that of the document."""
    if mentions := find_dates(text):
        return [Day(day) for day in dict.fromkeys(mention.settle(order) for mention in mentions) if day]
    if (days := find_days(text)) and (anchor := near or incident or last):
        return [found for _, month, day in days if (found := _in_a_year(month, day, anchor))]
    if relative := _RELATIVE.search(text):
        anchor = incident if relative["event"] else near
        return [Day(anchor + _offset(relative), basis=f"“{relative[0]}”, from {anchor}")] if anchor else []
    months = [month for start, _, month in find_months(text) if re.search(r"(?i)\b(?:in|during) $", text[:start])]
    return [Day(month, is_a_month=True) for month in months[:1]]


def _in_a_year(month: int, day: int, anchor: date) -> Day | None:
    for step in (1, -1, 0):
        with suppress(ValueError):
            found = date(anchor.year + step, month, day)
            if not step or abs((found - anchor).days) <= NEAR_DAYS:
                return Day(found, basis=f"the year, from {anchor}")
    return None


def _offset(relative: re.Match[str]) -> timedelta:
    if not (count := (relative["count"] or "").lower()):
        return timedelta(1 if relative["next"] else -1 if relative["previous"] else 0)
    number = int(count) if count.isdigit() else _COUNTS.index(count) + 1 if count in _COUNTS else 1
    is_back = (relative["step"] or relative["side"]).lower() in ("earlier", "previously", "before", "prior to")
    return timedelta(number * (7 if relative["unit"].lower() == "week" else 1) * (-1 if is_back else 1))
