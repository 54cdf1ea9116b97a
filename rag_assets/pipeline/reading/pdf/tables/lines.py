"""A table region's words as lines of cell-sized phrases."""

import re
from collections.abc import Sequence
from itertools import pairwise

from rag_assets.pipeline.reading.pdf.geometry import Box, Phrase, Word, in_rows, phrases_of
from rag_assets.pipeline.reading.pdf.paragraphs import BULLETS
from rag_assets.pipeline.tables.values import is_measurement
from rag_store.language.units import parse_unit

CELL_GAP = 0.68  # of the type size; the widest ordinary space, a typewriter's, is 0.6
_NUMBER = re.compile(r"[-−–(]?\$?\d[\d.,]*%?\)?")
_LEADER = re.compile(r"[.…·_]{3,}|[-=]{4,}")

Line = list[Phrase]


def lines_of(words: Sequence[Word], v_rules: Sequence[Box] = ()) -> list[Line]:
    phrases = phrases_of([word for word in words if word.turned])
    for row in in_rows(word for word in words if not word.turned):
        inked = _without_leaders(row)
        walls = [rule.x0 for rule in v_rules if rule.y0 <= row[0].box.y_mid <= rule.y1]
        cuts = [place for place, (a, b) in enumerate(pairwise(inked), start=1) if _apart(a, b, walls)]
        phrases += [Phrase(inked[start:end]) for start, end in pairwise([0, *cuts, len(inked)]) if inked]
    return in_rows(phrases)


def split_at_columns(lines: list[Line]) -> list[Line]:
    """Cells set so close that they read as one phrase part again where a word begins exactly as other cells do."""
    fullest = max(map(len, lines), default=0)
    starts = [phrase.box.x0 for line in lines if len(line) > fullest / 2 for phrase in line[1:]]

    def begins_a_column(word: Word) -> bool:
        return sum(abs(word.box.x0 - x) < 0.3 for x in starts) >= 2

    def parts(phrase: Phrase, line: Line) -> list[Phrase]:
        words = phrase.words
        if words[0].turned or not (begins_a_column(words[0]) or (len(line) > 1 and phrase is line[0])):
            return [phrase]
        cuts = [place for place in range(1, len(words)) if begins_a_column(words[place])]
        return [Phrase(words[start:end]) for start, end in pairwise([0, *cuts, len(words)])]

    return [[part for phrase in line for part in parts(phrase, line)] for line in lines]


def _without_leaders(row: list[Word]) -> list[Word]:
    dotted = sum(word.text == "." for word in row) > 2
    kept = []
    for word in row:
        text = re.sub(r"\.{4,}$|…{2,}\.*$", "", word.text)
        if text and not _LEADER.fullmatch(text) and not (dotted and text == "."):
            kept.append(word if text == word.text else _cut_short(word, text))
    return kept


def _cut_short(word: Word, text: str) -> Word:
    right = min(word.box.x1, word.box.x0 + 0.55 * word.size * len(text))
    return Word(text, word.box._replace(x1=right), word.size, word.bold, word.italic, word.run)


def _apart(a: Word, b: Word, walls: list[float]) -> bool:
    gap = (b.box.x0 - a.box.x1) / b.size
    if any(a.box.x_mid < wall < b.box.x_mid and a.box.x1 - 2 < wall < b.box.x0 + 2 for wall in walls):
        return True
    if a.text in (*BULLETS, "$", "€", "£") or b.text in ("%", ")", ")%"):
        return a.text in BULLETS and gap > 3
    if b.text == "$" or (b.set_apart and is_measurement(a.text) and b.text[0].isupper() and not parse_unit(b.text)):
        return True
    if _NUMBER.fullmatch(a.text) and _NUMBER.fullmatch(b.text) and not a.text.endswith(",") and b.text[0] != "(":
        is_thousands = re.fullmatch(r"[-−–]?\d{1,3} \d{3}(?:[.,]\d+)?", f"{a.text} {b.text}")
        return gap > CELL_GAP or not is_thousands
    return gap > CELL_GAP
