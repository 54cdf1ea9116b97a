"""Splitting text into sentences, words and search terms, in the same way for questions as for reports."""

import re
import unicodedata
from functools import lru_cache

import snowballstemmer

from rag_store.language.identifiers import find_ids, id_key

STOPWORDS = frozenset(
    """a about above after again against all also am an and any are as at be because been before being below between
    both but by can could did do does doing during each few for from further had has have having he her here him his
    how i if in into is it its itself may me might more most much must my no nor not of off on once only or other our
    out over own s same shall she should so some such than that the their them then there these they this those
    through to too under until up upon us very was we were what when where which while who whom whose why will with
    would you your many""".split()  # noqa: SIM905
)

_ABBREVIATION = re.compile(
    r"(?:\b(?:figs?|eqs?|nos?|nr|refs?|approx|e\.g|i\.e|vs|al|cf|ca|dr|mr|mrs|ms|st|inc|ltd|co|para|vol|pp?)"
    r"|(?<![\w°/-])(?<!\d )(?-i:[A-Z])|^\s*(?:(?:figure|fig\.|table)\s*)?[\d.]+)\.$",
    re.IGNORECASE,
)
_SENTENCE_END = re.compile(r"""[.!?]["”’)]*(?: ?\[\d{1,3}\])?(?=\s+["“‘(\[]?[A-Z0-9])|\n""")
_WORD = re.compile(r"\d+(?:\.\d+)*|[^\W\d_]+")
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}(?!\d))")


def sentence_bounds(text: str) -> list[tuple[int, int]]:
    """Return the start and end of each sentence. A line break always ends a sentence."""
    bounds, start = [], 0
    for match in _SENTENCE_END.finditer(text):
        before = text[max(start, match.end() - 24) : match.end()]
        if match[0] != "." or not _ABBREVIATION.search(before):
            bounds.append((start, match.end()))
            start = match.end()
    bounds.append((start, len(text)))
    return [trim(text, start, end) for start, end in bounds if text[start:end].strip()]


def sentences(text: str) -> list[str]:
    return [text[start:end] for start, end in sentence_bounds(text)]


def trim(text: str, start: int, end: int) -> tuple[int, int]:
    """Return the offsets moved inwards past any white space."""
    part = text[start:end]
    return start + len(part) - len(part.lstrip()), start + len(part.rstrip())


def words(text: str) -> list[str]:
    """Return the text's lower-case words and numbers without accents; 1,200 is 1200 and 12.5 stays whole."""
    if not text.isascii():
        text = "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    return _WORD.findall(_THOUSANDS.sub("", text.casefold()))


@lru_cache(maxsize=200_000)
def stem(word: str) -> str:
    # A stemmer holds state, so threads cannot share one.
    return str(snowballstemmer.stemmer("english").stemWord(word))


def stems(text: str) -> list[str]:
    """Return the stems of the text's words, without the stopwords."""
    return [stem(word) for word in words(text) if word not in STOPWORDS]


def search_terms(text: str) -> list[str]:
    """Return the text's stems, and each id also as one term.

    BRG-6205 gives brg, 6205 and brg6205, so that it outranks BRG-6206.
    """
    return stems(text) + [id_key(identifier) for identifier in find_ids(text)]


def is_same_statement(first: str, second: str) -> bool:
    """Return whether one text is the other, cut a little longer or shorter."""
    shorter, longer = sorted((" ".join(words(text)) for text in (first, second)), key=len)
    return shorter in longer and 2 * len(shorter) > len(longer)


def counted(count: int, singular: str, plural: str | None = None) -> str:
    """Return the count with the words that agree with it: "1 page", "2 pages", "1 case is", "2 cases are"."""
    return f"{count:,} {singular if count == 1 else plural or f'{singular}s'}"
