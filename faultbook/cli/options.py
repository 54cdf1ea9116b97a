"""Options that several commands share."""

from contextvars import ContextVar
from pathlib import Path
from typing import Annotated, get_args

import typer

from faultbook.hints import aimed_at
from rag_store.records import SectionType

_SECTIONS = get_args(SectionType)

_given_home: ContextVar[Path | None] = ContextVar("given_home", default=None)


def _remember_home(home: Path | None) -> Path | None:
    _given_home.set(home)
    return home


def for_this_workspace(message: object) -> str:
    """Return the message with this command's --home, if it has one, added to each command that it quotes."""
    return aimed_at(home.expanduser().resolve(), str(message)) if (home := _given_home.get()) else str(message)


Home = Annotated[
    Path | None,
    typer.Option(
        help="The workspace; else FAULTBOOK_HOME, else ./dagster_home.", metavar="DIR", callback=_remember_home
    ),
]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object a line.")]
Port = Annotated[int, typer.Option(min=1, max=65535, help="The port of the web page.", metavar="N")]
Host = Annotated[str, typer.Option(help="Its address; any but loopback needs accounts or a token.", metavar="ADDRESS")]
DocArgument = Annotated[str | None, typer.Argument(help="A document's file name, path or doc_id.")]
Doc = Annotated[str | None, typer.Option(help="Only this document: its file name, path or doc_id.")]
Case = Annotated[str | None, typer.Option(help="Only this case.", metavar="ID")]
Client = Annotated[str | None, typer.Option(help="Only this client's cases.", metavar="ID")]
From = Annotated[
    str | None, typer.Option("--from", help="Only incidents on or after this day or year.", metavar="DATE")
]
To = Annotated[str | None, typer.Option("--to", help="Only incidents on or before this day or year.", metavar="DATE")]
Section = Annotated[
    str | None, typer.Option(help=f"Only this type of section: {', '.join(_SECTIONS)}.", metavar="TYPE")
]
