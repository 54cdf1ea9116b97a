"""The value in a cell, also where ingest stored none: dates, times, sums in brackets, numbers with remarks."""

import re
from typing import NamedTuple

from rag_query.analysis.operations import DATE, SCALES
from rag_store.language.dates import DateOrder, find_dates, find_months
from rag_store.language.units import parse_unit, to_base
from rag_store.records import Cell

CURRENCIES = ("$", "€", "£")
YEAR = re.compile(r"(?<![\d.,])(?:1[6-9]|20)\d\d(?![\d]|[.,]\d)")
_BLANK = re.compile(r"(?i)[-−–—*.…?$%\s]*|n/?a|n\.[ad]\.|none|nil")
_CLOCK = re.compile(r"\+?(\d{1,3}):([0-5]\d(?:\.\d+)?)(?::([0-5]\d(?:\.\d+)?))?(?![\d:])")
_YEARS = re.compile(r"(?:FY ?)?((?:1[6-9]|20)\d\d)(?: ?[-–/] ?(?:\d\d|\d{4}|present))?\**")
_NUMBER = re.compile(
    r"(?i)[*#~≈=+ ]*(?:US|[AC])?(?P<before>[-−–($€£ ]*)(?P<digits>\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d*\.?\d+)(?![\d,.]*\d)"
    r"(?:st|nd|rd|th)?(?P<close> ?%?\))? ?(?P<scale>(?:k|m|bn|thousand|million|billion)\b)?(?P<rest>.*)"
)
_REMARK = re.compile(
    r"(?:/\d\d+(?= ?[a-z]{3}))? ?(?P<unit>%|°[CF]?|[^\W\d][\w/·]*)?[*†‡.]*(?: ?[(\[].*|(?: [^\W\d]+){0,3}| (?:as of|at) .*)"
)


class Entry(NamedTuple):
    """A cell as a plan sees it. `text` differs from the cell's where it names a whole column or document."""

    cell: Cell
    text: str
    number: float | None = None
    unit: str | None = None

    @property
    def is_blank(self) -> bool:
        return self.number is None and bool(_BLANK.fullmatch(self.text))

    def in_base_units(self) -> tuple[float | None, str | None]:
        if self.number is None or self.unit in (None, DATE, *CURRENCIES):
            return self.number, self.unit
        return to_base(self.number, self.unit or "")


def unit_scale(unit: str | None) -> tuple[float, float]:
    """Return what zero of a unit is in base units, and what one step of it adds."""
    if unit is None or unit in (DATE, *CURRENCIES):
        return 0.0, 1.0
    zero = to_base(0, unit)[0]
    return zero, float(f"{to_base(1, unit)[0] - zero:.11g}")


def read_entry(cell: Cell, order: DateOrder | None, text: str | None = None) -> Entry:
    """Return the cell with its number, which for a date is the day number. A range has none."""
    if text is None and cell.number is not None:
        is_ordinal = cell.unit == "th"  # ingest reads "4th" as four thousandths of an inch
        return Entry(cell, cell.text, cell.number, None if is_ordinal else cell.unit)
    text = cell.text if text is None else text
    return Entry(cell, text, *read_measure(text, order, cell.col_label or ""))


def read_measure(text: str, order: DateOrder | None, label: str = "") -> tuple[float | None, str | None]:
    """Return the number and the unit of a text that is one year, date, duration or amount. `label` is its column's."""
    if len(text) > 60 or not re.search(r"\d", text):
        return None, None
    if years := _YEARS.fullmatch(text):
        return float(years[1]), None
    if day := _day_number(text, order):
        return day, DATE
    if clock := _CLOCK.match(text):
        return _duration(clock, label)
    return _amount(text)


def _day_number(text: str, order: DateOrder | None) -> int | None:
    if len(text) < 6 or not re.search(r"\d{4}|[-/.]\w+[-/.]\d\d", text):
        return None
    if mentions := find_dates(text):
        day = mentions[0].settle(order)
    else:
        day = next((first for start, end, first in find_months(text) if end - start == len(text)), None)
    return day.toordinal() if day else None


def _duration(clock: re.Match[str], label: str) -> tuple[float, str]:
    first, second = float(clock[1]), float(clock[2])
    if clock[3]:
        return 3600 * first + 60 * second + float(clock[3]), "s"
    is_minutes = "." in clock[2] or re.search(r"(?i)m(?:in|m)\w*:s", label)
    return 60 * first + second, "s" if is_minutes else "min"


def _amount(text: str) -> tuple[float | None, str | None]:
    if not (match := _NUMBER.fullmatch(text)) or not (remark := _REMARK.fullmatch(match["rest"])):
        return None, None
    currency = next((sign for sign in CURRENCIES if sign in match["before"]), None)
    scale, unit = (match["scale"] or "").lower(), parse_unit(remark["unit"]) if remark["unit"] else None
    if scale == "m" and not currency:
        scale, unit = "", "m"
    is_negative = re.search(r"[-−–]", match["before"]) or ("(" in match["before"] and match["close"])
    number = round(float(match["digits"].replace(",", "")) * SCALES.get(scale, 1), 9)
    return -number if is_negative else number, currency or ("%" if "%" in (match["close"] or "") else unit)
