"""The words of a page's text layer."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import pymupdf

from rag_assets.pipeline.parsed.characters import from_symbol_font, tidy, with_superscript
from rag_assets.pipeline.reading.pdf.geometry import Box, Word, enclosing

FLAGS = pymupdf.TEXT_PRESERVE_WHITESPACE | pymupdf.TEXT_MEDIABOX_CLIP
_ITALIC, _BOLD = 2, 16
_TURN_FOR_DIRECTION = {(1, 0): 0, (0, -1): 90, (-1, 0): 180, (0, 1): 270}

Line = dict[str, Any]


def text_lines(text_page: Any) -> list[Line]:
    return [line for block in text_page.extractRAWDICT()["blocks"] for line in block.get("lines", [])]


def raw_text(lines: list[Line]) -> str:
    """As the file gives it, line by line, but for what its symbol fonts mean."""
    return "\n".join(
        tidy("".join(from_symbol_font(char["c"], span["font"]) for span in line["spans"] for char in span["chars"]))
        for line in lines
    )


def main_turn(lines: list[Line]) -> int:
    """Degrees clockwise that make most of the text run from left to right."""
    weights: Counter[int] = Counter()
    for line in lines:
        turn = _TURN_FOR_DIRECTION.get((round(line["dir"][0]), round(line["dir"][1])), 0)
        weights[turn] += sum(len(span["chars"]) for span in line["spans"])
    return max(weights, key=lambda turn: weights[turn], default=0)


def is_garbage(text: str) -> bool:
    """A font without a map to Unicode gives private, control or replacement characters, or a cipher of the letters."""
    marks = "".join(text.split())
    unmapped = sum(c == "\ufffd" or unicodedata.category(c) in ("Co", "Cc", "Cn") for c in marks)
    if unmapped > 0.3 * len(marks):
        return True
    # Languages in the Latin alphabet have about 40% of vowels; with the letters shifted, under 25%.
    letters = "".join(re.findall(r"\b[a-z]{3,}\b", text))
    return len(letters) >= 200 and sum(c in "aeiouy" for c in letters) < 0.25 * len(letters)


def words_of(lines: list[Line]) -> list[Word]:
    words, seen = [], set()
    for run, line in enumerate(lines):
        for word in _line_words(line, run):
            place = (word.text, round(word.box.x0), round(word.box.y0))
            if place not in seen:  # some writers make bold by printing twice
                seen.add(place)
                words.append(word)
    following = [word for before, word in pairwise(words) if before.run == word.run]
    is_prose_typed = sum(not word.set_apart for word in following if word.text.islower()) > 5 * sum(
        word.set_apart for word in following if word.text.islower()
    )
    if not is_prose_typed:  # TeX, for one, moves to every word
        for word in words:
            word.set_apart = False
    return words


def _line_words(line: Line, run: int) -> Iterator[Word]:
    spans = [span for span in line["spans"] if span["chars"]]
    inked = [span for span in spans if any(not char["c"].isspace() for char in span["chars"])]
    if not inked:
        return
    main = max(inked, key=lambda span: (round(span["size"]), len(span["chars"])))
    turned = line["dir"][0] < 0.95
    word: Word | None = None
    moved = False
    for span in spans:
        size, baseline = span["size"], span["origin"][1]
        is_small = not turned and size < 0.9 * main["size"] and abs(baseline - main["origin"][1]) < 0.7 * main["size"]
        is_raised = is_small and baseline < main["origin"][1] - 0.15 * main["size"]
        if is_small:
            size, baseline = main["size"], main["origin"][1]
        for text, chars in _pieces(span):
            if not text.strip():
                moved = all(char.get("synthetic") for char in chars)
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
                word = Word(text, box, size, bold, bool(span["flags"] & _ITALIC), run, turned, moved)
    if word:
        yield word


def _pieces(span: dict[str, Any]) -> Iterator[tuple[str, list[dict[str, Any]]]]:
    """The span's stretches of ink and of space, in turn."""
    chars = span["chars"]
    texts = [char["c"] for char in chars]
    whole = "".join(texts)
    if not (whole.isascii() and whole.isprintable()) or "Symbol" in span["font"]:
        texts = [tidy(from_symbol_font(text, span["font"])) for text in texts]
    start = 0
    for end in range(1, len(chars) + 1):
        if end == len(chars) or (texts[end] == " ") != (texts[start] == " "):
            if text := "".join(texts[start:end]):
                yield text, chars[start:end]
            start = end
