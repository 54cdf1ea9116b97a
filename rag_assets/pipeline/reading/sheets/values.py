"""Write a cell's stored value as the spreadsheet shows it."""

import re
from datetime import date, datetime, time, timedelta
from functools import lru_cache

_LITERAL = re.compile(r'"([^"]*)"|\\(.)|\[\$([^\]-]*)[^\]]*\]|\[[^\]]*\]|[_*].')
_DIGITS = re.compile(r"[#0?][#0?,]*(?:\.([#0?]*))?|\.([#0?]+)")


def shown(value: object, number_format: str = "General") -> str:
    """Return the value with its format's percent sign, unit, leading and trailing zeros. A date is in ISO form.

    No digit is rounded away, since the stored value is the measured one, but a formula's noise is.
    """
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        before, digits, decimals, after = _parts_of(number_format)
        number = value * 100 if "%" in _LITERAL.sub("", number_format) else value
        text = f"{number:.12g}" if isinstance(number, float) else str(number)
        if "e" not in text and text[-1].isdigit():
            whole, _, fraction = text.partition(".")
            if len(fraction) > max(6, decimals or 0) and decimals is not None:  # a quotient, which nobody measured
                whole, _, fraction = f"{number:.{decimals}f}".partition(".")
            text = f"{whole.zfill(digits)}.{fraction.ljust(decimals or 0, '0')}".rstrip(".")
        return f"{before}{text}{after}".strip()
    if isinstance(value, datetime):
        value = (value + timedelta(microseconds=500)).replace(
            microsecond=(value.microsecond + 500) % 10**6 // 1000 * 1000
        )
        return value.date().isoformat() if value.time() == time() else value.isoformat(" ").removesuffix("000")
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(value.total_seconds()), 60)
        return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return value.isoformat() if isinstance(value, date | time) else "" if value is None else str(value)


@lru_cache(maxsize=1000)
def _parts_of(number_format: str) -> tuple[str, int, int | None, str]:
    """Return a format's text before the number, its least digits before the point and after it, and its text after."""
    section = re.split(r';(?=(?:[^"]*"[^"]*")*[^"]*$)', number_format)[0]
    masked = _LITERAL.sub(lambda match: "\0" * len(match[0]), section)
    if not (digits := _DIGITS.search(masked)) or re.search(r"[Ee][+-]|/", masked):
        return "", 0, None, ""
    before, after = (
        _LITERAL.sub(lambda match: "".join(filter(None, match.groups())), text)
        for text in (section[: digits.start()], section[digits.end() :])
    )
    return before, digits[0].partition(".")[0].count("0"), (digits[1] or digits[2] or "").count("0"), after
