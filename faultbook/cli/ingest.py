"""The commands `ingest` and `remove`."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

from faultbook.cli.options import Home, Json, for_this_workspace
from faultbook.cli.output import print_json, print_table, say
from rag_store.errors import UsageError
from rag_store.language.text import counted

if TYPE_CHECKING:
    from rag_assets.ingest.batch import Report

_ALWAYS_COUNTED = ("added", "updated", "unchanged", "removed", "failed")


def ingest(
    paths: Annotated[list[Path], typer.Argument(help="Files and folders.", metavar="PATH...")],
    case: Annotated[str | None, typer.Option(help="Their case id, which is remembered.", metavar="ID")] = None,
    client: Annotated[str | None, typer.Option(help="Their client id, which is remembered.", metavar="ID")] = None,
    strict: Annotated[bool, typer.Option("--strict", help="Block reports of under 10 pages.")] = False,
    force: Annotated[bool, typer.Option("--force", help="Read them again even if they have not changed.")] = False,
    home: Home = None,
    as_json: Json = False,
) -> None:
    """Add files, and make each folder's documents match the folder."""
    _report_and_exit(
        ingest_with_progress(paths, home, case=case, client=client, strict=strict, force=force), as_json=as_json
    )


def remove(
    docs: Annotated[
        list[str] | None, typer.Argument(help="Documents, or whole source folders.", metavar="DOC...")
    ] = None,
    purge: Annotated[
        bool, typer.Option("--purge", help="Erase every trace from the workspace, with people's work on them.")
    ] = False,
    home: Home = None,
    as_json: Json = False,
) -> None:
    """Take documents out of everything, until their files change or are ingested by name. The files stay."""
    from rag_assets.ingest import removal

    if not docs and not purge:
        raise UsageError("Name the documents to remove.")
    _report_and_exit(removal.remove(docs or [], home, purge=purge), as_json=as_json)


def _report_and_exit(report: "Report", *, as_json: bool) -> None:
    """Print a batch's report and problems, and exit with status 1 if it did not succeed."""
    if as_json:
        for result in report.files:
            print_json(result)
    else:
        print_report(report)
    for problem in report.problems:
        say(for_this_workspace(problem), "red", stderr=True)
    if not report.ok:
        raise typer.Exit(1)


def ingest_with_progress(
    paths: list[Path],
    home: Path | None,
    *,
    case: str | None = None,
    client: str | None = None,
    strict: bool = False,
    force: bool = False,
) -> "Report":
    """Ingest the paths while showing progress on standard error, and return the report."""
    from rag_assets.ingest import batch

    console = Console(stderr=True)
    columns = ("Reading", BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as progress:
        bar = progress.add_task("", total=None)

        def on_progress(done: int, total: int) -> None:
            progress.update(bar, completed=done, total=total)
            if progress.disable and done and done % max(1, total // 10) == 0:
                say(f"Read {done} of {total}", stderr=True)

        return batch.ingest(paths, home, case=case, client=client, strict=strict, force=force, on_progress=on_progress)


def print_report(report: "Report") -> None:
    """Print a table of the files that changed, and the number of files with each result."""
    rows = [
        (
            result.file,
            result.change,
            result.reason or "\n".join(result.attention),
        )
        for result in sorted(report.files, key=lambda result: (result.change, result.file))
        if result.change != "unchanged"
    ]
    if rows:
        print_table(("File", "Result", "Needs attention"), rows)
    counts = Counter(dict.fromkeys(_ALWAYS_COUNTED, 0))
    counts.update(result.change for result in report.files)
    say(", ".join(f"{count} {change}" for change, count in counts.items()), "bold")
    if advised := sum(result.warnings != result.attention and result.change != "unchanged" for result in report.files):
        query = "SELECT file, name, detail FROM checks WHERE NOT passed"
        advice = f'Advice on the length or structure of {counted(advised, "file")}: `faultbook sql "{query}"`'
        say(for_this_workspace(advice), "dim")
