"""Places and answers in words, for the terminal, the page and exports alike."""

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
    return to_jsonable_python(value, inf_nan_mode="null", bytes_mode="hex", fallback=str)


def place(file: str, pages: Sequence[int | None], locator: str) -> str:
    numbers = [str(page) for page in pages if page]
    where = [f"{'page' if len(numbers) == 1 else 'pages'} {', '.join(numbers)}"] if numbers else []
    return ", ".join([file, *where, *([] if where and locator.startswith("page ") else [locator])])


def place_of(citation: Citation) -> str:
    cell = f", row {citation.row}, column {citation.col}" if citation.col is not None else ""
    return place(citation.file, [citation.page], citation.locator) + cell


def markdown_text(text: str) -> str:
    """On one line, and with nothing in it that Markdown would take for markup."""
    escaped = re.sub(r"([\\`*_\[\]<>|&~#!])", r"\\\1", " ".join(text.split()))
    return re.sub(r"^(\d*)([-+.)=])(?= |$)", r"\1\\\2", escaped)


def as_markdown(answer: Answer) -> str:
    parts = [f"**{markdown_text(answer.question)}**"]
    parts += [
        markdown_text(text)
        for text in dict.fromkeys([answer.value, *answer.answer.splitlines(), *answer.notes])
        if text
    ]
    cited = [
        f"{n}. {markdown_text(place_of(one))}: “{markdown_text(one.quote)}”"
        for n, one in enumerate(answer.citations, start=1)
    ]
    sql = f"    {' '.join(answer.sql.splitlines())}" if answer.sql else ""
    return "\n\n".join(filter(None, [*parts, sql, "\n".join(cited)])) + "\n"
