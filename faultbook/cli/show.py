"""The command `show`."""

from datetime import datetime
from typing import Annotated

import typer

from faultbook.cli.options import Home, Json
from faultbook.cli.output import print_json, print_table, say
from rag_query.formatting import format_place
from rag_query.library import Library
from rag_query.lineage import Lineage


def show(
    doc: Annotated[str, typer.Argument(help="A document's file name, path or doc_id, or a chunk_id or table_id.")],
    cell: Annotated[tuple[int, int] | None, typer.Option(help="A cell of that table.", metavar="ROW COL")] = None,
    home: Home = None,
    as_json: Json = False,
) -> None:
    """Show a document's lineage: its source, its versions, and each stage that made it."""
    with Library(home) as library:
        (print_json if as_json else _print_lineage)(library.lineage(doc, cell))


def _print_lineage(lineage: Lineage) -> None:
    if part := lineage.part:
        say(format_place(lineage.file, part.pages, part.locator) + (f", box {part.box}" if part.box else ""), "cyan")
        say(f"{part.text}\n")
    say(f"{lineage.file}: {lineage.status}{f', {lineage.reason}' if lineage.reason else ''}", "bold")
    for name in ("doc_id", "title", "case_key", "source", "sha256", "version", "original", "run_id"):
        if value := getattr(lineage, name):
            say(f"{name:9}{value}")
    if lineage.history:
        say()
        print_table(
            ("Committed", "Change", "File", "Version", "Reason"),
            (
                (_local_time(event.committed), event.change, event.file, event.version, event.reason)
                for event in lineage.history
            ),
        )
    if lineage.stages:
        say()
        print_table(
            ("Stage", "Code", "Started", "Seconds", "Made", "Checks passed", "Dagster run"),
            (
                (
                    stage.stage,
                    stage.code_version[:8],
                    _local_time(stage.started),
                    f"{stage.seconds:.2f}",
                    ", ".join(f"{count:,} {name}" for name, count in stage.counts.items()),
                    f"{sum(check.passed for check in stage.checks)} of {len(stage.checks)}" if stage.checks else "",
                    stage.run_id[:8],
                )
                for stage in lineage.stages
            ),
        )
        say()
    for stage in (stage for stage in lineage.stages if stage.settings or stage.tools):
        say(
            f"{stage.stage}: {', '.join(f'{name}={_abbreviate_list(value)}' for name, value in (stage.settings | stage.tools).items())}",
            "dim",
        )
    if attempt := lineage.attempt:
        passed = f" after {', '.join(stage.stage for stage in attempt.stages)}" if attempt.stages else ""
        run = f", in Dagster run {attempt.run_id}" if attempt.run_id else ""
        say(f"The last attempt stopped at {attempt.stopped_at}{passed}{run}.", "yellow")
    for check in (check for check in lineage.checks if not check.passed):
        say(f"{check.name}: {check.detail}", "yellow")


def _local_time(moment: datetime) -> str:
    return f"{moment.astimezone():%Y-%m-%d %H:%M:%S}"


def _abbreviate_list(value: object) -> object:
    """Return a list's length in brackets, and any other value as it is."""
    return f"[{len(value)}]" if isinstance(value, list) else value
