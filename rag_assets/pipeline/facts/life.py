"""The grammar of a service life: an amount of time, distance or cycles."""

import re

_AMOUNT = re.compile(
    r"(?i)(?<![\w.,:-])(?P<number>\d{1,3}(?:[ ,.'\u00a0\u202f]\d{3})+(?:[.,]\d+)?|\d+(?:[.,]\d+)?)(?P<million> million)? ?"
    r"(?:(?:total|flight|operating|running|service|load|engine) )?"
    r"(?P<unit>h(?:ours?|rs?)?|cycles|miles|km|kilomet(?:re|er)s|years?|months|weeks|days|revolutions|starts)\b(?!/| per\b| ago| earlier| before| later| after)"
)
_UNITS = {"h": "hours", "k": "km", "y": "years"}


def find_life(text: str) -> str | None:
    """Return the text's first amount that can be a service life, as it is written."""
    return amount[0] if (amount := _AMOUNT.search(text)) else None


def is_other_span(amount: str, sentence: str) -> bool:
    """Return whether the sentence gives the amount as a planned life, or counts it from later than the start of service."""
    before, _, after = sentence.lower().partition(amount.lower())
    is_planned = re.search(r"\b(?:design|rated|rating|expected|calculated) life\W+(?:\w+ ){0,3}$", before)
    return bool(is_planned or re.match(r" since (?!new|(?:\w+ ){0,3}(?:install|commission|manufactur))", after))


def life_amount(text: str) -> tuple[float | None, str | None]:
    """Return the number and the unit of that amount."""
    if not (amount := _AMOUNT.search(text)):
        return None, None
    # Nobody gives a life to three decimals, so a mark before three digits parts the thousands.
    digits = re.sub(r"[\s']|[.,](?=\d{3}\b)", "", amount["number"]).replace(",", ".")
    unit = _UNITS.get(amount["unit"][0].lower(), amount["unit"].lower())
    return float(digits) * (1e6 if amount["million"] else 1), unit
