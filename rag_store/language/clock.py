"""Finding clock times in running text and in the cells of a log."""

import re
from dataclasses import dataclass
from datetime import time

from rag_store.language.dates import find_dates
from rag_store.language.quantities import quantities_in

_ZONE = r"(?:UTC|GMT|Z|LT|[A-Z]{1,3}[SD]T|[CEW]ET|(?i:local|(?:eastern|central|mountain|pacific) \w+ time))"
_HALF = r"(?i:(?P<half>[ap])\.?m\b\.?)"
_SECOND = r"(?:[:.](?P<second>[0-5]\d)(?:\.\d+)?)?"
_CLOCK = re.compile(
    rf"(?:(?<![\w.,:/+−])|(?<=\dT))(?P<hour>[01]?\d|2[0-3])"
    rf"(?:(?P<mark>[:.h]?)(?P<minute>[0-5]\d){_SECOND})?(?![.,:/]?\d)"
    rf"(?: ?(?:{_HALF}|(?P<zone>{_ZONE})\b|(?P<hours>h(?:ou)?rs|h)\b))?(?!\w)"
    r"|\b(?P<word>noon|midday|midnight)\b"
)
_ROUGHLY = r"(?:about|around|approximately|approx\.|roughly)"
_AT = re.compile(rf"(?i)\bat (?:{_ROUGHLY} )?$")
_PREPOSITION = re.compile(rf"(?i)\b(?:at|by|until|from|between|before|after|{_ROUGHLY}) $")
# "The 09:45 service" names a train, and "a ratio of 10:15" and "for 01:30" are amounts.
_NOT_A_MOMENT = re.compile(r"(?i)\b(?:the|an?|of|for|ratio|scale|lasted|took) $")
_OF_RUNNING = re.compile(r"(?i) (?:of|since|in (?:service|operation|use)|running|operating|service|total|run)\b")


@dataclass(frozen=True)
class TimeMention:
    """A clock time as it is written in a text."""

    start: int
    end: int
    time: time


def find_times(text: str) -> list[TimeMention]:
    """Return the clock times in the text: "at 0635", "14:32:07" or "2 pm", but not "at 1200 rpm" or "by 1950"."""
    return [TimeMention(*match.span(), _time_of(match)) for match in _CLOCK.finditer(text) if _is_a_time(match)]


def time_in_cell(text: str) -> time | None:
    """Return the time that opens a cell of a log's time column, where "1400" and "14.05" need no "at"."""
    match = _CLOCK.match(re.sub(rf"(?i)^(?:{_ROUGHLY}|c\.|~) ?", "", text.strip()))
    is_a_time = match and (match["half"] or match["word"] or match["mark"] or len(match["hour"]) == 2)
    return _time_of(match) if match and is_a_time and (match["minute"] or match["half"] or match["word"]) else None


def format_time(moment: time) -> str:
    """Return the time as 06:35, or as 14:32:07 if it has seconds."""
    return moment.isoformat("seconds" if moment.second else "minutes")


def _is_a_time(match: re.Match[str]) -> bool:
    """Return whether a number in the shape of a clock time is one, going by its spelling and the words beside it."""
    before = match.string[: match.start()]
    if _NOT_A_MOMENT.search(before):
        return False
    if match["half"]:
        return 1 <= int(match["hour"]) <= 12
    if match["word"]:
        return bool(_PREPOSITION.search(before))
    if not match["minute"]:
        return False
    if match["mark"] in (":", "h"):
        return len(match["hour"]) == 2 or bool(match["second"] or match["zone"] or _PREPOSITION.search(before))
    return len(match["hour"]) == 2 and _is_a_time_without_a_colon(match)


def _is_a_time_without_a_colon(match: re.Match[str]) -> bool:
    """Return whether a number such as 1430 or 14.30 is a clock time, and not an amount or a year."""
    before, after = match.string[: match.start()], match.string[match.end() :]
    if match["zone"]:
        return True
    if match["hours"]:
        return match["hour"].startswith("0") or bool(_AT.search(before) and not _OF_RUNNING.match(after))
    if match["hour"].startswith("0") or (match["second"] and not match["mark"]):
        return bool(_PREPOSITION.search(before) or not before or match["second"]) or _is_a_timestamp(before, after)
    could_be_a_year = match["hour"] in ("18", "19", "20")
    is_introduced = (
        _is_a_timestamp(before, after) or _AT.search(before) or (_PREPOSITION.search(before) and not could_be_a_year)
    )
    return bool(is_introduced) and not match["mark"] and not _is_an_amount(match[0], after)


def _is_a_timestamp(before: str, after: str) -> bool:
    """Return whether a number between these texts follows a date and counts nothing: "14 April 2014, 1100"."""
    follows_a_date = any(before[mention.end :] in (" ", ", ") for mention in find_dates(before))
    return follows_a_date and not re.match(r" ?[^\W\d]", after)


def _is_an_amount(number: str, after: str) -> bool:
    """Return whether a unit follows the number, or follows the range that it opens ("1100 to 1200 °C")."""
    rest = re.sub(r"^ ?(?:[-–]|to|and) ?\d+", "", after)
    with_next_word = number + "".join(re.findall(r"^ ?[^\s\d]+(?: [CF]\b)?", rest))
    has_counted_unit = re.match(r"(?i) (?:\w+ )?(?:hours|cycles|revolutions|starts)\b", rest)
    return bool(has_counted_unit or quantities_in(with_next_word, None))


def _time_of(match: re.Match[str]) -> time:
    if match["word"]:
        return time(0 if match["word"] == "midnight" else 12)
    hour = int(match["hour"])
    if match["half"]:
        hour = hour % 12 + 12 * (match["half"].lower() == "p")
    return time(hour, int(match["minute"] or 0), int(match["second"] or 0))
