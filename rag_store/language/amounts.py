"""Where a text has amounts: numbers in digits or words, and ranges of them, each with the unit that follows."""

import re
from collections.abc import Iterator

from rag_store.language.units import parse_unit, to_base

_NUMBER_WORD = (
    r"(?:zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|(?:thir|four|fif|six|seven|eigh|nine)teen"
    r"|(?:twen|thir|for|fif|six|seven|eigh|nine)ty(?:-\w+)?|twice)"
)
_DIGITS = r"[-−]?\d+(?:[.,/]\d+)*(?: ?[×x] ?10\^-?\d+)?"
_NUMBER = re.compile(
    rf"(?i)(?<![\w.^/\[-])(?:between {_DIGITS}(?: ?[^\W\d]{{1,6}})? and {_DIGITS}"
    rf"|(?:{_DIGITS}|{_NUMBER_WORD}\b)(?:(?: ?[-–] ?| to ){_DIGITS})?)(?: (?:thousand|million|billion))?"
)
_UNIT_WORDS = re.compile(r"[ -]?(° ?[CF]|[^\W\d][\w/·]*|%|°)(?:[ -](per \w+|\w+))?")


def amounts_in(text: str) -> Iterator[tuple[int, int, str | None]]:
    """Yield (start, end, SI base unit) for each number or range. Its unit, if it has one, lies within the offsets."""
    for number in _NUMBER.finditer(text):
        end, unit = _unit_after(text, number.end())
        if unit or not text[end : end + 1].isalpha():
            yield number.start(), end, to_base(1, unit)[1] if unit else None


def _unit_after(text: str, start: int) -> tuple[int, str | None]:
    """Return the end and the symbol of the one- or two-word unit at an offset, or that offset and None."""
    if not (match := _UNIT_WORDS.match(text, start)):
        return start, None
    if match[2] and (unit := parse_unit(f"{match[1]} {match[2]}".replace(" per ", "/"))):
        return match.end(), unit
    is_preposition = match[1] == "in" and match[2]
    if not is_preposition and (unit := parse_unit(match[1])):
        return match.end(1), unit
    return start, None
