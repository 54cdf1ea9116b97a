"""A chunk's keywords and its summary, both chosen by how particular a word is to the chunk within its document."""

import re
from collections import Counter
from math import log, sqrt

from rag_store.language.text import STOPWORDS, sentences, stem, words

SUMMARY_SHARE = 0.05
MIN_SUMMARY_WORDS = 6
KEYWORDS = 8
_FINDING = re.compile(
    r"(?i)\b(?:caus\w+|conclu\w+|found|failed|revealed|showed|due to|because|recommend\w*|result\w*)\b"
)
_CLAUSE_END = re.compile(
    r"[,;:] | \(| (?=(?:and|but|which|that|when|while|because|after|before|with|from|during|by)\b)"
)


def word_weights(texts: list[str]) -> list[dict[str, float]]:
    """For each text, the tf-idf of its words."""
    counts = [
        Counter(word for word in words(text) if word not in STOPWORDS and len(word) > 2 and word.isalpha())
        for text in texts
    ]
    spread = Counter(word for count in counts for word in count)
    return [{word: (1 + log(n)) * log(1 + len(texts) / spread[word]) for word, n in count.items()} for count in counts]


def keywords(text: str, weights: dict[str, float]) -> list[str]:
    by_stem: dict[str, str] = {}
    for word in sorted(weights, key=lambda word: -weights[word]):
        by_stem.setdefault(stem(word), word)
    return list(by_stem.values())[:KEYWORDS] or words(text)[:KEYWORDS] or text.split()[:1]


def summary(text: str, candidates: str, weights: dict[str, float]) -> str:
    """The key sentence among the candidates, or its opening clauses: a part from the middle could lose a "not"."""
    aim = max(MIN_SUMMARY_WORDS, SUMMARY_SHARE * len(text.split()))

    def merit(sentence: str) -> float:
        extract, whole = _opening(sentence, aim), len(sentence.split())
        weight = sum(weights.get(word, 0) for word in set(words(extract))) / sqrt(max(aim, len(extract.split())))
        return weight * (1.3 if _FINDING.search(extract) else 1) * sqrt(sqrt(len(extract.split()) / whole))

    return _opening(max(sentences(candidates) or sentences(text), key=merit), aim)


def _opening(sentence: str, aim: float) -> str:
    if len(sentence.split()) <= 1.4 * aim:
        return sentence
    clauses = [sentence[: match.start()] for match in _CLAUSE_END.finditer(sentence)]
    fitting = [clause for clause in clauses if 0.7 * aim <= len(clause.split()) <= 1.4 * aim]
    opening = min(
        fitting, key=lambda clause: abs(len(clause.split()) - aim), default=" ".join(sentence.split()[: round(aim)])
    )
    return f"{opening} …"
