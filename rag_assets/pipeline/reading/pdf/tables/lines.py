"""Group a table region's words into lines of cell-sized phrases."""

import re
from collections.abc import Sequence
from itertools import pairwise

from rag_assets.pipeline.reading.pdf.geometry import Box, Phrase, Word, group_into_rows, phrases_of
from rag_assets.pipeline.reading.pdf.paragraphs import BULLETS
from rag_assets.pipeline.tables.values import is_measurement
from rag_store.language.units import parse_unit

CELL_GAP = 0.68  # of the type size; the widest ordinary space, a typewriter's, is 0.6
_NUMBER = re.compile(r"[-−–(]?\$?\d[\d.,]*%?\)?")
_LEADER = re.compile(r"[.…·_]{3,}|[-=]{4,}")

Line = list[Phrase]


def lines_of(words: Sequence[Word], v_rules: Sequence[Box] = ()) -> list[Line]:
    """Return the words as lines of phrases, cut at vertical rules and cell gaps, and without leader dots."""
    phrases = phrases_of([word for word in words if word.turned])
    for row in group_into_rows(word for word in words if not word.turned):
        row_words = _without_leaders(row)
        rule_xs = [rule.x0 for rule in v_rules if rule.y0 <= row[0].box.y_mid <= rule.y1]
        cuts = [
            index
            for index, (left, right) in enumerate(pairwise(row_words), start=1)
            if _in_separate_cells(left, right, rule_xs)
        ]
        phrases += [Phrase(row_words[start:end]) for start, end in pairwise([0, *cuts, len(row_words)]) if row_words]
    return group_into_rows(phrases)


def split_at_columns(lines: list[Line]) -> list[Line]:
    """Return the lines with phrases split where a word begins exactly as cells in other lines do.

    This separates cells that are set so close that they were read as one phrase.
    """
    most_phrases = max(map(len, lines), default=0)
    column_starts = [phrase.box.x0 for line in lines if len(line) > most_phrases / 2 for phrase in line[1:]]

    def begins_a_column(word: Word) -> bool:
        return sum(abs(word.box.x0 - x) < 0.3 for x in column_starts) >= 2

    def split_phrase(phrase: Phrase, line: Line) -> list[Phrase]:
        words = phrase.words
        if words[0].turned or not (begins_a_column(words[0]) or (len(line) > 1 and phrase is line[0])):
            return [phrase]
        cuts = [index for index in range(1, len(words)) if begins_a_column(words[index])]
        return [Phrase(words[start:end]) for start, end in pairwise([0, *cuts, len(words)])]

    return [[part for phrase in line for part in split_phrase(phrase, line)] for line in lines]


def _without_leaders(row: list[Word]) -> list[Word]:
    """Return the row's words without the runs of dots or dashes that lead the eye from cell to cell."""
    dotted = sum(word.text == "." for word in row) > 2
    kept = []
    for word in row:
        text = re.sub(r"\.{4,}$|…{2,}\.*$", "", word.text)
        if text and not _LEADER.fullmatch(text) and not (dotted and text == "."):
            kept.append(word if text == word.text else _shorten_word(word, text))
    return kept


def _shorten_word(word: Word, text: str) -> Word:
    """Return a copy of the word with the shorter `text`, and its box narrowed to fit."""
    right = min(word.box.x1, word.box.x0 + 0.55 * word.size * len(text))
    return Word(text, word.box._replace(x1=right), word.size, word.bold, word.italic, word.run)


def _in_separate_cells(left: Word, right: Word, rule_xs: list[float]) -> bool:
    """Return whether two neighbouring words belong to different cells, given the x positions of the vertical rules.

    A rule between them always separates them, and a gap wider than CELL_GAP usually does. Their text can overrule the
    gap: "$" and "%" stay with their number, and two numbers are split unless they read as one, like "12 500".
    """
    gap = (right.box.x0 - left.box.x1) / right.size
    if any(left.box.x_mid < x < right.box.x_mid and left.box.x1 - 2 < x < right.box.x0 + 2 for x in rule_xs):
        return True
    if left.text in (*BULLETS, "$", "€", "£") or right.text in ("%", ")", ")%"):
        return left.text in BULLETS and gap > 3
    if right.text == "$" or (
        right.set_apart and is_measurement(left.text) and right.text[0].isupper() and not parse_unit(right.text)
    ):
        return True
    if (
        _NUMBER.fullmatch(left.text)
        and _NUMBER.fullmatch(right.text)
        and not left.text.endswith(",")
        and right.text[0] != "("
    ):
        is_thousands = re.fullmatch(r"[-−–]?\d{1,3} \d{3}(?:[.,]\d+)?", f"{left.text} {right.text}")
        return gap > CELL_GAP or not is_thousands
    return gap > CELL_GAP
