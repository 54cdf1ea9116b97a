"""Checks an answer and its contexts against what the question file expects."""

import re
from contextlib import suppress
from decimal import Decimal
from math import isclose

from rag_query.answers import Answer, Context
from rag_query.evaluation.questions import Question
from rag_store.language.amounts import amounts_in
from rag_store.language.dates import find_dates
from rag_store.language.negation import NEGATING_PREFIX, NEGATING_WORDS
from rag_store.language.quantities import AmbiguousNumber, Quantity, parse_quantity
from rag_store.language.text import STOPWORDS, stem, words
from rag_store.language.units import to_base

MOST_EXTRA_WORDS = 8
SENTENCE_WORDS = 5  # an expected answer this long may say more than the short value does
_DENIALS = frozenset([*NEGATING_WORDS, NEGATING_PREFIX])
_NUMBER_WORDS = {
    word: str(n)
    for n, word in enumerate(
        ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"]
    )
}


def correctness(question: Question, answer: Answer) -> float | None:
    """Return the answer's correctness from 0 to 1, or None if the question gives nothing to check.

    With key facts, it is the share of them stated; otherwise it is 0 or 1. Not answering is wrong, unless the question
    is unanswerable.
    """
    if question.kind == "unanswerable":
        return float(answer.status == "not_found")
    if question.key_facts:
        facts_stated = [any(mentions(answer.answer, spelling) for spelling in fact) for fact in question.key_facts]
        return sum(facts_stated) / len(facts_stated)
    if question.kind == "retrieval" or not question.expected:
        return None
    accepted = [*question.answers, *([question.expected] if not question.answers else [])]
    if answer.status != "answered":
        return 0.0
    if answer.value is None:
        return float(answer.agent == "summary" and any(mentions(answer.answer, expected) for expected in accepted))
    return float(any(is_same_value(answer.value, expected, question.question) for expected in accepted))


def is_same_value(given: str, expected: str, question: str = "") -> bool:
    """Return whether the given value matches the expected one, as a date, as a quantity or by its words.

    In a match by words, a number that `expected` lacks makes `given` wrong, unless `question` has it too.
    """
    # A report often gives a measurement again in other units: "700 ft (213 m)".
    if (converted := re.fullmatch(r"(.*\d.*) \([^()]*\d[^()]*\)", given)) and is_same_value(
        converted[1], expected, question
    ):
        return True
    if (days := _days(expected)) and _days(given):
        return days == _days(given)
    if (expected_quantity := _only_quantity(expected)) is not None and (
        given_quantity := _only_quantity(given)
    ) is not None:
        return _is_same_quantity(given_quantity, expected_quantity)
    given_terms, expected_terms = _terms(given), _terms(expected)
    numbers = [{term for term in terms if term[0].isdigit()} for terms in (given_terms, expected_terms)]
    if not given_terms or numbers[0] - numbers[1] - set(_terms(question)):
        return False  # a whole row, or a list of candidates, is no answer
    if _DENIALS.intersection(given_terms) != _DENIALS.intersection(expected_terms):
        return False
    if expected_terms and set(expected_terms) <= set(given_terms):
        return len(given_terms) - len(expected_terms) <= MOST_EXTRA_WORDS
    return (
        len(words(expected)) >= SENTENCE_WORDS
        and mentions(expected, given)
        and not set(given_terms) <= set(_terms(question))
    )


def mentions(text: str, phrase: str) -> bool:
    """Return whether the text contains the phrase, ignoring word endings and stopwords."""
    return bool(phrase_terms := " ".join(_terms(phrase))) and f" {phrase_terms} " in f" {' '.join(_terms(text))} "


def is_evidence(context: Context, question: Question) -> bool:
    """Return whether the context is on one of the question's evidence pages.

    Where no page is given or the format has none, it must hold the quote or the answer, if there is one to look for.
    """
    for place in (place for place in question.evidence if place.file == context.doc_id):
        if place.page and context.pages:
            if place.page in context.pages:
                return True
        elif any(
            mentions(context.text, phrase) for phrase in _evidence_phrases(question, place.quote)
        ) or not _evidence_phrases(question, place.quote):
            return True
    return False


def _evidence_phrases(question: Question, quote: str | None) -> list[str]:
    """Return the phrases that mark a passage as evidence: the quote, or else the answers and key facts.

    A table question's answers do not count, since a computed result, such as a mean, is in no passage.
    """
    stated = (
        []
        if question.kind == "table"
        else [*question.answers, *(spelling for fact in question.key_facts for spelling in fact)]
    )
    return [quote] if quote else stated


def _terms(text: str) -> list[str]:
    """Return the text's stems, with number words as digits. Stopwords go, unless they negate or are all there is."""
    text_words = [_NUMBER_WORDS.get(word, word) for word in words(text)]
    return [
        stem(word) for word in [word for word in text_words if word not in STOPWORDS or word in _DENIALS] or text_words
    ]


def _days(text: str) -> list[object]:
    """Return the possible readings of each date in the text."""
    return [mention.readings for mention in find_dates(text)]


def _only_quantity(text: str) -> Quantity | None:
    """Return the quantity of a text such as "about 12 mm" or "400 sleepers". A name or several numbers give None."""
    text = re.sub(r"[a-zA-Z]+", lambda word: _NUMBER_WORDS.get(word[0].lower(), word[0]), text)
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
    """Return whether the quantities are equal to the precision of the coarser one, and within 1%.

    A unit may be left out, but may not be wrong. Different units are converted, and must then agree within 0.1%.
    """
    first, second = given.number or 0.0, wanted.number or 0.0
    if given.unit and wanted.unit and given.unit != wanted.unit:
        if given.unit in "$€£" or wanted.unit in "$€£":
            return False
        (first, given_unit), (second, wanted_unit) = to_base(first, given.unit), to_base(second, wanted.unit)
        return given_unit == wanted_unit and isclose(first, second, rel_tol=1e-3)
    last_digit = max(
        10.0 ** min(0, int(Decimal(repr(number)).normalize().as_tuple().exponent)) for number in (first, second)
    )
    return isclose(first, second, rel_tol=0.01) and abs(first - second) <= last_digit * 0.5001
