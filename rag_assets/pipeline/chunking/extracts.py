"""A chunk's keywords and its summary, both chosen by the tf-idf of its words within the document."""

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
    """Return each text's {word: tf-idf}, without stopwords, numbers and words of under three letters."""
    counts = [
        Counter(word for word in words(text) if word not in STOPWORDS and len(word) > 2 and word.isalpha())
        for text in texts
    ]
    text_frequency = Counter(word for count in counts for word in count)
    return [
        {word: (1 + log(n)) * log(1 + len(texts) / text_frequency[word]) for word, n in count.items()}
        for count in counts
    ]


def pick_keywords(text: str, weights: dict[str, float]) -> list[str]:
    """Return up to KEYWORDS words of highest weight, one for each stem, or else the text's first words."""
    by_stem: dict[str, str] = {}
    for word in sorted(weights, key=lambda word: -weights[word]):
        by_stem.setdefault(stem(word), word)
    return list(by_stem.values())[:KEYWORDS] or words(text)[:KEYWORDS] or text.split()[:1]


def pick_summary(text: str, candidates: str, weights: dict[str, float]) -> str:
    """Return the sentence of `candidates` (or else of `text`) with the weightiest words, cut to about 5% of `text`.

    Only a sentence's opening clauses are used, because a part from the middle could lose a "not".
    """
    target_words = max(MIN_SUMMARY_WORDS, SUMMARY_SHARE * len(text.split()))

    def score(sentence: str) -> float:
        extract, sentence_words = _shorten(sentence, target_words), len(sentence.split())
        weight = sum(weights.get(word, 0) for word in set(words(extract))) / sqrt(
            max(target_words, len(extract.split()))
        )
        return weight * (1.3 if _FINDING.search(extract) else 1) * sqrt(sqrt(len(extract.split()) / sentence_words))

    return _shorten(max(sentences(candidates) or sentences(text), key=score), target_words)


def _shorten(sentence: str, target_words: float) -> str:
    """Return the sentence cut to about `target_words` words, at the end of a clause where one is near."""
    if len(sentence.split()) <= 1.4 * target_words:
        return sentence
    clauses = [sentence[: match.start()] for match in _CLAUSE_END.finditer(sentence)]
    fitting = [clause for clause in clauses if 0.7 * target_words <= len(clause.split()) <= 1.4 * target_words]
    opening = min(
        fitting,
        key=lambda clause: abs(len(clause.split()) - target_words),
        default=" ".join(sentence.split()[: round(target_words)]),
    )
    return f"{opening} …"
