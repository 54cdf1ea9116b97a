"""Holding an answer and its contexts against what the question file expects."""

import re
from contextlib import suppress
from decimal import Decimal
from math import isclose

from rag_query.analysis.expectation import amounts_in
from rag_query.answers import Answer, Context
from rag_query.evaluation.questions import Question
from rag_store.language.dates import find_dates
from rag_store.language.negation import NEGATING_PREFIX, NEGATING_WORDS
from rag_store.language.quantities import AmbiguousNumber, Quantity, parse_quantity
from rag_store.language.text import STOPWORDS, stem, words
from rag_store.language.units import to_base

MOST_EXTRA_WORDS = 8
SENTENCE_WORDS = 5  # an expected answer this long may say more than the short value does
_DENIALS = frozenset([*NEGATING_WORDS, NEGATING_PREFIX])
_SPELT = {
    word: str(n)
    for n, word in enumerate(
        ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"]
    )
}


def correctness(question: Question, answer: Answer) -> float | None:
    """None where the file gives nothing to check. Not answering is wrong, unless there is no answer."""
    if question.kind == "unanswerable":
        return float(answer.status == "not_found")
    if question.key_facts:
        said = [any(mentions(answer.answer, spelling) for spelling in fact) for fact in question.key_facts]
        return sum(said) / len(said)
    if question.kind == "retrieval" or not question.expected:
        return None
    accepted = [*question.answers, *([question.expected] if not question.answers else [])]
    if answer.status != "answered":
        return 0.0
    if answer.value is None:
        return float(answer.agent == "summary" and any(mentions(answer.answer, one) for one in accepted))
    return float(any(is_same_value(answer.value, one, question.question) for one in accepted))


def is_same_value(given: str, expected: str, question: str = "") -> bool:
    if (days := _days(expected)) and _days(given):
        return days == _days(given)
    if (wanted := _only_quantity(expected)) is not None and (offered := _only_quantity(given)) is not None:
        return _is_same_quantity(offered, wanted)
    own, theirs = _terms(given), _terms(expected)
    numbers = [{term for term in terms if term[0].isdigit()} for terms in (own, theirs)]
    if not own or numbers[0] - numbers[1] - set(_terms(question)):
        return False  # a whole row, or a list of candidates, is no answer
    if _DENIALS.intersection(own) != _DENIALS.intersection(theirs):
        return False
    if theirs and set(theirs) <= set(own):
        return len(own) - len(theirs) <= MOST_EXTRA_WORDS
    return (
        len(words(expected)) >= SENTENCE_WORDS and mentions(expected, given) and not set(own) <= set(_terms(question))
    )


def mentions(text: str, phrase: str) -> bool:
    return bool(wanted := " ".join(_terms(phrase))) and f" {wanted} " in f" {' '.join(_terms(text))} "


def is_evidence(context: Context, question: Question) -> bool:
    """By its page. Where none is given or the format has none, a passage must hold the quote or the answer."""
    for place in (place for place in question.evidence if place.file == context.doc_id):
        if place.page and context.pages:
            if place.page in context.pages:
                return True
        elif any(mentions(context.text, one) for one in _telling(question, place.quote)) or not _telling(
            question, place.quote
        ):
            return True
    return False


def _telling(question: Question, quote: str | None) -> list[str]:
    """A computed result, such as a mean, stands in no passage."""
    stated = (
        [] if question.kind == "table" else [*question.answers, *(one for fact in question.key_facts for one in fact)]
    )
    return [quote] if quote else stated


def _terms(text: str) -> list[str]:
    said = [_SPELT.get(word, word) for word in words(text)]
    return [stem(word) for word in [word for word in said if word not in STOPWORDS or word in _DENIALS] or said]


def _days(text: str) -> list[object]:
    return [mention.readings for mention in find_dates(text)]


def _only_quantity(text: str) -> Quantity | None:
    """The number of a text such as "about 12 mm" or "400 sleepers", which has one and is no name."""
    text = re.sub(r"[a-zA-Z]+", lambda word: _SPELT.get(word[0].lower(), word[0]), text)
    text = re.sub(r"(?i)^(?:about|approximately|around|roughly|up to|some) ", "", text.strip(" ."))
    amounts = list(amounts_in(text))
    candidates = [text, *(text[:end] for start, end, _ in amounts if start == 0 and not re.search(r"\d", text[end:]))]
    for candidate in candidates:
        for mark in (None, "."):
            with suppress(AmbiguousNumber):
                if (quantity := parse_quantity(candidate, "." if mark else None)) and quantity.number is not None:
                    return quantity
    return None


def _is_same_quantity(given: Quantity, wanted: Quantity) -> bool:
    """Equal as far as the coarser of the two is written, and within 1%. A unit may be left out, but not be wrong."""
    first, second = given.number or 0.0, wanted.number or 0.0
    if given.unit and wanted.unit and given.unit != wanted.unit:
        if given.unit in "$€£" or wanted.unit in "$€£":
            return False
        (first, own), (second, theirs) = to_base(first, given.unit), to_base(second, wanted.unit)
        return own == theirs and isclose(first, second, rel_tol=1e-3)
    last_digit = max(10.0 ** min(0, int(Decimal(repr(one)).normalize().as_tuple().exponent)) for one in (first, second))
    return isclose(first, second, rel_tol=0.01) and abs(first - second) <= last_digit * 0.5001
