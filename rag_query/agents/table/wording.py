"""The words of questions and labels, and their vectors."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache, reduce
from operator import or_

import numpy as np
from numpy.typing import NDArray

from rag_query.analysis.operations import NUMBER_WORDS, Operations, Span, parse_operations
from rag_store.language.text import stem
from rag_store.models.runtime import load_model
from rag_store.settings import DEFAULT_EMBEDDER, Settings

Floats = NDArray[np.float32]

MOST_WORDS = 48
MOST_CACHED_WORDS = 100_000
FUNCTION_WORDS = frozenset(
    """the an of in on at to for by with and or as is are was were be been do does did has have had what which who
    whom whose when where how many much that this these those there it its their his her they he she s me we you
    than from whats""".split()  # noqa: SIM905
)
ORDINALS = "zeroth first second third fourth fifth sixth seventh eighth ninth tenth".split()  # noqa: SIM905
_NUMERALS = {word: str(number) for words in (NUMBER_WORDS, ORDINALS) for number, word in enumerate(words)}
_SINGULARS = {"teeth": "tooth", "feet": "foot", "spectra": "spectrum", "radii": "radius", "axes": "axis"}
_SIGNS = {"%": "percent", "#": "number", "<": "below", "≤": "below", ">": "above", "≥": "above"}
_SYMBOLS = """hours:h hours:hr hours:hrs minutes:min seconds:s days:d years:yr tonnes:t microns:μm volts:v amps:a watts:w degrees:c
    percentage:percent pct:percent number:no number:qty iron:fe copper:cu tin:sn lead:pb silicon:si chromium:cr chrome:cr
    nickel:ni carbon:c manganese:mn molybdenum:mo aluminium:al aluminum:al zinc:zn sodium:na sulphur:s sulfur:s
    phosphorus:p titanium:ti vanadium:v magnesium:mg calcium:ca potassium:k oxygen:o nitrogen:n"""
_WORD = re.compile(
    r"(?:(?<![^\s(])[-−–])?(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?(?:(?:st|nd|rd|th)\b)?|[^\W\d_]+|[%#<>≤≥]"
)
_OPERATOR_WORDS = ("average", "median", "difference", "highest", "lowest", "largest", "smallest", "percentage", "maximum", "minimum", "between", "excluding")  # fmt: skip
_REAL_WORDS = frozenset(["media", "medial", "medians", "slowest", "differences", "averaged", "averages", "percentages"])


def _plain(word: str) -> str:
    word = _SIGNS.get(word, word.lower().replace(",", "").replace("−", "-").replace("–", "-"))
    return (
        word
        if word.isascii()
        else "".join(c for c in unicodedata.normalize("NFKD", word) if not unicodedata.combining(c))
    )


@lru_cache(maxsize=100_000)
def label_words(text: str) -> tuple[str, ...]:
    """Return a label's lower-case words and signed numbers, without the function words if it has others."""
    words = [word for word in map(_plain, _WORD.findall(text[:300])) if word]
    return tuple([word for word in words if word not in FUNCTION_WORDS] or words)


@lru_cache(maxsize=200_000)
def word_key(word: str) -> str:
    """Return what two forms of a word share: a stem, or a number's value, so that "second" is "2nd" and "02"."""
    if number := re.match(r"-?\d+(?:\.\d+)?", word):
        return f"{float(number[0]):.12g}"
    return _NUMERALS.get(word) or stem(_SINGULARS.get(word, word))


@lru_cache(maxsize=10_000)
def symbols_of(key: str) -> list[str]:
    """Return the keys of a unit's or an element's symbols, given its name's, and the other way round."""
    pairs = [[word_key(word) for word in pair.split(":")] for pair in _SYMBOLS.split()]
    return [
        symbol if key == name else name for name, symbol in pairs if key == name or (key == symbol and len(key) > 1)
    ]


def plain_degree(word: str) -> str:
    """Return about the adjective of which a word is the superlative: "hot" for "hottest"."""
    if len(word) < 7 or not word.endswith("est") or word in ("interest", "request", "suggest", "contest"):
        return word
    return re.sub(r"([dgnt])\1$", r"\1", word[:-4] + "y" if word.endswith("iest") else word[:-3])


