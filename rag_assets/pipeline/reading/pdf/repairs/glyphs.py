"""Read the glyphs that a font does not map to Unicode, such as its ligatures, from their pictures."""

import re
from collections import Counter, defaultdict
from typing import Any

from rag_assets.pipeline.reading.pdf.ocr import read_line
from rag_assets.pipeline.reading.pdf.repairs.spans import Char, box_of, level_spans, text_of
from rag_assets.pipeline.reading.pdf.text_layer import Line

UNMAPPED = "[\ufffd\x00-\x08\x0b-\x1f\ue000-\uf01f\uf100-\uf8ff]"
WORD_WITH_GAP = re.compile(
    rf"(?<![^\W\d_])(?={UNMAPPED}?[^\W\d_]{{2}}|[^\W\d_]{UNMAPPED}[^\W\d_])[^\W\d_]*(?:{UNMAPPED}[^\W\d_]*)+"
)
LIGATURE = "(ff[bhijklt]?|f[bhijklt]|tt[i]?|t[fi]|[cs]t|Th)"
SAMPLES = 5

Glyph = tuple[str, int]  # a font's name, and the glyph's number in it
Readings = dict[Glyph, Counter[str]]


def read_unmapped_glyphs(lines: list[Line], pdf_page: Any, readings: Readings) -> None:
    """Give each unmapped glyph inside a word the letters that OCR most often sees in its place.

    `readings` holds the votes so far, and is carried from page to page so that few words need OCR.
    """
    gapped_words = [
        (span["chars"][match.start() : match.end()], span["size"])
        for span in level_spans(lines)
        for match in WORD_WITH_GAP.finditer(text_of(span["chars"]))
    ]
    if not gapped_words:
        return
    glyph_at = {_key(char[2]): (span["font"], char[1]) for span in pdf_page.get_texttrace() for char in span["chars"]}
    chars_by_glyph: dict[Glyph, list[Char]] = defaultdict(list)
    for chars, size in gapped_words:
        gaps = [(char, glyph_at.get(_key(char["origin"]), ("", 0))) for char in chars if re.match(UNMAPPED, char["c"])]
        if any(readings.setdefault(glyph, Counter()).total() < SAMPLES for _, glyph in gaps):
            seen = read_line(pdf_page, box_of(chars).expanded(0.1 * size))
            match = re.search(LIGATURE.join(re.split(UNMAPPED, text_of(chars))), seen.replace(" ", ""))
            for position, (_, glyph) in enumerate(gaps, start=1):
                readings.setdefault(glyph, Counter())[match[position] if match else ""] += 1
        for char, glyph in gaps:
            chars_by_glyph[glyph].append(char)
    for glyph, chars in chars_by_glyph.items():
        if letters := next((letters for letters, _ in readings[glyph].most_common() if letters), None):
            for char in chars:
                char["c"] = letters


def _key(origin: tuple[float, float]) -> tuple[int, int]:
    return round(origin[0] * 10), round(origin[1] * 10)
