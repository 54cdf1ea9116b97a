"""Puts a case's moments in order, and drops those that tell of an event a second time."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date, time

from rag_query.cases.days import without_dates
from rag_query.cases.moments import Moment
from rag_store.language.clock import find_times
from rag_store.language.text import stems

SAME_EVENT = 0.6  # two texts tell of one event if they share this much of the shorter one's words


def in_order(moments: Sequence[Moment]) -> list[Moment]:
    """Return moments, given in reading order, by day and time and without repeats. A month precedes its days."""
    by_day: dict[tuple[date, bool], list[Moment]] = defaultdict(list)
    for moment in moments:
        by_day[moment.day.day, not moment.day.is_a_month].append(moment)
    return [moment for day in sorted(by_day) for moment in _by_time(_without_repeats(by_day[day]))]


def _by_time(same_day: list[Moment]) -> list[Moment]:
    """Return one day's moments by time. One without a time keeps its place among those that it was told with."""
    return [same_day[index] for index in sorted(range(len(same_day)), key=lambda index: _slot(same_day, index))]


def _slot(same_day: list[Moment], index: int) -> time:
    """Return the time to sort a moment by.

    That is its own, or the last before it in its section, or the next there, or else the latest told before it.
    """
    place = same_day[index].entry.place
    neighbours = (moment for moment in (*same_day[index::-1], *same_day[index:]) if moment.entry.place == place)
    latest = max((moment.time for moment in same_day[:index] if moment.time), default=time.min)
    return next((moment.time for moment in neighbours if moment.time), latest)


def _without_repeats(same_day: list[Moment]) -> list[Moment]:
    """Return one day's moments without repeats.

    Of two that tell of the same event, the one with a time stays, then the one in the report's own timeline, then
    the first.
    """
    subjects = [_subject(moment) for moment in same_day]

    def repeats(index: int, kept_index: int) -> bool:
        subject, kept_subject = subjects[index], subjects[kept_index]
        is_alike = len(subject & kept_subject) >= SAME_EVENT * min(len(subject), len(kept_subject))
        return is_alike and same_day[index].time in (None, same_day[kept_index].time)

    kept: list[int] = []
    for index in sorted(range(len(same_day)), key=lambda index: _precedence(same_day[index])):
        if not any(repeats(index, kept_index) for kept_index in kept):
            kept.append(index)
    return [same_day[index] for index in sorted(kept)]


def _precedence(moment: Moment) -> tuple[bool, bool]:
    statement = moment.entry.statement
    is_in_timeline = statement.chunk.section_type == "Timeline" or "timeline" in statement.heading.lower()
    return moment.time is None, not is_in_timeline


def _subject(moment: Moment) -> set[str]:
    """Return the stems of what a moment tells, without its dates and times."""
    text = without_dates(moment.entry.text)
    for mention in reversed(find_times(text)):
        text = text[: mention.start] + text[mention.end :]
    return set(stems(text))
