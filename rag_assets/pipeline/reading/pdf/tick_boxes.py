"""Find the tick boxes that a page draws, and the marks that are set over its boxes."""

from rag_assets.pipeline.parsed.options import BLANKS, TICKED, UNTICKED
from rag_assets.pipeline.reading.pdf.annotations import Note
from rag_assets.pipeline.reading.pdf.geometry import Box, Page, Word

MAX_LABEL_GAP = 2.5  # sides of the box
MARKS = frozenset("Xx×✓✔✗✘•")  # a symbol font's unknown ornament is read as a bullet


def take_drawn_boxes(page: Page) -> list[Note]:
    """Return the squares that stand beside words as form fields, and take their lines and marks off the page.

    Only a page with both marked and empty ones counts, since a chart's legend has squares too.
    """
    squares = [square for square in dict.fromkeys(page.squares) if _has_label(square, page.words)]
    inside = {square: [word for word in page.words if square.contains_centre(word.box)] for square in squares}
    ticks = {
        square: bool(words) or any(_is_mark_in(square, curve) for curve in page.curves)
        for square, words in inside.items()
        if all(word.text in MARKS for word in words)
    }
    if len(set(ticks.values())) < 2:
        return []
    for drawn in (page.h_rules, page.v_rules, page.curves, page.shades):
        drawn[:] = [box for box in drawn if not any(_is_within(box, square) for square in ticks)]
    page.words = [word for word in page.words if not any(word in inside[square] for square in ticks)]
    return [Note(TICKED if is_ticked else UNTICKED, square) for square, is_ticked in ticks.items()]


def tick_printed_boxes(words: list[Word], notes: list[Note]) -> tuple[list[Word], list[Note]]:
    """Tick each printed box that lies under a mark or a ticked field. Return the words and notes without those."""
    boxes = [(word, glyph) for word in words if (glyph := _blank_in(word))]
    used: list[Word | Note] = []
    marks: list[Word | Note] = [*words, *notes] if boxes else []
    for mark in (mark for mark in marks if mark.text in MARKS or (mark.text in (TICKED, UNTICKED) and mark in notes)):
        if under := next((word for word, glyph in boxes if glyph.expanded(1).contains_centre(mark.box)), None):
            used.append(mark)
            if mark.text != UNTICKED:
                under.text = "".join(TICKED if character in BLANKS else character for character in under.text)
    return [word for word in words if word not in used], [note for note in notes if note not in used]


def _blank_in(word: Word) -> Box | None:
    """Return the place of the empty box that the word is, begins with or ends with."""
    if sum(character in BLANKS for character in word.text) != 1:
        return None
    if word.text[0] in BLANKS:
        return word.box._replace(x1=word.box.x0 + word.size)
    return word.box._replace(x0=word.box.x1 - word.size) if word.text[-1] in BLANKS else None


def _has_label(square: Box, words: list[Word]) -> bool:
    return any(
        square.y0 < word.box.y_mid < square.y1 and 0 <= -word.box.x_overlap(square) < MAX_LABEL_GAP * square.width
        for word in words
    )


def _is_mark_in(square: Box, curve: Box) -> bool:
    return _is_within(curve, square) and curve.width > 0.4 * square.width


def _is_within(box: Box, square: Box) -> bool:
    return square.expanded(1).contains_centre(box) and max(box.width, box.height) < 1.5 * square.width
