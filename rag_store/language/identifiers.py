"""Ids of cases, parts and reports: BRG-6205, KX19AB204, 14/2019."""

import re

DASHES = "‐‑‒–—−"
_TO_HYPHEN = str.maketrans(DASHES, "-" * len(DASHES))
_TOKEN = re.compile(r"(?<![\w.])[A-Za-z0-9]+(?:(?:[-/_]|(?<=\d)\.(?=\d))[A-Za-z0-9]+)*")
_SERIAL_AND_YEAR = re.compile(r"\d{1,4}/(?:19|20)\d\d|(?:19|20)\d\d[-/]\d{3,}")
# 20kHz, 3rd, 12-bolt and 2.5mm/s are amounts; 6205-2RS and 6205ZZ are parts.
_AMOUNT = re.compile(r"[\d./-]+(?:-?[a-z]+(?:[-/][a-z]+\d?)*|[kMG]?(?:Hz|Pa|N|Nm|W|V)|[CF]|HV\d*|HRC|x\d+)")


def find_ids(text: str) -> list[str]:
    """Return the ids in the text, with any dash written as a hyphen."""
    return [match[0] for match in id_matches(text)]


def id_matches(text: str) -> list[re.Match[str]]:
    """Return the match of each id in the text, which gives its offsets."""
    return [match for match in _TOKEN.finditer(text.translate(_TO_HYPHEN)) if is_id(match[0])]


def is_id(token: str) -> bool:
    """Return whether a token is an id: letters with digits that are not an amount, or a serial number with a year."""
    if token.isalpha() or not any(c.isdigit() for c in token):
        return False
    if any(c.isalpha() for c in token):
        return not _AMOUNT.fullmatch(token)
    return bool(_SERIAL_AND_YEAR.fullmatch(token))


def id_key(identifier: str) -> str:
    """Return a key that is the same for every letter case and punctuation of one id."""
    return "".join(c for c in identifier.casefold() if c.isalnum())


def id_shape(identifier: str) -> str:
    """Return a pattern that matches the keys of ids which differ only in their numbers: BRG-6205 gives brg\\d+."""
    return re.sub(r"\d+", r"\\d+", id_key(identifier))
