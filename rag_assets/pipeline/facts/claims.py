"""What the finders share: a claim, and how much weight a statement's place gives it."""

import re
from dataclasses import dataclass

from rag_store.language.statements import Statement
from rag_store.records import Certainty, Chunk

_DIGEST = re.compile(r"(?i)\b(?:summary|abstract|conclusions?|findings?|causes?|causal|key facts|synopsis|verdict)\b")
_SUMS_UP = re.compile(r"(?i)(?:^|/ )[\d. ]*(?:(?:executive )?summary|conclusions?) /")
_ADVICE = re.compile(r"(?i)\brecommend|\b(?:corrective|preventi?ve|remedial|proposed|safety) (?:action|measure)")
HEDGE = re.compile(
    r"(?i)\b(?:likely|probabl[ey]|possibl[ey]|presumabl[ey]|apparently|suspect\w*|suggest\w*|believed|thought to"
    r"|appears? to|seems? to|may have|might have|could have|points? to)\b(?! causes?\b(?<=probable cause)|\(s\))"
)


@dataclass(frozen=True)
class Claim:
    """`through` is where its quote ends, if that is past the statement's own end."""

    statement: Statement[Chunk]
    value: str
    certainty: Certainty | None = None
    qualifier: str | None = None
    number: float | None = None
    unit: str | None = None
    through: int | None = None


def is_digest(statement: Statement[Chunk]) -> bool:
    """Whether it stands where a report gives its result."""
    is_headed_so = _DIGEST.search(statement.span.locator) or _SUMS_UP.search(statement.heading)
    is_the_working = re.search(r"(?i)\b(?:identification|discussion|investigation) of\b", statement.span.locator)
    return bool(is_headed_so) and not is_the_working and statement.span.kind != "labels"


def is_under_advice(statement: Statement[Chunk]) -> bool:
    return bool(_ADVICE.search(statement.heading))


def field_value(statement: Statement[Chunk], names: str) -> tuple[str, str] | None:
    """The name and the value of a form's field, whether written "Cause: wear" or as two cells of a row."""
    match = re.search(rf"(?i)(?:^|\| )({names})\s*(?::\s*\|?|\|)\s*([^|\s][^|]*)", statement.text)
    return (match[1], match[2].strip()) if match else None
