"""Follows a report's narrative, and gives each of its events a day and, where it has one, a clock time."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime, time, timedelta

from rag_query.cases.dated import Dated
from rag_query.cases.days import Day, dates_in, day_spelling, days_of
from rag_store.language.clock import find_times, format_time
from rag_store.language.dates import DateOrder

NIGHT = timedelta(hours=9)  # two clock times are put on either side of midnight only if they are then this close
STORY_DAYS = 3  # a day this close to the incident holds for the clock times of the paragraphs after it


@dataclass(frozen=True)
class Moment:
    """A dated statement at one day and time."""

    entry: Dated
    day: Day
    time: time | None


@dataclass
class Narrative:
    """The state of reading one report from start to end.

    Only events move the narrative on, so an aside about a rule of 1998 lends no year to what follows it. `corrected`
    maps a date that the report prints to the one that a user gave in its place.
    """

    order: DateOrder | None
    incident: date | None
    corrected: Mapping[date, date]
    _moments: list[Moment] = field(default_factory=list)
    _reached: dict[str, Moment] = field(default_factory=dict)  # the last event of each section and of each table
    _named: dict[str, Moment] = field(default_factory=dict)  # the last day in each section's prose, event or not
    _nearby: list[date] = field(default_factory=list)
    undated: list[Dated] = field(default_factory=list)  # events with a clock time for which there is no day

    def moments(self, dated: Sequence[Dated], are_events: Sequence[bool]) -> list[Moment]:
        """Return the moments of the statements that are events, in reading order."""
        printed = [
            (day, is_event)
            for entry, is_event in zip(dated, are_events, strict=True)
            for mention in dates_in(entry.source)
            if (day := mention.settle(self.order))
        ]
        # A report's first date is mostly its own date of issue, which is no event but tells the year.
        self._nearby = [day for index, (day, is_event) in enumerate(printed) if is_event or not index]
        for entry, is_event in zip(dated, are_events, strict=True):
            self._read(entry, is_event=is_event)
        return self._moments

    def _read(self, entry: Dated, *, is_event: bool) -> None:
        """Give one statement its days and times."""
        last = self._reached.get(entry.place) or (self._named.get(entry.section) if entry.is_a_row else None)
        days = self._days_of(entry.source, last.day if last else None)
        moments = _with_times(entry, days)
        if entry.time and (is_event or entry.is_a_row) and not days and not dates_in(entry.source):
            day = self._day_of_time(entry, entry.time, last)
            moments = [Moment(entry, day, entry.time)] if day else []
            if is_event and not day:
                self.undated.append(entry)
        if is_event:
            self._moments += [replace(moment, entry=self._with_corrected_dates(entry)) for moment in moments]
        self._move_on(entry, moments, last, is_event=is_event)

    def _move_on(self, entry: Dated, moments: Sequence[Moment], last: Moment | None, *, is_event: bool) -> None:
        """Remember the day and time that a statement brings its section or table to."""
        if not moments or moments[-1].day.is_aside:
            return
        # A log's caption and its rows of readings are no events, but they do say which day it has come to.
        if is_event or entry.is_a_row or (entry.statement.chunk.table_id and entry.place not in self._reached):
            # A statement of the same day that has no time leaves the clock where it was.
            stays = last and last.day.day == moments[-1].day.day and not moments[-1].time
            self._reached[entry.place] = replace(moments[-1], time=last.time) if last and stays else moments[-1]
        if not entry.statement.chunk.table_id:
            self._named[entry.section] = moments[-1]

    def _days_of(self, text: str, last: Day | None) -> list[Day]:
        """Return the days that the text gives, with a corrected date in place of the printed one."""
        days = days_of(text, self.order, last, self.incident, self._nearby)
        if (spelling := day_spelling(text)) in ("full", "no_year"):
            for printed, right in self.corrected.items():
                days = [
                    replace(day, day=right, basis=f"corrected from {printed}")
                    if _is_printed_as(day.day, printed, right, has_year=spelling == "full")
                    else day
                    for day in days
                ]
        return days

    def _with_corrected_dates(self, entry: Dated) -> Dated:
        """Return the statement with the corrected date written in place of the printed one."""
        source = entry.source
        for mention in reversed(dates_in(source)):
            if (printed := mention.settle(self.order)) and printed in self.corrected:
                source = f"{source[: mention.start]}{self.corrected[printed]}{source[mention.end :]}"
        return replace(entry, source=source)

    def _day_of_time(self, entry: Dated, clock: time, last: Moment | None) -> Day | None:
        """Return the day of a statement that has only a clock time: the narrative's, its heading's or the case's."""
        if last and self._holds_for(last, entry):
            # A log runs forwards. Prose that has just passed midnight may turn back to another thread of that night.
            may_turn_back = last.day.is_past_midnight and not entry.is_a_row
            return (_day_around if may_turn_back else _day_after)(last.day.day, last.time, clock)
        if in_heading := self._days_of(entry.section, None):
            return _day_after(in_heading[0].day, None, clock)
        told = [moment for moment in self._moments if not moment.day.is_a_month]
        if self.incident:
            struck = next((moment.time for moment in told if moment.day.day == self.incident and moment.time), None)
            return _day_around(self.incident, struck, clock)
        return _day_after(told[-1].day.day, told[-1].time, clock) if told and told[-1].time else None

    def _holds_for(self, last: Moment, entry: Dated) -> bool:
        """Return whether the narrative is still on the day of `last`. A date in a machine's history soon lapses."""
        if last.day.is_a_month:
            return False
        if last.time or entry.is_a_row or last.entry.paragraph == entry.paragraph or not self.incident:
            return True
        return abs((last.day.day - self.incident).days) <= STORY_DAYS


def _is_printed_as(day: date, printed: date, right: date, *, has_year: bool) -> bool:
    """Return whether a day is the one that was corrected. If the text gave no year, it may have got the right one."""
    return day == printed or (
        not has_year and (day.year, day.month, day.day) == (right.year, printed.month, printed.day)
    )


def _with_times(entry: Dated, days: Sequence[Day]) -> list[Moment]:
    """Return a moment for each of a statement's days. Where it has several, a time goes with the day nearest to it."""
    if len(days) == 1:
        return [Moment(entry, days[0], None if days[0].is_a_month else entry.time)]
    times = {
        min(days, key=lambda day: abs(day.start - mention.start)): mention.time
        for mention in reversed(find_times(entry.source) if days else [])
    }
    return [Moment(entry, day, times.get(day)) for day in days]


def _day_after(day: date, reached: time | None, clock: time) -> Day:
    """Return the day of a clock time that is told after `reached` on `day`: the next one if midnight has passed."""
    if reached and _spans_midnight(reached, clock):
        basis = f"the day, past midnight from {day} {format_time(reached)}"
        return Day(day + timedelta(1), basis=basis, is_past_midnight=True)
    return Day(day, basis=f"the day, from {day}")


def _day_around(day: date, known: time | None, clock: time) -> Day:
    """Return the day of a clock time that may lie before or after the time `known` on `day`."""
    if known and _spans_midnight(clock, known):
        return Day(day - timedelta(1), basis=f"the day, before midnight from {day} {format_time(known)}")
    return _day_after(day, known, clock)


def _spans_midnight(evening: time, morning: time) -> bool:
    """Return whether the second time, on the next day, comes within NIGHT of the first."""
    day = date.min
    return datetime.combine(day + timedelta(1), morning) - datetime.combine(day, evening) <= NIGHT
