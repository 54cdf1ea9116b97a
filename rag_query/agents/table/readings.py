"""Values in cells that hold more than one plain number: dates, times, scaled sums, remarks, and lists of values."""

import re
from collections.abc import Iterator
from datetime import date

from rag_store.language.dates import DateOrder, find_dates, find_months, proven_order
from rag_store.language.quantities import AmbiguousNumber, Quantity, parse_quantity
from rag_store.language.units import to_base
from rag_store.records import Cell, PlacedTable

DATE = "date"  # in place of a base unit
_SCALES = {"k": 1e3, "thousand": 1e3, "m": 1e6, "million": 1e6, "bn": 1e9, "billion": 1e9}
SCALED = re.compile(r"(?i)([$€£])([\d.,]+) ?(k|m|bn|thousand|million|billion)\b|([\d.,]+) (thousand|million|billion)")
_CLOCK = re.compile(r"(\d{1,3}):([0-5]\d)(?::([0-5]\d))?")
_SHAPE = re.compile(r"\((\d{4,}), ?\d{1,2}\)")  # an array's size: so many samples of a few channels
_REMARKED = re.compile(r"\*{0,3}([-−–]?\d[^()]*?)(?: \([^()]*\)| (?:as of|at time of) .*)?")
_OUT_OF = re.compile(r"(\d+)/\d\d+( ?[^\W\d]+)(?: \([^()]*\))?")  # a reading against its reference: 62/80 psi
_LISTED = re.compile(r"(\d[\d.,]* ?[^\W\d]*) \(([^()]*[^\W\d][^()]*)\)")


class ReadCell(Cell):
    """Its number was read from its text for this question, so the catalog lacks it. A date's is its day number."""


def with_readings(table: PlacedTable, date_order: DateOrder | None) -> PlacedTable:
    order = proven_order([one for cell in table.cells for one in find_dates(cell.text[:40])]) or date_order
    cells = [read for cell in table.cells for read in _readings(cell, order)]
    return table.model_copy(update={"cells": [_in_its_columns_unit(cell, table) for cell in cells]})


def _in_its_columns_unit(cell: Cell, table: PlacedTable) -> Cell:
    """ "2 million" is in the unit that the header gave to the plain numbers below it."""
    if not isinstance(cell, ReadCell) or cell.base_unit or not cell.col_label:
        return cell
    units = {one.unit for one in table.cells if one.col_label == cell.col_label and one.number is not None}
    return _with_quantity(cell, Quantity(cell.number, units.pop())) if len(units) == 1 else cell


def _readings(cell: Cell, order: DateOrder | None) -> Iterator[Cell]:
    if cell.number is not None or cell.role not in ("label", "data") or not any(c.isdigit() for c in cell.text):
        yield cell
    elif len(listed := _LISTED.findall(cell.text)) > 1 and not _LISTED.sub("", cell.text).strip(" ,;"):
        yield from (_part(cell, text, col_label=name) for text, name in listed)
    elif not cell.col_label and len(pairs := _slashed(cell)) > 1:
        yield from (_part(cell, text, row_label=name) for name, text in pairs)
    elif day := _day(cell.text, order):
        yield _with(cell, number=day.toordinal(), base_number=day.toordinal(), base_unit=DATE)
    else:
        yield _with_quantity(cell, _quantity(cell))


def _slashed(cell: Cell) -> list[tuple[str, str]]:
    """ "Temperature/Pressure" beside "40 °C / 2 bar" is two fields."""
    names, texts = (cell.row_label or "").split("/"), cell.text.split(" / ")
    return list(zip(map(str.strip, names), texts, strict=True)) if len(names) == len(texts) else []


def _day(text: str, order: DateOrder | None) -> date | None:
    if len(text) > 40:
        return None
    if mentions := find_dates(text):
        return mentions[0].settle(order) if len(mentions) == 1 else None
    return next((day for start, end, day in find_months(text) if end - start == len(text)), None)


def scaled_amount(scaled: re.Match[str]) -> Quantity | None:
    amount, scale = _parsed(scaled[2] or scaled[4]), _SCALES[(scaled[3] or scaled[5]).lower()]
    return Quantity(round(amount.number * scale, 6), scaled[1]) if amount and amount.number is not None else None


def _quantity(cell: Cell) -> Quantity | None:
    if scaled := SCALED.fullmatch(cell.text):
        return scaled_amount(scaled)
    if clock := _CLOCK.fullmatch(cell.text):
        first, second, third = (int(part or 0) for part in clock.groups())
        if clock[3]:
            return Quantity(3600 * first + 60 * second + third, "s")
        is_minutes = re.search(r"(?i)m(?:in|m)\w*:s", cell.col_label or "")
        return Quantity(60 * first + second, "s" if is_minutes else "min")
    if (out_of := _OUT_OF.fullmatch(cell.text)) and (amount := _parsed(out_of[1] + out_of[2])):
        return amount if amount.unit not in ("in", None) else None  # 7/16 inch is a fraction
    inner = _SHAPE.fullmatch(cell.text) or _REMARKED.fullmatch(cell.text)
    return _parsed(inner[1]) if inner else None


def _parsed(text: str) -> Quantity | None:
    try:
        return parse_quantity(text)
    except AmbiguousNumber:
        return None


def _part(cell: Cell, text: str, **labels: str) -> Cell:
    return _with_quantity(_with(cell, text=text, **labels), _parsed(text))


def _with_quantity(cell: Cell, quantity: Quantity | None) -> Cell:
    if not quantity or quantity.number is None:
        return cell
    number, unit = quantity.number, quantity.unit
    base_number, base_unit = (None, None) if not unit else (number, unit) if unit in "$€£" else to_base(number, unit)
    return _with(cell, number=number, unit=unit, base_number=base_number, base_unit=base_unit)


def _with(cell: Cell, **changes: object) -> ReadCell:
    return ReadCell.model_validate(cell.model_dump() | changes)
