"""Formats places and answers as text, for the terminal, the web page and exports alike."""

import re
from collections.abc import Sequence
from typing import Any

from pydantic_core import to_jsonable_python

from rag_query.answers import Answer, Citation

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def escape_controls(text: str) -> str:
    """Return the text with control characters written as escapes, so that it cannot drive a terminal."""
    return _CONTROL.sub(lambda match: repr(match[0])[1:-1], text)


def jsonable(value: Any) -> Any:
    """Return the value as plain JSON data. NaN and infinity become None, bytes hex, and unknown types text."""
    return to_jsonable_python(value, inf_nan_mode="null", bytes_mode="hex", fallback=str)


def format_place(file: str, pages: Sequence[int | None], locator: str) -> str:
    """Return a place in a file as text: the file, the pages, and the locator unless it only repeats a page."""
    numbers = [str(page) for page in pages if page]
    page_labels = [f"{'page' if len(numbers) == 1 else 'pages'} {', '.join(numbers)}"] if numbers else []
    return ", ".join([file, *page_labels, *([] if page_labels and locator.startswith("page ") else [locator])])


def place_of(citation: Citation) -> str:
    """Return the citation's place as text, with a cell's row and column counted from 1, as people count."""
    has_address = re.fullmatch(r"(?:.+!)?(?:[A-Z]{1,3}\d+:?)+", citation.locator)  # a sheet's own: Oil!C7, B2:B900
    cell = "" if citation.col is None or has_address else f", row {(citation.row or 0) + 1}, column {citation.col + 1}"
    return format_place(citation.file, [citation.page], citation.locator) + cell


def markdown_text(text: str) -> str:
    """Return the text on one line, with everything escaped that Markdown would take for markup."""
    escaped = re.sub(r"([\\`*_\[\]<>|&~#!])", r"\\\1", " ".join(text.split()))
    return re.sub(r"^(\d*)([-+.)=])(?= |$)", r"\1\\\2", escaped)


def about_line(answer: Answer) -> str:
    """Return the cases that an answer is about and the confidence in its value: "Case BF-2211, confidence 93%"."""
    cases = f"{'Case' if len(answer.cases) == 1 else 'Cases'} {', '.join(answer.cases)}" if answer.cases else ""
    # Rounding up to 100% would claim a certainty that no model has.
    confidence = f"confidence {min(answer.confidence, 0.99):.0%}" if answer.confidence is not None else ""
    return ", ".join(filter(None, [cases, confidence]))


def as_markdown(answer: Answer) -> str:
    """Return the question, its answer, notes, SQL and numbered citations as Markdown."""
    parts = [f"**{markdown_text(answer.question)}**"]
    parts += [
        markdown_text(text)
        for text in dict.fromkeys([answer.value, *answer.answer.splitlines(), *answer.notes])
        if text
    ]
    if answer.closest:
        parts.append("Closest places, which are not an answer:")
    elif about := about_line(answer):
        parts.append(markdown_text(about))
    sources = [
        f"{number}. {markdown_text(place_of(citation))}: “{markdown_text(citation.quote)}”"
        for number, citation in enumerate(answer.citations or answer.closest, start=1)
    ]
    sql = f"    {' '.join(answer.sql.splitlines())}" if answer.sql else ""
    return "\n\n".join(filter(None, [*parts, sql, "\n".join(sources)])) + "\n"
