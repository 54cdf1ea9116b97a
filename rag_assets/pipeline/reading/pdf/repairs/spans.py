"""Small operations on PyMuPDF's lines, spans and characters, which the repairs share."""

from collections.abc import Iterator, Sequence
from typing import Any

from rag_assets.pipeline.reading.pdf.geometry import Box, enclosing
from rag_assets.pipeline.reading.pdf.text_layer import Line, is_level

Span = dict[str, Any]
Char = dict[str, Any]


def level_spans(lines: list[Line]) -> Iterator[Span]:
    """Yield the spans that have characters and run from left to right."""
    return (span for line in lines if is_level(line) for span in line["spans"] if span["chars"])


def text_of(chars: Sequence[Char]) -> str:
    return "".join(char["c"] for char in chars)


def box_of(chars: Sequence[Char]) -> Box:
    return enclosing(Box(*char["bbox"]) for char in chars)


def chars_across(text: str, box: Box) -> list[Char]:
    """Return the text as characters of equal width that fill the box."""
    step = box.width / max(1, len(text))
    return [
        {"c": character, "bbox": (box.x0 + i * step, box.y0, box.x0 + (i + 1) * step, box.y1)}
        for i, character in enumerate(text)
    ]
