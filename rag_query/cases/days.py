"""Works out the day that a sentence refers to: given in full, without its year, or relative to another day."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta

from rag_store.language.dates import DateOrder, find_dates, find_days, find_months

NEAR_DAYS = 90  # a day without a year is put across New Year from its anchor day only if it is then this close
_NUMBER_WORDS = "one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
_PART_OF_DAY = r"(?:day|morning|afternoon|evening|night)"
_EVENT = r"the (?:accident|incident|failure|derailment|breakdown|trip)"
_RELATIVE = re.compile(
    rf"(?i)\b(?:the (?P<next>following|next) {_PART_OF_DAY}|the (?P<previous>previous|preceding) {_PART_OF_DAY}"
    rf"|(?P<same>(?:later|earlier) (?:that|the same)|(?:on )?(?:the|that) same) {_PART_OF_DAY}"
    rf"|(?<!about )(?<!some )(?<!around )(?<!approximately )(?<!than )(?<!within )(?<![\d.,-])"
    rf"(?P<count>\d{{1,3}}|{'|'.join(_NUMBER_WORDS)}|a|the(?= day)) (?P<unit>day|week)s? "
    rf"(?:(?P<step>later|earlier|previously|afterwards)|(?P<side>before|after|prior to)(?:(?P<event> {_EVENT})|(?=[,.]))))"
)


@dataclass(frozen=True)
class Day:
    """A day that a sentence refers to, or the first day of a month. `basis` says what was inferred, and from what."""

    day: date
    is_a_month: bool = False
    basis: str | None = None


def days_of(
    text: str,
    order: DateOrder | None,
    last_in_section: date | None,
    last_in_document: date | None,
    incident: date | None,
) -> list[Day]:
    """Return the text's full dates, or else its days without a year, or else one relative day, or else one month.

    An ambiguous date is left out unless `order` settles it. A missing year or a relative day is inferred from the
    incident's date, or from the day that the section or the document mentioned last.
    """
    if mentions := find_dates(text):
        return [Day(day) for day in dict.fromkeys(mention.settle(order) for mention in mentions) if day]
    if (days := find_days(text)) and (anchor := last_in_section or incident or last_in_document):
        return [inferred for _, month, day in days if (inferred := _infer_year(month, day, anchor))]
    if relative := _RELATIVE.search(text):
        anchor = incident if relative["event"] else last_in_section
        return [Day(anchor + _offset(relative), basis=f"“{relative[0]}”, from {anchor}")] if anchor else []
    months = [month for start, _, month in find_months(text) if re.search(r"(?i)\b(?:in|during) $", text[:start])]
    return [Day(month, is_a_month=True) for month in months[:1]]


def _infer_year(month: int, day: int, anchor: date) -> Day | None:
    """Return the day in the anchor's year, or in an adjacent year if that puts it within NEAR_DAYS of the anchor.

    Return None if there is no such day.
    """
    for year_offset in (1, -1, 0):
        with suppress(ValueError):
            candidate = date(anchor.year + year_offset, month, day)
            if not year_offset or abs((candidate - anchor).days) <= NEAR_DAYS:
                return Day(candidate, basis=f"the year, from {anchor}")
    return None


def _offset(relative: re.Match[str]) -> timedelta:
    """Return the time that a phrase such as "two days later" or "the previous night" adds to its anchor day."""
    if not (count := (relative["count"] or "").lower()):
        return timedelta(1 if relative["next"] else -1 if relative["previous"] else 0)
    number = int(count) if count.isdigit() else _NUMBER_WORDS.index(count) + 1 if count in _NUMBER_WORDS else 1
    is_back = (relative["step"] or relative["side"]).lower() in ("earlier", "previously", "before", "prior to")
    return timedelta(number * (7 if relative["unit"].lower() == "week" else 1) * (-1 if is_back else 1))
