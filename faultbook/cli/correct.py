"""The command `correct`."""

from typing import Annotated

import typer

from faultbook.cli.options import DocArgument, Home, Json
from faultbook.cli.output import print_json, print_table, say
from rag_query.correction_notes import describe_correction, subject_of
from rag_query.library import Library
from rag_store.errors import UsageError
from rag_store.records import Certainty

_FIELD_HELP = (
    "kind, title, case, client, date, asset, model, operator, material, component, mode, cause, contributing, life, "
    "recommendation or cell."
)


def correct(
    doc: DocArgument = None,
    field: Annotated[str | None, typer.Argument(help=_FIELD_HELP)] = None,
    value: Annotated[str | None, typer.Argument(help='What is right, or "" to take a wrong value away.')] = None,
    table: Annotated[str | None, typer.Option(help="A cell's table: its label, number or table_id.")] = None,
    row: Annotated[int | None, typer.Option(help="Its row, from 0, as in JSON and SQL.", metavar="N")] = None,
    col: Annotated[int | None, typer.Option(help="Its column, from 0.", metavar="N")] = None,
    certainty: Annotated[Certainty | None, typer.Option(help="Of a mode or a cause; confirmed by default.")] = None,
    quote: Annotated[str | None, typer.Option(help="The report's words that bear a fact out.")] = None,
    item: Annotated[
        str | None, typer.Option(help="Change only this fact of its kind: its value, or its place from 1.")
    ] = None,
    add: Annotated[bool, typer.Option("--add", help="Keep the other facts of its kind.")] = False,
    author: Annotated[str | None, typer.Option(help="Who says so; your login by default.", metavar="NAME")] = None,
    note: Annotated[str | None, typer.Option(help="Why.")] = None,
    is_listing: Annotated[bool, typer.Option("--list", help="List the corrections, of DOC or of all.")] = False,
    history: Annotated[bool, typer.Option("--history", help="With --list: the replaced and undone too.")] = False,
    undo: Annotated[int | None, typer.Option(help="Take this correction back.", metavar="N")] = None,
    confirm: Annotated[int | None, typer.Option(help="Keep this one, whose file has changed.", metavar="N")] = None,
    attach: Annotated[int | None, typer.Option(help="Give DOC this one, whose own is gone.", metavar="N")] = None,
    home: Home = None,
    as_json: Json = False,
) -> None:
    """Put a document's case, client or date, a fact or a table cell right, for good."""
    from rag_assets.corrections import editing
    from rag_assets.corrections.drafting import Change

    if [is_listing, undo is not None, confirm is not None, attach is not None, value is not None].count(True) != 1:
        raise UsageError("Give DOC FIELD VALUE, or one of --list, --undo N, --confirm N and DOC --attach N.")
    if is_listing:
        _print_corrections(doc, home, history=history, as_json=as_json)
        return
    if undo is not None:
        outcome, correction = "Undone", editing.undo(undo, home)
    elif confirm is not None:
        outcome, correction = "Confirmed", editing.confirm(confirm, home)
    elif attach is not None:
        outcome, correction = "Attached", editing.attach(attach, doc or "", home)
    else:
        details = {
            "table": table,
            "row": row,
            "col": col,
            "certainty": certainty,
            "quote": quote,
            "item": item,
            "add": add,
        }
        change = Change(doc=doc, field=field, value=value, author=author, note=note, **details)
        outcome, correction = "Done", editing.correct(change, home)
    print_json(correction) if as_json else say(f"{outcome}. {describe_correction(correction)}")


def _print_corrections(doc: str | None, home: Home, *, history: bool, as_json: bool) -> None:
    with Library(home) as library:
        corrections = library.corrections(doc, history=history)
    if as_json:
        for correction in corrections:
            print_json(correction)
        return
    rows = [
        (
            correction.correction,
            correction.file,
            subject_of(correction),
            correction.original,
            correction.value,
            correction.author,
            f"{correction.made.astimezone():%Y-%m-%d %H:%M}",
            correction.review or ("undone" if correction.undone else "" if correction.in_use else "replaced"),
        )
        for correction in corrections
    ]
    print_table(("N", "File", "What", "Was", "Is", "By", "When", "State"), rows)
