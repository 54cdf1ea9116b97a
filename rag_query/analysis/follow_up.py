"""Completing a follow-up such as "And the lowest?" from the question before it."""

import re

import numpy as np

from rag_store.language.text import stems
from rag_store.models.embedder import Embedder

_OPENING = re.compile(
    r"(?i)(?:and |(?:what|how) about |same (?:for|in) )+(?!(?:what|which|how|who|whe(?:n|re)|why|was|were|is|did)\b)"
)
_WORD = re.compile(r"[^\W_]+(?:[-./][^\W_]+)*")


def fragment_of(question: str) -> str | None:
    """Return what follows "And" or "What about", or None if the question is complete in itself."""
    opening = _OPENING.match(question)
    return question[opening.end() :] if opening else None


def substituted(previous: str, fragment: str, embedder: Embedder) -> str:
    """Return the previous question with each new word of the fragment in place of the word that is most like it."""
    slots = [
        word for word in _WORD.finditer(previous) if stems(word[0]) or (word.start() and word[0].istitle())
    ]  # "May"
    new_words = [word for word in _WORD.findall(fragment) if not set(stems(word)) <= set(stems(previous))]
    if not slots or not new_words:
        return previous
    similarity = np.array(embedder.embed(new_words)) @ np.array(embedder.embed([slot[0] for slot in slots])).T
    replacements: dict[int, list[str]] = {}
    for word, nearest in zip(new_words, similarity.argmax(axis=1), strict=True):
        replacements.setdefault(int(nearest), []).append(word)
    for number in sorted(replacements, reverse=True):
        previous = previous[: slots[number].start()] + " ".join(replacements[number]) + previous[slots[number].end() :]
    return previous
