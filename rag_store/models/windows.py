"""Cutting a text into pieces that a model can read whole."""

from bisect import bisect_left
from math import ceil

from tokenizers import Tokenizer

from rag_store.language.text import sentence_bounds


def windows(text: str, tokenizer: Tokenizer, limit: int, overlap: int = 0) -> list[tuple[int, int]]:
    """Return character ranges of about equal size that cover the text, each of at most `limit` tokens.

    They end at a sentence where one is near, else between words. Each begins up to `overlap` tokens back.
    """
    encoding = tokenizer.encode(text, add_special_tokens=False)
    starts, total = [start for start, _ in encoding.offsets], len(encoding)
    if total <= limit:
        return [(0, len(text))]
    sentence_starts = sorted({bisect_left(starts, start) for start, _ in sentence_bounds(text)})
    word_ids = encoding.word_ids
    word_starts = [i for i in range(1, total) if word_ids[i] != word_ids[i - 1]]

    def nearest(cuts: list[int], low: int, high: int, aim: int) -> int | None:
        within = cuts[bisect_left(cuts, low) : bisect_left(cuts, high + 1)]
        return min(within, key=lambda cut: abs(cut - aim), default=None)

    ranges, first = [], 0
    while total - first > limit:
        remaining = total - first
        aim = first + ceil(remaining / ceil(remaining / limit))
        low, high = first + limit // 2, first + limit
        end = nearest(sentence_starts, low, high, aim) or nearest(word_starts, low, high, aim) or high
        ranges.append((starts[first] if first else 0, starts[end]))
        first = nearest(sentence_starts, max(first + 1, end - overlap), end, end - overlap) or end
    return [*ranges, (starts[first], len(text))]


def shorten(text: str, tokenizer: Tokenizer, limit: int) -> str:
    """Return the text cut to at most `limit` tokens."""
    encoding = tokenizer.encode(text, add_special_tokens=False)
    return text if len(encoding) <= limit else text[: encoding.offsets[limit][0]].rstrip()
