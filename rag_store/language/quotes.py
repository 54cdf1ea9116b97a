"""Checking a quote against the page that it is said to be on."""

import re
from functools import lru_cache
from itertools import pairwise

from rag_store.language.text import words


@lru_cache(maxsize=64)
def _page_words(page_text: str) -> tuple[frozenset[str], frozenset[str], frozenset[str]]:
    """Return a page's words, those words plus each pair of neighbours joined, and hyphenated words' first halves."""
    page_words = words(page_text)
    # In two columns drawn line by line, the halves of a hyphenated word are not neighbours.
    first_halves = re.findall(r"([^\W\d_]+)[-\xad]\s*$", page_text.casefold(), re.MULTILINE)
    return (
        frozenset(page_words),
        frozenset([*page_words, *(first + second for first, second in pairwise(page_words))]),
        frozenset(first_halves),
    )


def is_on_page(quote: str, page_text: str) -> bool:
    """Return whether every word of the quote is on the page, allowing for words that only one of the two joins."""
    quote_words, (page_words, words_and_pairs, first_halves) = words(quote), _page_words(page_text)

    def is_joined_or_hyphenated(position: int, word: str) -> bool:
        pairs = pairwise(quote_words[max(0, position - 1) : position + 2])
        is_joined = any(f"{first}{dot}{second}" in page_words for first, second in pairs for dot in ("", "."))
        return is_joined or any(word.startswith(half) and word[len(half) :] in words_and_pairs for half in first_halves)

    return bool(quote_words) and all(
        word in words_and_pairs or is_joined_or_hyphenated(position, word) for position, word in enumerate(quote_words)
    )
