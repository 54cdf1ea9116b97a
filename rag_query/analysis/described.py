"""The documents that a question describes: "the Hull conveyor fire", "Okafor's study of gear noise"."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from functools import lru_cache
from math import log
from pathlib import PurePosixPath

from rag_store.catalog.reader import Catalog
from rag_store.language.text import STOPWORDS, search_terms, stem, stems
from rag_store.language.units import parse_unit
from rag_store.records import LiveDocument, Term

MIN_SCORE = 0.9
FIRM_LEAD = 0.9
NEAR_TIE = 0.15
LACKING_NAME = 0.4  # against a document that never uses a name which the question and another document do
_PLAIN_WEIGHT = {"title": 0.8, "field": 0.45, "front": 0.3, "body": 0.0}
_NAME_WEIGHT = {"title": 2.0, "field": 2.0, "front": 1.5, "body": 1.1}
_OF_ANY_FILE = STOPWORDS | frozenset(stems("final draft copy report rev version new old scan signed"))
WORD = re.compile(r"[^\W_]+(?:[-'’][^\W_]+)*")


@dataclass
class Described:
    """If `firm`, an answer from any other document would be a neighbouring case's. Terms are search terms.

    The `favourites` are those of the documents that fit best.
    """

    documents: list[LiveDocument] = field(default_factory=list)
    favourites: list[LiveDocument] = field(default_factory=list)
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
        if not (parse_unit(match[0]) and re.search(r"\d $", question[: match.start()]))
        if len(term) > 1
    }


def find_described(question: str, allowed: list[LiveDocument], catalog: Catalog) -> Described:
    by_version = {document.version: document for document in allowed if document.version}
    names = name_terms(question)
    held: dict[str, dict[str, Term]] = defaultdict(dict)
    for term in catalog.terms(set(search_terms(question))):
        if term.version in by_version:
            held[term.term][term.version] = term
    for word, version in in_file_names(question, allowed):
        held[word][version] = Term(version=version, term=word, chunks=0, place="title")
        names |= {word} if re.search(r"[a-z]\d|\d[a-z]", word) else set()
    merits: dict[str, dict[str, float]] = defaultdict(dict)
    for word, holders in held.items():
        for version, merit in _merits(holders, len(by_version), is_name=word in names).items():
            merits[version][word] = merit
    for version, own in merits.items():
        own |= {name: -LACKING_NAME for name in names if name in held and version not in held[name]}

    def ranking(without: set[str]) -> list[tuple[float, str]]:
        totals = [
            (sum(merit for word, merit in own.items() if word not in without), version)
            for version, own in merits.items()
        ]
        return [*sorted(totals, reverse=True), (0.0, ""), (0.0, "")]

    # A name in the body tells less than one in a title, and does not part two documents whose titles fit alike.
    by_front = {
        version: sum(merit for word, merit in own.items() if merit > 0 and held[word][version].place != "body")
        for version, own in merits.items()
    }
    (best, version), (second, _) = ranking(set())[:2]
    if len(by_version) == 1:
        chosen, firm = list(by_version), True
    elif best < MIN_SCORE:
        return Described()
    else:
        chosen = [one for score, one in ranking(set()) if one and score > best - FIRM_LEAD / 2][:4]
        alike = [one for one in merits if one not in chosen and by_front[one] >= max(MIN_SCORE, by_front[version])]
        chosen += alike[: 4 - len(chosen)]
        second = best if alike else second
        firm = best - second >= FIRM_LEAD or (
            len(chosen) < 4 and any(merits[version].get(name, 0) > 1 for name in names)
        )
        # A question may compare two cases, each with names of its own.
        explained = {word for one in chosen for word, merit in merits[one].items() if merit >= 0}
        score, other = ranking(explained | (held.keys() - names))[0]
        chosen += (
            [other] if score >= 1.5 and re.search(r"(?i)\b(?:and|or|than|versus|vs|compare\w*)\b", question) else []
        )
    most_by_front = max(by_front.get(one, 0) for one in chosen)
    theirs = [term for holders in held.values() for version, term in holders.items() if version in chosen]
    return Described(
        documents=[by_version[version] for version in chosen],
        favourites=[by_version[one] for one in chosen if by_front.get(one, 0) > most_by_front - NEAR_TIE],
        firm=firm,
        names={term.term for term in theirs if term.term in names and term.place in ("title", "field")},
        title_terms={term.term for term in theirs if term.place == "title"},
        front_terms={term.term for term in theirs if term.place != "body"},
    )


def in_file_names(question: str, documents: list[LiveDocument]) -> list[tuple[str, str]]:
    """(term, version) for each word that the question shares with a file's name, which people choose to tell it by."""
    asked = {*search_terms(question), *re.findall(r"[^\W_]+", question.casefold())}
    return [(term, one.version) for one in documents if one.version for term in _name_terms(one.file) & asked]


@lru_cache(maxsize=100_000)
def _name_terms(file: str) -> frozenset[str]:
    pieces = re.findall(r"[^\W_]+", PurePosixPath(file).stem.casefold())
    terms = {*(stem(piece) for piece in pieces), *re.findall(r"(?<!\d)(?:19|20)\d\d(?!\d)", " ".join(pieces))}
    return frozenset(term for term in terms - _OF_ANY_FILE if len(term) > 3 or (len(term) > 1 and not term.isdigit()))


def _merits(holders: dict[str, Term], documents: int, *, is_name: bool) -> dict[str, float]:
    """A word tells the more, the more prominent it is in one document and the fewer have it as prominently."""
    weights = _NAME_WEIGHT if is_name else _PLAIN_WEIGHT
    places = Counter(term.place for term in holders.values())
    by_place = {}
    for place in places:
        rivals = sum(count * (1 if weights[other] >= weights[place] else 0.15) for other, count in places.items())
        by_place[place] = weights[place] * log((documents + 1) / rivals) / log(documents + 1)
    return {version: by_place[term.place] for version, term in holders.items()}
