"""Words that mean the same, and words that exclude each other."""

import re
import tomllib
from collections.abc import Collection
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any

from rag_store.language.text import STOPWORDS, stem, words

_KEPT_STOPWORDS = frozenset(["before", "after", "may"])
_LONGEST_SPELLING = 2


@cache
def _stored() -> dict[str, Any]:
    return tomllib.loads((files(__package__) / "thesaurus.toml").read_text(encoding="utf-8"))


@cache
def _same() -> dict[tuple[str, ...], str]:
    return {
        tuple(map(stem, spelling.split())): stem(word)
        for word, spellings in _stored()["same"].items()
        for spelling in spellings
    }


@lru_cache(maxsize=100_000)
def concepts(text: str) -> tuple[str, ...]:
    """Like stems, but one for all the words that mean the same."""
    text = re.sub(r"\b([A-Z]{2,})s\b", r"\1", text.replace("(s)", "").replace("%", " percent "))
    said = words(re.sub(r"(?<=\d)(?:st|nd|rd|th)\b", "", text))
    stemmed, found, place = [stem(word) for word in said], [], 0
    while place < len(said):
        size = next((n for n in range(_LONGEST_SPELLING, 1, -1) if tuple(stemmed[place : place + n]) in _same()), 1)
        if size > 1 or said[place] not in STOPWORDS or said[place] in _KEPT_STOPWORDS:
            found.append(_same().get(tuple(stemmed[place : place + size]), stemmed[place]))
        place += size
    return tuple(found)


def other_spellings(text: str) -> list[str]:
    """The one-word stems that the reports may use in place of the text's words."""
    meant = set(concepts(text))
    spellings = [spelling[0] for spelling, word in _same().items() if word in meant and len(spelling) == 1]
    return list(dict.fromkeys([*(word for word in _same().values() if word in meant), *spellings]))


@cache
def _apart() -> list[frozenset[str]]:
    return [frozenset(map(stem, names)) for names in _stored()["apart"]["sets"]]


def contradicts(asked: Collection[str], said: Collection[str]) -> bool:
    """Whether, of some set such as inner and outer, one is asked for and only another is said."""
    return any(
        not names.isdisjoint(asked) and not names.isdisjoint(said) and names.intersection(asked).isdisjoint(said)
        for names in _apart()
    )
