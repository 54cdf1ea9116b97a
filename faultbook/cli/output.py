"""Printing to the terminal. Text from reports and file names is printed as text, never as markup or terminal codes."""

import json
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from rag_query.formatting import escape_controls, jsonable
from rag_store.errors import UsageError
from rag_store.files.atomic import write_file

UNBOUNDED_WIDTH = 200


def plain(value: object, style: str = "") -> Text:
    """Return the value as Rich text with its control characters escaped. None gives an empty text."""
    return Text(escape_controls("" if value is None else str(value)), style=style)


def say(value: object = "", style: str = "", *, stderr: bool = False) -> None:
    """Print the value as a line of plain text, in a Rich style."""
    Console(stderr=stderr, soft_wrap=True).print(plain(value, style))


def print_json(value: Any) -> None:
    """Print the value as one line of JSON."""
    print(json.dumps(jsonable(value)), flush=True)


def print_table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print the rows as a table of plain text."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for header in headers:
        table.add_column(plain(header), overflow="fold")
    for row in rows:
        table.add_row(*map(plain, row))
    Console(width=None if sys.stdout.isatty() else UNBOUNDED_WIDTH).print(table)


def require_new(paths: list[Path]) -> list[Path]:
    """Return the paths, or raise UsageError if one exists: an export never overwrites a file."""
    if existing := [path for path in paths if path.exists()]:
        raise UsageError(f"{existing[0]} exists already; delete it or choose another name.")
    return paths


def write_new(path: Path, content: bytes) -> None:
    write_file(path, content)
    say(f"Wrote {path}", stderr=True)
