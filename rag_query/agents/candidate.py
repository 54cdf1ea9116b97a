"""A possible answer, as an agent hands it to the arbiter."""

from dataclasses import dataclass

from rag_query.answers import Answer
from rag_store.language.text import words

_MINUS = ("-", "−", "(")  # accounts put a negative amount in brackets


@dataclass(frozen=True)
class Candidate:
    """An answer whose citations have been checked, and the named features from which the arbiter judges it.

    `source` names the table or passage in words that a user could choose it by. A feature that is left out counts as 0.
    """

    answer: Answer
    features: dict[str, float]
    source: str

    @property
    def doc_id(self) -> str:
        return self.answer.citations[0].doc_id


def same_value(first: str, second: str) -> bool:
    """Return whether two short answers say the same: one's words lie within the other's, and their numbers agree."""
    shorter, longer = sorted(
        ([word for word in words(value) if word not in ("a", "an", "the")] for value in (first, second)), key=len
    )
    numbers = [[word for word in value if word[0].isdigit()] for value in (shorter, longer)]
    if first.lstrip().startswith(_MINUS) != second.lstrip().startswith(_MINUS):
        return False
    is_within = bool(shorter) and f" {' '.join(shorter)} " in f" {' '.join(longer)} "
    return is_within and numbers[0] == numbers[1] and len(longer) <= 2 * len(shorter) + 1
