"""Set the values of a form's fields among the page's printed words, each after its label."""

from rag_assets.pipeline.parsed.options import TICKED, UNTICKED
from rag_assets.pipeline.reading.pdf.annotations import Note
from rag_assets.pipeline.reading.pdf.geometry import Box, Phrase, Word, phrases_of

TYPE_SIZE = 10.0
CHARACTER_WIDTH = 0.5  # type sizes
MAX_LABEL_WORDS = 6
FIRST_RUN = 1_000_000  # above the number of any line of the page itself


def fills_a_blank(note: Note, words: list[Word]) -> bool:
    """Return whether the note was typed onto a printed form, which a label with a colon to its left shows."""
    labels = [word for word in _words_left_of(note.box, words) if word.text.strip("_.")]
    return note.is_typed and bool(labels) and labels[-1].text.rstrip("_.").endswith(":")


def with_fields(printed: list[Word], fields: list[Note]) -> tuple[list[Word], list[str]]:
    """Return the page's words with the fields' values among them, and the text that each field gave.

    A field whose label stands above it is read as "label: value", on a line of its own.
    """
    if not fields:
        return printed, []
    # The line that a field is written on is no word.
    words = [
        word for word in printed if word.text.strip("_.…") or not any(note.box.touches(word.box) for note in fields)
    ]
    phrases, added, texts = phrases_of(words), [], []
    for run, note in enumerate(fields, start=FIRST_RUN):
        line, text = _first_line(note.box), note.text
        beside = [other for other in fields if other.box.y_overlap(line) > 0 and other.box.x0 < line.x0]
        left = [word for word in _words_left_of(line, words) if all(word.box.x0 > other.box.x0 for other in beside)]
        level = [word for word in words if line.y0 < word.box.y_mid < line.y1 and not word.turned]
        if text not in (TICKED, UNTICKED) and not level and (label := _label_above(note, phrases, fields)):
            words = [word for word in words if word not in label.words]
            text, line = f"{label.text.rstrip(':')}: {text}", line.moved(0, len(beside) * TYPE_SIZE * 0.6)
        elif text not in (TICKED, UNTICKED) and _is_label(left, level, note, fields):
            left[-1].text += ":"
        nearest = max(level, key=lambda word: word.box.x_overlap(line), default=None)
        added += _words_across(text, line, nearest, run)
        texts.append(text)
    return words + added, texts


def _first_line(box: Box) -> Box:
    return box if box.height < 2.5 * TYPE_SIZE else box._replace(y1=box.y0 + 2 * TYPE_SIZE)


def _words_left_of(box: Box, words: list[Word]) -> list[Word]:
    left = (word for word in words if word.box.x0 < box.x0 and box.y0 < word.box.y_mid < box.y1)
    return sorted(left, key=lambda word: word.box.x0)


def _is_label(left: list[Word], level: list[Word], note: Note, fields: list[Note]) -> bool:
    """Return whether the words before a line's only field are a label that lacks its colon, and not a sentence."""
    is_alone = sum(other.box.y_overlap(_first_line(note.box)) > 0 for other in fields) == 1
    is_short = 0 < len(left) <= MAX_LABEL_WORDS and len(level) <= len(left) + 1  # a unit may follow the field
    return is_alone and is_short and left[-1].text[-1] not in ":?" and not level[-1].text.endswith(".")


def _label_above(note: Note, phrases: list[Phrase], fields: list[Note]) -> Phrase | None:
    """Return the short phrase just above the field, unless it heads a column of fields."""
    box = note.box
    above = [phrase for phrase in phrases if phrase.box.x_overlap(box) > 0 and -2 < box.y0 - phrase.box.y1 < TYPE_SIZE]
    has_next = any(other.box.x_overlap(box) > 0 and -2 < other.box.y0 - box.y1 < 0.6 * TYPE_SIZE for other in fields)
    return above[0] if len(above) == 1 and len(above[0].words) <= MAX_LABEL_WORDS and not has_next else None


def _words_across(text: str, line: Box, nearest: Word | None, run: int) -> list[Word]:
    """Return the text as words that fit the line, level with the nearest printed word and of its size."""
    size, middle = (nearest.size, nearest.box.y_mid) if nearest else (TYPE_SIZE, line.y_mid)
    step, x, words = min(CHARACTER_WIDTH * size, line.width / len(text)), line.x0, []
    for token in text.split():
        words.append(Word(token, Box(x, middle - size / 2, x + step * len(token), middle + size / 2), size, run=run))
        x += step * (len(token) + 1)
    return words
