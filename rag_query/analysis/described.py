"""Which case a question describes: "the Hull conveyor fire", "okafor gear noise study".

A fitted model weighs each word that the question shares with a document by how rare it is in the library, how
prominent in that document, and whether it is a name.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from functools import lru_cache
from itertools import accumulate
from math import log, log1p
from pathlib import PurePosixPath
from statistics import fmean
from typing import NamedTuple

from rag_query.linear import load_weights, softmax, weighted_sum
from rag_store.catalog.reader import Catalog
from rag_store.language.text import STOPWORDS, search_terms, stem
from rag_store.records import LiveDocument, Term, TermPlace

PLACES: tuple[TermPlace, ...] = ("title", "field", "front", "body")  # most prominent first
MIN_CAPITALISED = 0.8  # of a name's uses; the rest are in addresses and file names


class SharedTerm(NamedTuple):
    """A search term that a question and a document both have."""

    term: str
    document: LiveDocument
    place: str
    chunks: int
    is_name: bool
    rarity: float  # its inverse document frequency
    rarity_in_place: float  # the same, counting only documents that have it at least as prominently


def shared_terms(question: str, documents: Sequence[LiveDocument], catalog: Catalog) -> list[SharedTerm]:
    """Return each term of the question with each of the documents that has it. A file's name counts as its title."""
    by_version = {document.version: document for document in documents}
    asked = set(search_terms(question))
    uses: dict[str, dict[str, Term]] = defaultdict(dict)
    for use in catalog.terms(asked, by_version if len(by_version) < len(catalog.live) else None):
        uses[use.term][use.version] = use
    for document in documents:
        for term in _file_terms(document.file) & asked:
            use = uses[term].get(document.version) or Term(version=document.version, term=term, chunks=0, place="title")
            uses[term][document.version] = use.model_copy(update={"place": "title"})
    shared = []
    for term, holders in uses.items():
        counts, is_name = Counter(use.place for use in holders.values()), _is_name(term, holders.values())
        rarity = log((len(documents) + 1) / len(holders))
        rivals = dict(zip(PLACES, accumulate(counts[place] for place in PLACES), strict=True))
        for version, use in holders.items():
            in_place = log((len(documents) + 1) / rivals[use.place])
            shared.append(SharedTerm(term, by_version[version], use.place, use.chunks, is_name, rarity, in_place))
    return shared


def description_features(shared: Sequence[SharedTerm]) -> dict[str, dict[str, float]]:
    """Return the features of each document that shares a term, by doc_id."""
    features: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for match in shared:
        of_document, kind = features[match.document.doc_id], "name" if match.is_name else "word"
        of_document[f"{kind}_in_{match.place}"] += match.rarity_in_place
        of_document[f"{kind}_frequency"] += match.rarity * log1p(match.chunks) / log1p(match.document.entries or 1)
    return features


def case_probabilities(shared: Sequence[SharedTerm], documents: Sequence[LiveDocument]) -> dict[str, float]:
    """Return, by case key, the probability that the question is about that case. Its best document stands for a case."""
    weights, features = load_weights("description"), description_features(shared)
    scores: dict[str, float] = {}
    for document in documents:
        score = weighted_sum(weights, features.get(document.doc_id, {}))
        scores[document.case] = max(score, scores.get(document.case, score))
    return dict(zip(scores, softmax(list(scores.values())), strict=True))


def _is_name(term: str, uses: Collection[Term]) -> bool:
    """Return whether the term is an id, or a word that the reports write with a capital or have only in a file name."""
    if not term.isalpha():
        return not term.replace(".", "").isdigit()
    shares = [use.capitalised for use in uses if use.capitalised is not None]
    return fmean(shares) >= MIN_CAPITALISED if shares else not any(use.chunks for use in uses)


@lru_cache(maxsize=100_000)
def _file_terms(file: str) -> frozenset[str]:
    """Return the search terms of a file's name. A number counts only if it is as long as a year."""
    name = re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z])", " ", PurePosixPath(file).stem).casefold()
    terms = {*map(stem, re.findall(r"[^\W_]+", name)), *re.findall(r"(?<!\d)(?:19|20)\d\d(?!\d)", name)}
    return frozenset(term for term in terms - STOPWORDS if len(term) > (3 if term.isdigit() else 1))
