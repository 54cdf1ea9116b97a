"""A possible answer in a sentence, and the signs for and against it."""

import re
from dataclasses import astuple, dataclass

from rag_query.agents.needle.evidence import Sentence
from rag_query.analysis import Query
from rag_query.analysis.described import name_terms
from rag_query.analysis.expectation import Expectation
from rag_query.analysis.thesaurus import concepts, contradicts, other_spellings
from rag_query.toolkit import Toolkit
from rag_store.language.text import search_terms, stems, words

_GENERAL = frozenset(stems("company firm organisation organization type kind sort name value amount people year date"))
_PLACE = re.compile(r" (?:at|in|on|for) (?:the )?([A-Z][a-z]+)")
_ASKS_FOR_THE_FORMER = re.compile(r"(?i)\b(?:original|initial|nominal|before|new|from|previous|design|begin|first)")


@dataclass(frozen=True)
class Signs:
    margin: float = 0.0  # the reader's, over "no answer"
    relevance: float = 0.0  # the reranker's, of the sentence
    coverage: float = 0.0  # of the question's words by the sentence
    standing: float = 0.0  # of the passage among those retrieved
    noun: float = 0.0  # the noun asked for is beside the value
    form: float = 0.0  # looks like the id or the name asked for
    echo: float = 0.0  # the share of the value that the question already says
    contrary: float = 0.0  # inner for outer, or another year or place
    former: float = 0.0  # the first value of "fell from 5 to 2"
    nameless: float = 0.0  # names in the question that the passage lacks
    unheard: float = 0.0  # names and asked-for words that no document in scope has


# Round figures from a logistic fit to model-labelled questions.
WEIGHTS = Signs(
    margin=1,
    relevance=0.5,
    coverage=7,
    standing=2.5,
    noun=3,
    form=7.5,
    echo=-6.5,
    contrary=-3,
    former=-3,
    nameless=-1.5,
    unheard=-2.5,
)


@dataclass(frozen=True)
class Candidate:
    sentence: Sentence
    start: int
    end: int
    signs: Signs

    @property
    def value(self) -> str:
        text = self.sentence.passage.text[self.start : self.end].replace(" | ", " ")
        return re.sub(r" ?\[[\w,]{1,7}\]", "", text).strip(" ,;|")

    @property
    def confidence(self) -> float:
        """In the reader's logits."""
        return float(sum(weight * sign for weight, sign in zip(astuple(WEIGHTS), astuple(self.signs), strict=True)))


def signs_of(candidate: Candidate, wanted: Expectation, query: Query) -> Signs:
    sentence, text = candidate.sentence, candidate.sentence.passage.text

    beside = concepts(text[max(sentence.start, candidate.start - 30) : min(sentence.end, candidate.end + 20)])
    asked = set(concepts(query.focus))
    phrase, own = concepts(wanted.head or wanted.adjective), stems(candidate.value)
    is_former = _is_a_former_value(text[sentence.start : candidate.start], text[candidate.end : sentence.end])
    said = set(concepts(sentence.before + sentence.text))
    echoed = [stem for stem in own if stem in stems(query.question) and stem not in stems(wanted.head)[-1:]]
    years = [
        {one for one in side if re.fullmatch(r"(?:19|20)\d\d", one)} for side in (asked - query.describing_terms, said)
    ]
    names = name_terms(query.focus) - query.background.keys()
    return Signs(
        relevance=sentence.relevance,
        coverage=sentence.coverage,
        standing=sentence.standing,
        noun=bool(phrase) and phrase[-1] in beside,
        form=_form(candidate.value, wanted),
        echo=len(echoed) / max(1, len(own)) * wanted.is_open,
        former=is_former and not _ASKS_FOR_THE_FORMER.search(query.focus),
        contrary=_is_of_another_place(candidate, query)
        or contradicts(asked, concepts(sentence.text))
        or bool(all(years) and years[0].isdisjoint(years[1])),
        nameless=min(2, len(names - set(search_terms(f"{sentence.locator} {text}")))),
    )


def _is_of_another_place(candidate: Candidate, query: Query) -> bool:
    """Of "6 bar at Hull and 9 bar at Leeds", a question about Leeds does not want the first."""
    sentence, asked = candidate.sentence, set(words(query.question))
    places = {sentence.start + one.start(): one[1].casefold() in asked for one in _PLACE.finditer(sentence.text)}
    return places.get(candidate.end) is False and any(places.values())


def _is_a_former_value(before: str, after: str) -> bool:
    is_change = re.search(r"\b(?:(?:reduc|increas|decreas|chang|dropp|rais|lower)\w+|fell|rose|grew|wor[en])\b", before)
    return bool(is_change and re.search(r"\bfrom (?:about )?$", before) and after.startswith(" to "))


def _form(value: str, wanted: Expectation) -> float:
    if wanted.wants_designation:
        return 0.5 if re.search(r"[A-Z].*\d|\d.*[A-Za-z]|[A-Z]{2}|\d{3}|\d\.\d+\.\d", value) else -0.5
    if wanted.wants_proper_name or wanted.kind == "name":
        return -0.7 * (value.islower() and wanted.wants_proper_name) - 0.7 * value[0].isdigit()
    return -0.5 * (wanted.is_open and len(value.split()) > 12)


def unheard_of(query: Query, wanted: Expectation, kit: Toolkit) -> int:
    """A question about the paint, of a report that never says paint, is likely to have no answer there."""
    telling = (name_terms(query.focus) | set(stems(wanted.head))) - query.background.keys() - _GENERAL
    spellings = {word: {word, *other_spellings(word)} for word in telling}
    versions = [document.version for document in query.answering]
    held = {term.term for term in kit.catalog.terms(set().union(*spellings.values()), versions)}
    return min(2, sum(held.isdisjoint(own) for own in spellings.values()))