def is_number(word: str) -> bool:
    return word.lstrip("-")[:1].isdigit()


def is_typo(first: str, second: str) -> bool:
    """Return whether one letter left out, added, changed or swapped turns one word into the other."""
    if abs(len(first) - len(second)) > 1 or max(len(first), len(second)) < 5 or first == second:
        return False
    same = next((place for place, pair in enumerate(zip(first, second, strict=False)) if pair[0] != pair[1]), 99)
    left, right = first[same:], second[same:]
    is_changed = left[1:] == right[1:] and len(first) > 5
    return left[1:] == right or left == right[1:] or is_changed or (left[:2] == right[1::-1] and left[2:] == right[2:])


@dataclass(eq=False)
class Question:
    text: str
    words: list[str]
    spans: list[Span]
    operations: Operations

    @cached_property
    def content(self) -> list[bool]:
        """Which words can name something. The "a" of "pump a" can."""
        is_function = [word in FUNCTION_WORDS for word in self.words]
        return [
            not is_function[place] and (word != "a" or (place > 0 and not is_function[place - 1]))
            for place, word in enumerate(self.words)
        ]

    @cached_property
    def named(self) -> frozenset[str]:
        return frozenset(operator.name for operator in self.operations.operators)

    def mask(self, span: Span) -> int:
        """Return the words within a span, as one bit for each."""
        return sum(1 << place for place, (start, end) in enumerate(self.spans) if start < span[1] and span[0] < end)

    @cached_property
    def operator_mask(self) -> int:
        """The words of operators, but for those like "first" and "top" that may as well stand for a label."""
        spans = {
            operator.span
            for operator in self.operations.operators
            if operator.name not in ("extreme", "highest", "lowest") or operator.binding
        }
        return reduce(or_, map(self.mask, spans), 0)

    @cached_property
    def number_mask(self) -> int:
        return sum(1 << place for place, word in enumerate(self.words) if is_number(word_key(word)))


def lacks_a_modifier(places: Sequence[int], spelled: Sequence[float]) -> bool:
    """Return whether a word that no label has stands just before one that a label has.

    It then narrows that word, as "magneto" does in "magneto serial number". `spelled` is for the words at `places`.
    """
    found = dict(zip(places, spelled, strict=True))
    return any(share and found.get(place - 1) == 0 for place, share in found.items())


def read_question(typed: str, operations: Operations | None = None) -> Question:
    """Return the question's words and operations, with mistyped names of operators put right.

    `operations` are those already parsed from the typed text, if any.
    """

    def mended(match: re.Match[str]) -> str:
        word = match[0].lower()
        known = (name for name in _OPERATOR_WORDS if name[0] == word[0] and is_typo(word, name))
        return match[0] if word in _REAL_WORDS else next(known, match[0])

    text = re.sub(r"[A-Za-z]{5,}", mended, typed)
    operations = operations if operations and text == typed else parse_operations(text)
    matches = [match for match in _WORD.finditer(text) if _plain(match[0])][-MOST_WORDS:]
    return Question(text, [_plain(match[0]) for match in matches], [match.span() for match in matches], operations)


class WordVectors:
    """Unit vectors of single words, always from the default embedder, to which the ranker is fitted."""

    def __init__(self, settings: Settings) -> None:
        self.model = load_model("embedder", DEFAULT_EMBEDDER, settings)
        self.known: dict[str, Floats] = {}

    def __call__(self, words: Sequence[str]) -> Floats:
        """Return one row for each word. A number's is zero."""
        known = self.known = self.known if len(self.known) < MOST_CACHED_WORDS else {}
        known.setdefault("", np.zeros(384, np.float32))
        wanted = ["" if is_number(word) else plain_degree(word[:30]) for word in words]
        if new := [word for word in dict.fromkeys(wanted) if word not in known]:
            vectors = self.model.run([self.model.tokenizer.encode(word) for word in new])
            for word, vector in zip(new, vectors, strict=True):
                known[word] = (vector / np.linalg.norm(vector)).astype(np.float32)
        return np.array([known[word] for word in wanted], np.float32).reshape(len(wanted), len(known[""]))
