"""The documents that a question describes: "the Hull conveyor fire", "Okafor's study of gear noise"."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from math import log

from rag_store.catalog.reader import Catalog
from rag_store.records import Document, Term
from rag_store.text import search_terms

MIN_SCORE = 0.9
FIRM_LEAD = 0.9
_PLAIN_WEIGHT = {"title": 0.8, "field": 0.45, "front": 0.3, "body": 0.0}
_NAME_WEIGHT = {"title": 2.0, "field": 2.0, "front": 1.5, "body": 1.1}
WORD = re.compile(r"[^\W_]+(?:[-'’][^\W_]+)*")


@dataclass
class Described:
    """If `firm`, an answer from any other document would be a neighbouring case's. Terms are search terms."""

    documents: list[Document] = field(default_factory=list)
    firm: bool = False
    names: set[str] = field(default_factory=set)
    title_terms: set[str] = field(default_factory=set)
    front_terms: set[str] = field(default_factory=set)


def name_terms(question: str) -> set[str]:
    """Of the words with a capital or a digit inside a sentence, and of possessives that open one."""
    if question.isupper() or question.istitle():
        return set()
    return {
        term
        for match in WORD.finditer(question)
        if (
            match[0] != match[0].lower()
            and (re.search(r"[^.?!:] $|\($", question[: match.start()]) or not match[0].istitle())
        )
        or (re.search(r"[a-z]\d|\d[a-z]", match[0]))
        for term in search_terms(match[0])
        if len(term) > 1
    }


def find_described(question: str, allowed: list[Document], catalog: Catalog) -> Described:
    by_version = {document.version: document for document in allowed if document.version}
    names = name_terms(question)
    held: dict[str, dict[str, Term]] = defaultdict(dict)
    for term in catalog.terms(set(search_terms(question))):
        if term.version in by_version:
            held[term.term][term.version] = term
    merits: dict[str, dict[str, float]] = defaultdict(dict)
    for word, holders in held.items():
        for version, merit in _merits(holders, len(by_version), is_name=word in names).items():
            merits[version][word] = merit

    def ranking(without: set[str]) -> list[tuple[float, str]]:
        totals = [
            (sum(merit for word, merit in own.items() if word not in without), version)
            for version, own in merits.items()
        ]
        return [*sorted(totals, reverse=True), (0.0, ""), (0.0, "")]

    (best, version), (second, _) = ranking(set())[:2]
    if len(by_version) == 1:
        chosen, firm = list(by_version), True
    elif best < MIN_SCORE:
        return Described()
    else:
        chosen = [one for score, one in ranking(set()) if one and score > best - FIRM_LEAD / 2][:4]
        firm = best - second >= FIRM_LEAD or (
            len(chosen) < 4 and any(merits[version].get(name, 0) > 1 for name in names)
        )
        # A question may compare two cases, each with names of its own.
        explained = {word for one in chosen for word in merits[one]}
        score, other = ranking(explained | (held.keys() - names))[0]
        chosen += (
            [other] if score >= 1.5 and re.search(r"(?i)\b(?:and|or|than|versus|vs|compare\w*)\b", question) else []
        )
    own = [term for holders in held.values() for version, term in holders.items() if version in chosen]
    return Described(
        documents=[by_version[version] for version in chosen],
        firm=firm,
        names={term.term for term in own if term.term in names and term.place in ("title", "field")},
        title_terms={term.term for term in own if term.place == "title"},
        front_terms={term.term for term in own if term.place != "body"},
    )


def _merits(holders: dict[str, Term], documents: int, *, is_name: bool) -> dict[str, float]:
    """A word tells the more, the more prominent it is in one document and the fewer have it as prominently."""
    weights = _NAME_WEIGHT if is_name else _PLAIN_WEIGHT
    merits = {}
    for version, term in holders.items():
        rivals = sum(1 if weights[other.place] >= weights[term.place] else 0.15 for other in holders.values())
        merits[version] = weights[term.place] * log((documents + 1) / rivals) / log(documents + 1) if rivals else 0.0
    return merits
