"""Which words of a question each label of a table accounts for, by spelling and by meaning."""

import re
from collections import defaultdict
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from rag_query.agents.table.sheets import Column, Source
from rag_query.agents.table.wording import (
    Floats,
    Question,
    WordVectors,
    is_number,
    is_typo,
    label_words,
    plain_degree,
    symbols_of,
    word_key,
)

MOST_EMBEDDED_WORDS = 110
NEARLY = 0.75  # how a near spelling is told from an exact one in the ranker's input
RELATED = 0.45  # a cosine below this proposes no row


class Vocabulary:
    """A table's words. Only the first few, which come from its headers and row names, have vectors."""

    def __init__(self, source: Source, vectors: WordVectors) -> None:
        upright = source.sheets[0]
        columns = sorted(
            upright.columns, key=lambda column: column is not upright.name_column and column.role != "band"
        )
        texts = [column.label for sheet in source.sheets for column in sheet.columns if sheet.view != "transposed"]
        texts += [text for column in columns for text in column.rows_by_text]
        self.words = list(dict.fromkeys([word for text in texts for word in label_words(text)] + ["total"]))
        self.embedded = [word for word in self.words if len(word) > 1 and not is_number(word)][:MOST_EMBEDDED_WORDS]
        self.places = {word: place for place, word in enumerate(self.embedded)}
        self.vectors = vectors(self.embedded)
        self.spellings = Spellings(self.words)
        self.header_keys = {word_key(word) for column in upright.columns for word in label_words(column.label)}
        self.initials = {initials: words for text in texts[:200] for initials, words in _initials(text)}
        caption = label_words(source.caption)
        self.caption, self.caption_vectors = Spellings(list(caption)), vectors(caption[:24])
        self.nearby = {word_key(word) for word in re.findall(r"[^\W_]+", source.nearby.lower())}
        self._texts_by_word: dict[Column, dict[str, list[str]]] = {}

    def texts_by_word(self, column: Column) -> dict[str, list[str]]:
        if column not in self._texts_by_word:
            index = defaultdict(list)
            for text in column.rows_by_text:
                for word in set(label_words(text)):
                    index[word].append(text)
            self._texts_by_word[column] = index
        return self._texts_by_word[column]


class Spellings:
    def __init__(self, words: list[str]) -> None:
        self.by_key: dict[str, list[str]] = defaultdict(list)
        self.by_letter: dict[str, list[str]] = defaultdict(list)
        for word in words:
            self.by_key[word_key(word)].append(word)
            if not is_number(word):
                self.by_letter[word[0]].append(word)

    def like(self, word: str) -> dict[str, float]:
        """Return the words with the same stem, and those that are a shortening or a mistyping."""
        near = {other: NEARLY for other in self.by_letter.get(word[0], ()) if _is_near(word, other)}
        near |= {other: NEARLY for key in symbols_of(word_key(word)) for other in self.by_key.get(key, ())}
        return near | dict.fromkeys(self.by_key.get(word_key(word), ()), 1.0)


@lru_cache(maxsize=200_000)
def _is_near(first: str, second: str) -> bool:
    short, long = sorted((first, second), key=len)
    if len(short) >= 3 and long.startswith(word_key(short) if len(short) > 4 else short):
        return True
    if len(short) >= 5 and len(long) > len(short) and long.startswith(short[:-1]):
        return True
    if (
        len(adjective := plain_degree(first).removesuffix("y")) > 3
        and adjective != first
        and second.startswith(adjective)
    ):
        return True
    letters = iter(long)
    is_contracted = 2 <= len(short) <= 4 and not re.search("[aeiou]", short[1:]) and long[-1] == short[-1]
    return (is_contracted and all(letter in letters for letter in short)) or is_typo(first, second)


def _initials(text: str) -> list[tuple[str, tuple[str, ...]]]:
    words = label_words(text)[:6]
    runs = [words[start : start + size] for size in (2, 3, 4) for start in range(len(words) - size + 1)]
    runs = [run for run in runs if all(len(word) > 2 and word.isalpha() for word in run)]
    return [("".join(word[0] for word in run), run) for run in runs] + [
        ("".join(run), run) for run in runs if len(run) == 2
    ]


