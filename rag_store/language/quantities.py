"""Numbers as reports write them: any minus, separators, decimal commas, powers, ranges, bounds and tolerances."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from math import isfinite
from typing import Literal

from rag_store.language.identifiers import DASHES
from rag_store.language.units import parse_unit

DecimalMark = Literal[".", ","]

_PLAIN_CHARACTERS = str.maketrans(
    dict.fromkeys(DASHES + "﹣－", "-") | dict.fromkeys("\u00a0\u2009\u202f", " ") | {"’": "'", "≦": "≤", "≧": "≥"}
)
_SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-")
_DIGITS = r"(?:\d{1,3}(?:[ ']\d{3})+(?:[.,]\d+)?(?!\d)|\d+(?:[.,]\d+)*|\.\d+)"
_POWER = r"(?:[eE][-+]?\d{1,3}|\s?[x×·*]\s?10\^[-+]?\d{1,3})"
_NUMBER = rf"(?:[-+] ?)?(?:10\^[-+]?\d{{1,3}}|{_DIGITS}{_POWER}?)"
_QUANTITY = re.compile(
    rf"(?P<comparator>[<>]=?|[≤≥~≈±]|approx\.?|ca\.)?\s*(?P<currency>[$€£])?\s*(?P<number>{_NUMBER})"
    rf"(?:\s*(?P<first_unit>[^\d\s±+-]{{1,6}}?)??\s*(?P<joint>-|to|\.\.\.|…|±|\+/-)\s*(?P<other>{_NUMBER}))?"
    r"\s*(?P<unit>[^\d\s].*)?"
)
_IN_PROSE = re.compile(rf"(?<![\w.,/^])(?<![^\W\d]-)((?:(?<!-)-)?{_DIGITS}{_POWER}?)\s?((?:° ?)?[^\W\d][\w/·^]*|%|°)")
_NOTE_MARKS = re.compile(r"(?:\s*(?:\[\w{1,3}\]|[*†‡]+))+$")
_COMPARATORS = {"≤": "<=", "≥": ">=", "≈": "~", "approx": "~", "approx.": "~", "ca.": "~"}


class AmbiguousNumber(ValueError):
    """A number such as 1,234 has nothing to say whether its comma is a decimal mark or separates thousands."""


@dataclass(frozen=True)
class Quantity:
    """A number, range or tolerance with its unit. A range has `low` and `high` only; a tolerance has `number` too."""

    number: float | None
    unit: str | None = None
    comparator: str | None = None
    low: float | None = None
    high: float | None = None


def parse_quantity(text: str, mark: DecimalMark | None = None) -> Quantity | None:
    """Return the quantity if the text is one quantity and nothing else, and otherwise None.

    `mark` is the decimal mark to assume. Without it, a number such as 1,234 raises AmbiguousNumber.
    """
    match = _match_quantity(text)
    if match is None:
        return None
    unit = parse_unit(match["unit"]) if match["unit"] else match["currency"]
    if (match["unit"] and unit is None) or (match["first_unit"] and parse_unit(match["first_unit"]) != unit):
        return None
    number = _to_decimal(match["number"], mark)
    other = _to_decimal(match["other"], mark) if match["other"] else Decimal(0)
    if number is None or other is None:
        return None
    if match["joint"] in ("±", "+/-") and unit == "%" and not match["first_unit"]:
        return Quantity(float(number))  # 50 ± 5% may be 50 percent give or take 5, or 50 of something give or take 2.5
    if match["joint"] in ("±", "+/-"):
        return Quantity(float(number), unit, None, float(number - other), float(number + other))
    if match["joint"]:
        # 12-3 is a code or a date, not a range.
        return Quantity(None, unit, None, float(number), float(other)) if number < other else None
    if match["comparator"] == "±":
        return Quantity(None, unit, None, float(-number), float(number))
    return Quantity(float(number), unit, _COMPARATORS.get(match["comparator"], match["comparator"]))


def quantities_in(text: str, mark: DecimalMark | None) -> list[tuple[str, float, str]]:
    """Return (source text, number, unit) for each number with a unit in running text, skipping ambiguous ones."""
    quantities = []
    for match in _IN_PROSE.finditer(_normalise(text)):
        # "12 in the sump", "figure 3 A" and "the 1990s" are not inches, amperes and seconds, nor is the steel 316L litres.
        if match[2] in ("in", "second", "d") or re.fullmatch(r"(?:19|20)\d0s|\d+A|\d{3}L", match[0]):
            continue
        try:
            if (unit := parse_unit(match[2])) and (number := _to_decimal(match[1], mark)) is not None:
                quantities.append((match[0], float(number), unit))
        except AmbiguousNumber:
            continue
    return quantities


def decimal_mark(cells: Iterable[str], prose: Iterable[str] = ()) -> DecimalMark | None:
    """Return the decimal mark that the unambiguous numbers mostly agree on, or None.

    In prose only numbers with a unit count, since 3.1 may be a section.
    """
    numbers = [
        match[name] for cell in cells if (match := _match_quantity(cell)) for name in ("number", "other") if match[name]
    ]
    numbers += [match[1] for text in prose for match in _IN_PROSE.finditer(_normalise(text)) if parse_unit(match[2])]
    votes = Counter(_proven_mark(re.sub(rf"{_POWER}$|[-+]", "", number).strip()) for number in numbers)
    if votes["."] > 4 * votes[","]:
        return "."
    return "," if votes[","] > 4 * votes["."] else None


def _normalise(text: str) -> str:
    """Return the text with one form of each dash, space and comparator, and with 10³ written as 10^3."""
    return re.sub(r"(?<=10)[⁰¹²³⁴⁵⁶⁷⁸⁹⁻]+", lambda power: "^" + power[0].translate(_SUPERSCRIPTS), text).translate(
        _PLAIN_CHARACTERS
    )


def _match_quantity(text: str) -> re.Match[str] | None:
    """Match the whole text as one quantity, ignoring footnote marks. A text of over 60 characters never matches."""
    text = _NOTE_MARKS.sub("", _normalise(text).strip()) if len(text) <= 60 else ""
    return _QUANTITY.fullmatch(text)


def _proven_mark(digits: str) -> DecimalMark | None:
    """Return the decimal mark that this number's own punctuation proves, or None."""
    marks = re.findall(r"[.,]", digits)
    if not marks or re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", digits):
        return None
    if len(marks) > 1 and len(set(marks)) == 1:
        grouped = re.fullmatch(r"\d{1,3}(?:[.,]\d{3})+", digits)
        return None if not grouped else "," if marks[0] == "." else "."
    return "." if marks[-1] == "." else ","


def _to_decimal(text: str, mark: DecimalMark | None) -> Decimal | None:
    """Return the value of a written number, or None if it is malformed.

    `mark` is the decimal mark to assume if the number does not prove one. Without it, 1,234 raises AmbiguousNumber.
    """
    parts = re.fullmatch(r"([-+]?) ?(.*?)(?:(?:[eE]|\s?[x×·*]\s?10\^|(?<![\d.,])10\^)([-+]?\d+))?", text)
    assert parts is not None  # every part of the pattern is optional
    sign, digits, power = parts[1], parts[2] or "1", parts[3] or "0"
    mark = _proven_mark(digits) or mark
    if mark is None and "," in digits and digits.count(",") == 1:
        raise AmbiguousNumber(text)
    whole, _, fraction = digits.partition(mark or ".")
    if not re.fullmatch(r"\d*|\d{1,3}(?:[., ']\d{3})+", whole) or not re.fullmatch(r"\d*", fraction):
        return None
    number = Decimal(f"{sign}{re.sub(r'[^0-9]', '', whole) or 0}.{fraction or 0}e{power}")
    return number if isfinite(number) else None
