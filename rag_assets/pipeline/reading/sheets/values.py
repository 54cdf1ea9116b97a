"""Write a cell's stored value as the spreadsheet shows it."""

import re
from datetime import date, datetime, time, timedelta
from functools import lru_cache
from typing import NamedTuple

_LITERAL = re.compile(r'"([^"]*)"|\\(.)|\[\$([^\]-]*)[^\]]*\]|\[[^\]]*\]|[_*].')
_NUMBER = re.compile(
    r"(?i)(?P<general>general|[#0?.]+e[-+]0+|(?:#+ +)?[#?]+/[#?\d]+)"
    r"|(?=\.?[#0?])(?P<whole>(?:,?[#0?])*)(?:\.(?P<decimals>[#0?]*))?(?P<thousands>,*)"
)
MAX_MEASURED_DIGITS = 9


class Format(NamedTuple):
    """A number format: the text around the number, its least digits before and after the point, and its scale."""

    before: str = ""
    digits: int = 0
    decimals: int | None = None
    after: str = ""
    scale: float = 1


def shown(value: object, number_format: str = "General") -> str:
    """Return the value with its format's percent sign, unit, leading and trailing zeros. A date is in ISO form.

    No digit is rounded away, since the stored value is the measured one, but a formula's noise is.
    """
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return _number_text(value, _format_of(number_format))
    if isinstance(value, datetime):
        value = (value + timedelta(microseconds=500)).replace(
            microsecond=(value.microsecond + 500) % 10**6 // 1000 * 1000
        )
        return value.date().isoformat() if value.time() == time() else value.isoformat(" ").removesuffix("000")
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(value.total_seconds()), 60)
        return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return value.isoformat() if isinstance(value, date | time) else "" if value is None else str(value)


def _number_text(value: float, form: Format) -> str:
    number = value * form.scale
    text = f"{number:.12g}" if isinstance(number, float) else str(number)
    if "e" not in text and text[-1].isdigit():
        is_quotient = len(text.replace(".", "").lstrip("-0")) > MAX_MEASURED_DIGITS and "." in text
        if is_quotient and form.decimals is not None:
            text = f"{number:.{form.decimals}f}" if round(number, form.decimals) else f"{number:.3g}"
        whole, _, fraction = text.partition(".")
        text = text if "e" in text else f"{whole.zfill(form.digits)}.{fraction.ljust(form.decimals or 0, '0')}"
    return f"{form.before.rstrip('+') if value < 0 else form.before}{text.rstrip('.')}{form.after}".strip()


@lru_cache(maxsize=1000)
def _format_of(number_format: str) -> Format:
    """Return the format for positive numbers. One with conditions, or several groups of digits, gives the bare number."""
    section = re.split(r';(?=(?:[^"]*"[^"]*")*[^"]*$)', number_format)[0]
    masked = _LITERAL.sub(lambda match: "\0" * len(match[0]), section)
    if len(numbers := list(_NUMBER.finditer(masked))) != 1 or re.search(r"\[[<>=]", section):
        return Format()
    [number] = numbers
    before, after = (
        _LITERAL.sub(lambda match: "".join(filter(None, match.groups())), text)
        for text in (section[: number.start()], section[number.end() :])
    )
    scale = 100 if "%" in masked else 1
    if number["general"]:
        return Format(before, after=after, scale=scale)
    thousands = len(number["thousands"])
    scale_down = 1000**-thousands if thousands else 1
    return Format(before, number["whole"].count("0"), (number["decimals"] or "").count("0"), after, scale * scale_down)
