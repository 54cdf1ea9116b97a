"""Close up letter-spaced words, which the text layer gives as "n i t r i d e d"."""

import re
from itertools import groupby, pairwise
from statistics import median_low

from rag_assets.pipeline.reading.pdf.repairs.spans import Char, text_of
from rag_assets.pipeline.reading.pdf.text_layer import Line, is_level

MIN_LETTERS = 4
MAX_LETTER_GAP = 0.9  # type sizes; letters further apart head the columns of a table
WORD_GAP = 0.15  # type sizes by which the gap between two words exceeds that between two letters


def close_spaced_letters(lines: list[Line]) -> None:
    """Remove the spaces between the letters of each letter-spaced stretch, and keep those between its words."""
    for line in filter(is_level, lines):
        chars = [char for span in line["spans"] for char in span["chars"]]
        text, dropped = text_of(chars), set()
        if sum(len(token) == 1 for token in text.split()) < MIN_LETTERS:
            continue
        tokens = [match.span() for match in re.finditer(r"\S+", text)]
        for is_single, run in groupby(tokens, lambda token: token[1] - token[0] == 1):
            if is_single:
                dropped |= _spaces_within_words([token[0] for token in run], chars, line["spans"][0]["size"])
        gone = {id(chars[i]) for i in dropped}
        for span in line["spans"]:
            span["chars"] = [char for char in span["chars"] if id(char) not in gone]
        for i in sorted(dropped):  # each letter takes the room of its space, so that the word has no gaps
            if i - 1 not in dropped:
                following = next(j for j in range(i, len(chars)) if j not in dropped)
                x0, y0, _, y1 = chars[i - 1]["bbox"]
                chars[i - 1]["bbox"] = (x0, y0, chars[following]["bbox"][0], y1)


def _spaces_within_words(singles: list[int], chars: list[Char], size: float) -> set[int]:
    """Return the indexes of the spaces to drop between these lone characters, which is none unless they spell words."""
    letters = [chars[i]["c"] for i in singles if chars[i]["c"].isalpha()]
    is_alphabet = all(ord(second) - ord(first) == 1 for first, second in pairwise(letters))  # "a b c d" labels panels
    if len(letters) < MIN_LETTERS or len(set(letters)) < 3 or is_alphabet:
        return set()
    gaps = {(a, b): (chars[b]["bbox"][0] - chars[a]["bbox"][2]) / size for a, b in pairwise(singles)}
    usual = median_low(gaps.values())
    is_formula = 2 * sum(chars[i]["c"] in "=+−×<>" for i in singles) >= len(letters)
    if usual > MAX_LETTER_GAP or is_formula:
        return set()
    return {space for (a, b), gap in gaps.items() if gap < usual + WORD_GAP for space in range(a + 1, b)}
