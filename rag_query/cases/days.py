"""Works out the day that a sentence refers to: given in full, without its year, or relative to another day."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, timedelta
from itertools import product
from typing import Literal

from rag_store.language.dates import DateMention, DateOrder, find_dates, find_days, find_months

Spelling = Literal["full", "no_year", "relative", "month"]

NEAR_DAYS = 90  # a day without a year is put across New Year from its anchor day only if it is then this close
_NUMBER_WORDS = "one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
_PART_OF_DAY = r"(?:day|morning|afternoon|evening|night)"
_EVENT = r"the (?:accident|incident|occurrence|failure|derailment|breakdown|trip)"
_RELATIVE = re.compile(
    rf"(?i)\b(?:the (?P<next>following|next) {_PART_OF_DAY}|the (?P<previous>previous|preceding) {_PART_OF_DAY}"
    rf"|(?:(?:later|earlier) (?:that|the same)|(?:on )?(?:the|that) same) {_PART_OF_DAY}"
    rf"|on the {_PART_OF_DAY} of (?P<on_event>{_EVENT})"
    rf"|(?<!about )(?<!some )(?<!around )(?<!approximately )(?<!than )(?<!within )(?<![\d.,-])"
    rf"(?P<count>\d{{1,3}}|{'|'.join(_NUMBER_WORDS)}|a|the(?= day)) (?P<unit>day|week)s? "
    rf"(?:(?P<step>later|earlier|previously|afterwards)|(?P<side>before|after|prior to)(?:(?P<event> {_EVENT})|(?=[,.]))))"
)
# An abbreviation before a date in figures makes it the number of a document: AD 2002-07-12.
_OPENS_AN_ID = re.compile(
    r"(?:\b(?!(?:ON|OF|AT|TO|BY|FROM|UTC|GMT|DATE)\b)[A-Z]{2,4}s?\)?|\bISBN:|\b[Nn]o\.|#) ?(?:[\d.-]+(?:,|,? and) )*$"
)


@dataclass(frozen=True)
class Day:
    """A day that a sentence refers to, or the first day of a month.

    `basis` says what was inferred, and from what. `start` is where the text gives it. `is_aside` marks a day that the
    narrative only looks back to, as in "the day before".
    """

    day: date
    is_a_month: bool = False
    basis: str | None = None
    start: int = 0
    is_aside: bool = False
    is_past_midnight: bool = False


def dates_in(text: str) -> list[DateMention]:
    """Return the text's full dates, without the ids that have the shape of one."""
    return [
        mention
        for mention in find_dates(text)
        if not (re.fullmatch(r"[\d.-]+", mention.text) and _OPENS_AN_ID.search(text[: mention.start]))
    ]


def without_dates(text: str) -> str:
    """Return the text with a space in place of each full date."""
    for mention in find_dates(text):
        text = text.replace(mention.text, " ")
    return text.strip(" ,")


def day_spelling(text: str) -> Spelling | None:
    """Return the most exact way in which the text gives a day, or None if it gives none."""
    if dates_in(text):
        return "full"
    if find_days(text):
        return "no_year"
    if _RELATIVE.search(text):
        return "relative"
    return "month" if _months(text) else None


def days_of(
    text: str, order: DateOrder | None, last: Day | None, incident: date | None, nearby: Sequence[date] = ()
) -> list[Day]:
    """Return the text's full dates, or else its days without a year, or else one relative day, or else one month.

    An ambiguous date is left out unless `order` settles it. A missing year or a relative day is inferred from the
    incident's date or from `last`, the day that the narrative has reached. Without an incident date, a year may also
    come from `nearby`, other dates of the same report.
    """
    if mentions := dates_in(text):
        starts = {mention.settle(order): mention.start for mention in reversed(mentions)}
        return [Day(day, start=start) for day, start in reversed(starts.items()) if day]
    if days := find_days(text):
        anchors = [anchor for anchor in (last and last.day, *([incident] if incident else nearby)) if anchor]
        return [replace(found, start=start) for start, *day in days if (found := _infer_year(day[0], day[1], anchors))]
    if relative := _RELATIVE.search(text):
        reached = last.day if last and not last.is_a_month else None
        if not (anchor := incident if relative["event"] or relative["on_event"] else reached):
            return []
        basis, offset = f"“{relative[0]}”, from {anchor}", _offset(relative)
        return [Day(anchor + offset, basis=basis, start=relative.start(), is_aside=offset.days < 0)]
    return [Day(month, is_a_month=True) for month in _months(text)[:1]]


def _months(text: str) -> list[date]:
    """Return the months in which the text puts something: "in March 2021", but not "the March 2021 issue"."""
    return [month for start, _, month in find_months(text) if re.search(r"(?i)\b(?:in|during) $", text[:start])]


def _infer_year(month: int, day: int, anchors: Sequence[date]) -> Day | None:
    """Return the day in the year that puts it nearest to an anchor, or None if there is no such day.

    It crosses New Year from an anchor, or leaves the first anchor for a later one, only to come within NEAR_DAYS.
    """
    candidates: list[tuple[int, date, date]] = []
    for anchor, year_offset in product(anchors, (0, 1, -1)):
        with suppress(ValueError):
            candidate = date(anchor.year + year_offset, month, day)
            distance = abs((candidate - anchor).days)
            if distance <= NEAR_DAYS or (anchor == anchors[0] and not year_offset):
                candidates.append((distance, candidate, anchor))
    if not candidates:
        return None
    _, nearest, anchor = min(candidates)
    return Day(nearest, basis=f"the year, from {anchor}")


def _offset(relative: re.Match[str]) -> timedelta:
    """Return the time that a phrase such as "two days later" or "the previous night" adds to its anchor day."""
    if not (count := (relative["count"] or "").lower()):
        return timedelta(1 if relative["next"] else -1 if relative["previous"] else 0)
    number = int(count) if count.isdigit() else _NUMBER_WORDS.index(count) + 1 if count in _NUMBER_WORDS else 1
    is_back = (relative["step"] or relative["side"]).lower() in ("earlier", "previously", "before", "prior to")
    return timedelta(number * (7 if relative["unit"].lower() == "week" else 1) * (-1 if is_back else 1))
