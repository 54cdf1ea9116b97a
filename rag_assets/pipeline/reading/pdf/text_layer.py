"""Read the words of a page's text layer."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import pymupdf

from rag_assets.pipeline.parsed.characters import (
    from_symbol_font,
    is_symbol_font,
    normalise_characters,
    plain_character,
    with_superscript,
)
from rag_assets.pipeline.reading.pdf.geometry import Box, Word, enclosing

FLAGS = pymupdf.TEXT_PRESERVE_WHITESPACE | pymupdf.TEXT_MEDIABOX_CLIP
_ITALIC, _BOLD = 2, 16
_TURN_FOR_DIRECTION = {(1, 0): 0, (0, -1): 90, (-1, 0): 180, (0, 1): 270}

Line = dict[str, Any]


def text_lines(text_page: Any) -> list[Line]:
    """Return the lines of a PyMuPDF text page, each with its spans and their characters."""
    return [line for block in text_page.extractRAWDICT()["blocks"] for line in block.get("lines", [])]


def is_level(line: Line) -> bool:
    """Return whether the line runs from left to right."""
    return bool(line["dir"][0] >= 0.95)


def raw_text(lines: list[Line]) -> str:
    """Return the text line by line in the file's order, with only symbol fonts and odd characters translated."""
    return "\n".join(
        normalise_characters(
            "".join(from_symbol_font(char["c"], span["font"]) for span in line["spans"] for char in span["chars"])
        )
        for line in lines
    )


def main_turn(lines: list[Line]) -> int:
    """Return the clockwise rotation, in degrees, that makes most of the text run from left to right."""
    character_counts: Counter[int] = Counter()
    for line in lines:
        turn = _TURN_FOR_DIRECTION.get((round(line["dir"][0]), round(line["dir"][1])), 0)
        character_counts[turn] += sum(len(span["chars"]) for span in line["spans"])
    return max(character_counts, key=lambda turn: character_counts[turn], default=0)


def is_garbage(text: str) -> bool:
    """Return whether the extracted text is unreadable.

    A font without a map to Unicode gives private, control or replacement characters, or a cipher of the letters.
    """
    characters = "".join(text.split())
    unmapped = sum(c == "\ufffd" or unicodedata.category(c) in ("Co", "Cc", "Cn") for c in characters)
    if unmapped > 0.3 * len(characters):
        return True
    # Languages in the Latin alphabet have about 40% of vowels; with the letters shifted, under 25%.
    letters = "".join(re.findall(r"\b[a-z]{3,}\b", text))
    return len(letters) >= 200 and sum(c in "aeiouy" for c in letters) < 0.25 * len(letters)


def words_of(lines: list[Line]) -> list[Word]:
    """Return the words of the lines, keeping one copy of a word that is printed twice in the same place."""
    words, seen = [], set()
    for run, line in enumerate(lines):
        for word in _line_words(line, run):
            key = (word.text, round(word.box.x0), round(word.box.y0))
            if key not in seen:  # some writers make bold by printing twice
                seen.add(key)
                words.append(word)
    following = [word for previous, word in pairwise(words) if previous.run == word.run]
    uses_typed_spaces = sum(not word.set_apart for word in following if word.text.islower()) > 5 * sum(
        word.set_apart for word in following if word.text.islower()
    )
    if not uses_typed_spaces:  # TeX, for example, positions every word by a jump and types no spaces
        for word in words:
            word.set_apart = False
    return words


def _line_words(line: Line, run: int) -> Iterator[Word]:
    """Yield the words of one line, with subscripts and superscripts joined to the word before them.

    `run` is the line's index on the page, which each word keeps as `Word.run`.
    """
    spans = [span for span in line["spans"] if span["chars"]]
    visible_spans = [span for span in spans if any(not char["c"].isspace() for char in span["chars"])]
    if not visible_spans:
        return
    if "Courier" in visible_spans[0]["font"] and [
        char["c"] for char in visible_spans[0]["chars"] if char["c"].strip()
    ] == ["o"]:
        visible_spans[0]["chars"][0]["c"] = "◦"  # the bullet of Word's second level
    main_span = max(visible_spans, key=lambda span: (round(span["size"]), len(span["chars"])))
    turned = not is_level(line)
    word: Word | None = None
    follows_jump = False
    for span in spans:
        size, baseline = span["size"], span["origin"][1]
        is_small = (
            not turned
            and size < 0.9 * main_span["size"]
            and abs(baseline - main_span["origin"][1]) < 0.7 * main_span["size"]
        )
        is_raised = is_small and baseline < main_span["origin"][1] - 0.15 * main_span["size"]
        if is_small:
            size, baseline = main_span["size"], main_span["origin"][1]
        for text, chars in _split_at_spaces(span):
            if not text.strip():
                follows_jump = all(char.get("synthetic") for char in chars)
                if word:
                    yield word
                word = None
                continue
            box = Box(chars[0]["bbox"][0], baseline - 0.8 * size, chars[-1]["bbox"][2], baseline + 0.2 * size)
            if turned:
                box = enclosing(Box(*char["bbox"]) for char in chars)
            if word and (turned or box.x0 - word.box.x1 < 0.5 * size):
                word.text = with_superscript(word.text, text) if is_raised else word.text + text
                word.box = enclosing([word.box, box])
            else:
                if word:
                    yield word
                bold = bool(span["flags"] & _BOLD) or "bold" in span["font"].casefold()
                text = f"[{text}]" if is_raised and text.isdigit() else text
                word = Word(text, box, size, bold, bool(span["flags"] & _ITALIC), run, turned, follows_jump)
    if word:
        yield word


def _split_at_spaces(span: dict[str, Any]) -> Iterator[tuple[str, list[dict[str, Any]]]]:
    """Yield (text, characters) for each of the span's alternating stretches of visible characters and spaces."""
    chars = span["chars"]
    texts = [char["c"] for char in chars]
    whole = "".join(texts)
    if not (whole.isascii() and whole.isprintable()) or is_symbol_font(span["font"]):
        texts = [plain_character(from_symbol_font(text, span["font"])) for text in texts]
    start = 0
    for end in range(1, len(chars) + 1):
        if end == len(chars) or (texts[end] == " ") != (texts[start] == " "):
            if text := "".join(texts[start:end]):
                yield text, chars[start:end]
            start = end
