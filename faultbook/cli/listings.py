"""The commands that list the library and its parts."""

from collections.abc import Callable, Sequence
from typing import Annotated, TypeVar

import typer

from faultbook.cli.options import DocArgument, Home, Json
from faultbook.cli.output import print_json, print_table, say
from rag_query.formatting import format_place
from rag_query.library import Library
from rag_store.records import Document

T = TypeVar("T")


def _print_items(items: Sequence[T], columns: dict[str, Callable[[T], object]], *, as_json: bool) -> None:
    """Print the items as JSON lines, or as a table. `columns` maps each header to a function that gives its cell."""
    if as_json:
        for item in items:
            print_json(item)
    else:
        print_table(list(columns), ([cell(item) for cell in columns.values()] for item in items))


def _reason_or_warnings(document: Document) -> str:
    return document.reason or ", ".join(check.name for check in document.concerns)


def docs(home: Home = None, as_json: Json = False) -> None:
    """List the documents with their status and case, and the failed checks that may change an answer."""
    with Library(home) as library:
        _print_items(
            library.documents(),
            {
                "File": lambda document: document.file,
                "Status": lambda document: document.status,
                "Pages": lambda document: document.pages,
                "Case": lambda document: document.case_key,
                "Client": lambda document: document.client_id,
                "Incident": lambda document: document.incident_date,
                "Needs attention": _reason_or_warnings,
            },
            as_json=as_json,
        )


def chunks(doc: DocArgument = None, home: Home = None, as_json: Json = False) -> None:
    """List the chunks of one document, or of all."""
    with Library(home) as library:
        _print_items(
            library.chunks(doc),
            {
                "Where": lambda chunk: format_place(chunk.file, chunk.pages, chunk.locator),
                "Type": lambda chunk: chunk.section_type,
                "Tokens": lambda chunk: chunk.tokens,
                "Summary": lambda chunk: chunk.summary,
            },
            as_json=as_json,
        )


def tables(doc: DocArgument = None, home: Home = None, as_json: Json = False) -> None:
    """List the tables of one document, or of all, with each one's CSV file."""
    with Library(home) as library:
        folder = library.workspace.home
        _print_items(
            [
                table.model_copy(update={"csv": str(folder / table.csv), "markdown": str(folder / table.markdown)})
                for table in library.tables(doc)
            ],
            {
                "Where": lambda table: format_place(table.file, table.pages, table.locator),
                "Summary": lambda table: table.summary,
                "CSV": lambda table: table.csv,
            },
            as_json=as_json,
        )


def figures(doc: DocArgument = None, home: Home = None, as_json: Json = False) -> None:
    """List the figures of one document, or of all, with each one's PNG file."""
    with Library(home) as library:
        folder = library.workspace.home
        _print_items(
            [
                figure.model_copy(update={"png": figure.png and str(folder / figure.png)})
                for figure in library.figures(doc)
            ],
            {
                "Where": lambda figure: format_place(figure.file, [figure.page], figure.locator),
                "Caption": lambda figure: figure.caption,
                "PNG": lambda figure: figure.png,
            },
            as_json=as_json,
        )


def sql(
    query: Annotated[str, typer.Argument(help="One SELECT statement.")], home: Home = None, as_json: Json = False
) -> None:
    """Run read-only SQL on the catalog."""
    with Library(home) as library:
        result = library.sql(query)
    if as_json:
        for record in result.records():
            print_json(record)
    else:
        print_table(result.columns, result.rows)
    for note in result.notes:
        say(note, "yellow", stderr=True)
