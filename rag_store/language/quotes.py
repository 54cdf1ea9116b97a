"""Checking a quote against the page that it is said to be on."""

import re
from functools import lru_cache
from itertools import pairwise

from rag_store.language.text import words


@lru_cache(maxsize=64)
def _page_words(page_text: str) -> tuple[frozenset[str], frozenset[str], frozenset[str]]:
    """Its words, those and each two neighbours joined, and the first halves of hyphenated words."""
    said = words(page_text)
    # In two columns drawn line by line, the halves of a hyphenated word are not neighbours.
    stumps = re.findall(r"([^\W\d_]+)[-\xad]\s*$", page_text.casefold(), re.MULTILINE)
    return frozenset(said), frozenset([*said, *(first + second for first, second in pairwise(said))]), frozenset(stumps)


def is_on_page(quote: str, page_text: str) -> bool:
    """Every word of the quote is there, allowing for neighbours that one side joins and the other parts."""
    wanted, (on_page, held, stumps) = words(quote), _page_words(page_text)

    def is_held(place: int, word: str) -> bool:
        pairs = pairwise(wanted[max(0, place - 1) : place + 2])
        is_fused = any(f"{first}{dot}{second}" in on_page for first, second in pairs for dot in ("", "."))
        return is_fused or any(word.startswith(stump) and word[len(stump) :] in held for stump in stumps)

    return bool(wanted) and all(word in held or is_held(place, word) for place, word in enumerate(wanted))
