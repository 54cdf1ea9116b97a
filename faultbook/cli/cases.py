"""The commands that work on whole cases."""

from pathlib import Path
from typing import Annotated

import typer

from faultbook.cli.options import Client, From, Home, Json, To
from faultbook.cli.output import print_json, require_new, say, write_new
from rag_query.cases.export.formats import exporter_for
from rag_query.cases.export.sheet import sheet_of
from rag_query.cases.precedents import LIMIT, Precedent
from rag_query.filters import filters_of
from rag_query.formatting import place_of
from rag_query.library import Library
from rag_store.language.text import counted

CASE_HELP = "A case id, one of its documents, or a description."


def precedents(
    text: Annotated[list[str] | None, typer.Argument(help="The failure, in a few words.")] = None,
    like: Annotated[str | None, typer.Option(help="Cases like this one, in place of a text.", metavar="DOC")] = None,
    limit: Annotated[int, typer.Option(min=1, help="How many cases.", metavar="N")] = LIMIT,
    client: Client = None,
    first: From = None,
    last: To = None,
    home: Home = None,
    as_json: Json = False,
) -> None:
    """Rank the cases that are like a failure, and list apart those that ruled it out."""
    with Library(home) as library:
        filters = filters_of(None, None, client, first, last, None)
        result = library.precedents(" ".join(text) if text else None, filters, like=like, limit=limit)
    modes_note = f" for {', '.join(result.modes)}" if result.modes else ""
    shown_note = f", of which {len(result.cases)} are shown" if result.matching > len(result.cases) else ""
    say(
        f"Searched {counted(result.searched, 'case')}{modes_note}: {counted(result.matching, 'match', 'matches')}{shown_note}.",
        "bold",
        stderr=as_json,
    )
    for heading, cases in (("", result.cases), ("\nRuled out in:", result.ruled_out)):
        if heading and cases and not as_json:
            say(heading, "bold")
        for case in cases:
            print_json(case) if as_json else _print_precedent(case)
    print_notes(result.notes, as_json=as_json)


def _print_precedent(precedent: Precedent) -> None:
    say(
        "\n"
        + ", ".join(
            str(fact)
            for fact in (precedent.case, precedent.incident_date, precedent.component, precedent.review)
            if fact
        ),
        "bold",
    )
    say(precedent.finding)
    say(f"Why: {' '.join(precedent.why)}")
    for citation in precedent.citations:
        say(f"  {place_of(citation)}", "cyan")
        say(f"    “{' '.join(citation.quote.split())}”")
    print_notes(precedent.notes, as_json=False)


def print_notes(notes: list[str], *, as_json: bool) -> None:
    for note in notes:
        say(note, "yellow", stderr=as_json)


def compare(
    cases: Annotated[list[str], typer.Argument(help=CASE_HELP, metavar="CASE...")],
    questions: Annotated[
        list[str] | None, typer.Option("--ask", help="A question for each.", metavar="QUESTION")
    ] = None,
    out: Annotated[list[Path] | None, typer.Option(help="Write a .xlsx, .docx, .csv or .md.", metavar="FILE")] = None,
    home: Home = None,
    as_json: Json = False,
) -> None:
    """Set cases side by side: component, mode, cause, service life, recommendations and your own questions."""
    exporters = {path: exporter_for(str(path)) for path in require_new(out or [])}
    with Library(home) as library:
        comparison = library.compare(cases, questions or [])
    for path, export in exporters.items():
        write_new(path, export(comparison))
    if as_json:
        for case in comparison.cases:
            print_json(case)
    elif not exporters:
        sheet = sheet_of(comparison)
        say("; ".join(f"{case.case}: {case.review}" for case in comparison.cases))
        for index, column in enumerate(sheet.header[1:], start=1):
            say(column, "bold")
            for row in sheet.rows:
                say(f"  {row[0][0]}: " + "\n    ".join(row[index]))
        for number, citation in enumerate(sheet.sources, start=1):
            say(f"[{number}] {place_of(citation)}", "cyan")
        print_notes(sheet.notes, as_json=False)


def timeline(
    case: Annotated[list[str], typer.Argument(help=CASE_HELP, metavar="CASE")],
    home: Home = None,
    as_json: Json = False,
) -> None:
    """List a case's dated events in order, from all its documents."""
    with Library(home) as library:
        result = library.timeline(" ".join(case))
    for event in result.events:
        if as_json:
            print_json(event)
            continue
        say(event.when + (f" (inferred: {event.basis})" if event.inferred else ""), "bold")
        say(f"  {event.text}")
        say(f"  {place_of(event.citations[0])}", "cyan")
    print_notes(
        result.notes if result.events else [f"No dated event was found in {result.case}.", *result.notes],
        as_json=as_json,
    )
