"""Options that several commands share."""

from datetime import date
from pathlib import Path
from typing import Annotated, cast, get_args

import typer

from rag_query.scope import Filters
from rag_store.dates import find_dates
from rag_store.errors import UsageError
from rag_store.records import SectionType

_SECTIONS = get_args(SectionType)

Home = Annotated[
    Path | None, typer.Option(help="The workspace; else FAULTBOOK_HOME, else ./dagster_home.", metavar="DIR")
]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object a line.")]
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


def filters_of(
    doc: str | None, case: str | None, client: str | None, first: str | None, last: str | None, section: str | None
) -> Filters:
    if section and section.capitalize() not in _SECTIONS:
        raise UsageError(f"--section {section!r} is not one of {', '.join(_SECTIONS)}.")
    section_type = cast(SectionType, section.capitalize()) if section else None
    return Filters(doc, case, client, _day(first, "--from", (1, 1)), _day(last, "--to", (12, 31)), section_type)


def _day(text: str | None, flag: str, of_a_year: tuple[int, int]) -> date | None:
    if text is None:
        return None
    if len(text) == 4 and text.isdecimal() and int(text):
        return date(int(text), *of_a_year)
    readings = [reading for mention in find_dates(text) for reading in mention.readings]
    if len(readings) != 1:
        cause = f"could be {' or '.join(map(str, readings))}" if readings else "is not a date"
        raise UsageError(f"{flag} {text!r} {cause}; write it as YYYY-MM-DD.")
    return readings[0]
