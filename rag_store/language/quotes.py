"""Checking a quote against the page that it is said to be on."""

import re
from functools import lru_cache
from itertools import accumulate, pairwise

from rag_store.language.text import words

MAX_MARK_LENGTH = 3  # digits of a footnote mark, which a quote may leave out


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
    """Return whether the page has every word of the quote, in the quote's order."""
    return _has_every_word(quote, page_text) and _is_in_order(quote, page_text)


@lru_cache(maxsize=64)
def _page_letters(page_text: str) -> tuple[str, frozenset[int]]:
    """Return the page's words run together, so that joins make no difference, and the offsets of its line breaks."""
    lines = ["".join(words(line)).replace(".", "") for line in page_text.splitlines()]
    return "".join(lines), frozenset(accumulate(map(len, lines), initial=0))


def _is_in_order(quote: str, page_text: str) -> bool:
    """Return whether each word of the quote follows the one before it on the page, or does so across a line break.

    The page's lines may be in any order, since a file can draw two columns or a table's cells line by line.
    """
    letters, line_breaks = _page_letters(page_text)
    quote_words = [word.replace(".", "") for word in words(quote)]
    if "".join(quote_words) in letters:  # as nearly always; what follows takes long where a whole file is one page
        return True
    ends: set[int] = set()  # where the quote so far may end on the page; empty at a point where it may go on anywhere
    for word in quote_words:
        starts = [match.start() for match in re.finditer(f"(?={re.escape(word)})", letters)]
        if starts and ends and ends.isdisjoint(line_breaks):
            following = {
                end + gap
                for end in ends
                for gap in range(MAX_MARK_LENGTH + 1)
                if not gap or letters[end : end + gap].isdigit()
            }
            starts = [start for start in starts if start in following or start in line_breaks]
            heads = (word[:cut] for cut in range(1, len(word)))  # of a word that is hyphenated over two lines
            if not starts and not any(
                end + len(head) in line_breaks and letters.startswith(head, end) for head in heads for end in ends
            ):
                return False
        ends = {start + len(word) for start in starts}
    return True


def _has_every_word(quote: str, page_text: str) -> bool:
    """Return whether every word of the quote is on the page, allowing for words that only one of the two joins."""
    quote_words, (page_words, words_and_pairs, first_halves) = words(quote), _page_words(page_text)

    def is_joined_or_hyphenated(position: int, word: str) -> bool:
        pairs = pairwise(quote_words[max(0, position - 1) : position + 2])
        is_joined = any(f"{first}{dot}{second}" in page_words for first, second in pairs for dot in ("", "."))
        return is_joined or any(word.startswith(half) and word[len(half) :] in words_and_pairs for half in first_halves)

    return bool(quote_words) and all(
        word in words_and_pairs or is_joined_or_hyphenated(position, word) for position, word in enumerate(quote_words)
    )