@dataclass(eq=False)
class Match:
    """For each word of the question, how well a label has it. For each of the label's, how well the question does."""

    words: tuple[str, ...]
    spelled: Floats
    meant: Floats
    own_spelled: list[float]
    own_meant: list[float]
    mask: int


class Matcher:
    def __init__(self, question: Question, vocabulary: Vocabulary, vectors: WordVectors) -> None:
        self.question, self.vocabulary = question, vocabulary
        self.vectors = vectors(question.words)
        self.hits = self._hits()
        self.in_table = np.zeros(len(question.words), np.float32)
        for places in self.hits.values():
            for place, strength in places.items():
                self.in_table[place] = max(self.in_table[place], strength)
        content = np.array(question.content)
        self.cosines = (self.vectors @ vocabulary.vectors.T).clip(0) * content[:, None]
        self.in_caption = content * np.array(
            [max(vocabulary.caption.like(word).values(), default=0) for word in question.words]
        )
        # By meaning, a word may stand only for a label that the question does not spell out.
        unspelled = np.array([word not in self.hits for word in vocabulary.embedded], bool)
        self.loose = self.cosines * (self.in_table == 0)[:, None] * unspelled
        self.masks = {word: sum(1 << place for place in places) for word, places in self.hits.items()}
        self.related: dict[str, tuple[int, float]] = {}
        naming = (
            self.loose * np.array([not question.operator_mask >> place & 1 for place in range(len(content))])[:, None]
        )
        for own in np.flatnonzero(naming.max(0, initial=0) >= RELATED):
            place = int(naming[:, own].argmax())
            self.related[vocabulary.embedded[own]] = 1 << place, float(naming[place, own])
        self._matches: dict[str, Match] = {}

    @property
    def overlap(self) -> float:
        """How many of the question's words the table or its caption has, to choose the tables worth planning on."""
        spelled = np.maximum(self.in_table, self.in_caption)
        return float(np.maximum(spelled, self.loose.max(1, initial=0) ** 2).sum())

    def _hits(self) -> dict[str, dict[int, float]]:
        question, spellings = self.question, self.vocabulary.spellings
        hits: dict[str, dict[int, float]] = defaultdict(dict)
        for place, word in enumerate(question.words):
            if not question.content[place]:
                continue
            like = dict.fromkeys(self.vocabulary.initials.get(word, ()), NEARLY) | spellings.like(word)
            if place + 1 < len(question.words) and is_number(question.words[place + 1]):
                like = dict.fromkeys(spellings.by_key.get(word[0], ()) if word.isalpha() else (), NEARLY) | like
            for other, strength in like.items():
                hits[other][place] = strength
        for size in (2, 3, 4):
            for start in range(len(question.words) - size + 1):
                run = question.words[start : start + size]
                if all(question.content[start : start + size]) and all(word.isalpha() for word in run):
                    initials = "".join(word[0] for word in run)
                    for joined in (initials, f"{initials}s", "".join(run)):
                        for other in spellings.by_key.get(word_key(joined), ()):
                            hits[other] = dict.fromkeys(range(start, start + size), NEARLY) | hits[other]
        return dict(hits)

    def match(self, text: str) -> Match:
        if text not in self._matches:
            self._matches[text] = self._match(label_words(text))
        return self._matches[text]

    def _match(self, words: tuple[str, ...]) -> Match:
        spelled, mask = np.zeros(len(self.question.words), np.float32), 0
        for word in words:
            for place, strength in self.hits.get(word, {}).items():
                spelled[place], mask = max(spelled[place], strength), mask | 1 << place
        places = self.vocabulary.places
        embedded = [word for word in words if word in places]
        cosines = self.cosines[:, [places[word] for word in embedded]]
        best = dict(zip(embedded, cosines.max(0).tolist(), strict=True))
        own_spelled = [max(self.hits[word].values()) if word in self.hits else 0.0 for word in words]
        own_meant = [max(best.get(word, 0.0), strength) for word, strength in zip(words, own_spelled, strict=True)]
        return Match(words, spelled, np.maximum(cosines.max(1, initial=0), spelled), own_spelled, own_meant, mask)
