"""The command `attention`."""

from typing import Annotated

import typer

from faultbook.cli.options import Home, Json
from faultbook.cli.output import print_json, print_table, say
from rag_query.library import Library


def attention(
    dismiss: Annotated[str | None, typer.Option(help="Leave this one as it is.", metavar="KEY")] = None,
    home: Home = None,
    as_json: Json = False,
) -> None:
    """List what needs attention in the library and its folders, with the cause and what to do."""
    from rag_assets.keeping import concerns

    with Library(home) as library:
        if dismiss:
            concerns.dismiss(library, dismiss)
        found = concerns.attention(library)
    for concern in found * as_json:
        print_json(concern)
    rows = [(one.key, one.subject + (f", page {one.page}" if one.page else ""), one.cause, one.advice) for one in found]
    if not as_json:
        print_table(("Key", "Where", "Cause", "What to do"), rows) if rows else say("Nothing needs attention.")
