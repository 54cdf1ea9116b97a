"""The kind of thing that a short answer is, by its grammar: a length, a date, a name and so on."""

import re
from functools import cache
from typing import Literal

from rag_store.language.amounts import amounts_in
from rag_store.language.dates import find_dates, find_days, find_months
from rag_store.language.identifiers import find_ids
from rag_store.language.units import parse_unit, to_base

ValueKind = Literal[
    "length", "duration", "load", "speed", "temperature", "pressure", "percentage", "quantity",
    "money", "number", "date", "time", "id", "name", "phrase",
]  # fmt: skip
_UNITS: dict[ValueKind, str] = {
    "length": "m",
    "duration": "s cycles",
    "load": "kg N",
    "speed": "m/s Hz rpm",
    "temperature": "°C",
    "pressure": "Pa",
    "percentage": "%",
}
_MONEY = re.compile(r"(?:[$€£]|\b(?:USD|EUR|GBP) ?)\(?\d|\d (?:dollars|euros)")
_CLOCK = re.compile(r"\b\d{1,2}:\d\d\b|^0\d{3}\b")


def kind_of(value: str) -> ValueKind:
    """Return the kind of a short answer. "quantity" is one with a unit that has no kind of its own here."""
    if _MONEY.search(value):
        return "money"
    if find_dates(value) or find_months(value) or find_days(value) or re.fullmatch(r"(?:19|20)\d\d", value):
        return "date"
    if _CLOCK.search(value):
        return "time"
    amounts = list(amounts_in(value))
    if unit := next((unit for _, _, unit in amounts if unit), None):
        return _kind_by_base_unit().get(unit, "quantity")
    if find_ids(value):
        return "id"
    if amounts and not value[: amounts[0][0]].istitle():
        return "number"
    return "name" if re.match(r"(?:the |an? )?[A-Z]", value) else "phrase"


@cache
def _kind_by_base_unit() -> dict[str, ValueKind]:
    return {to_base(1, parse_unit(unit) or unit)[1]: kind for kind, units in _UNITS.items() for unit in units.split()}
