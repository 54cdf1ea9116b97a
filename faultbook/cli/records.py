"""The commands for case records: printing and reviewing them, briefs, and the register of recommendations."""

from pathlib import Path
from typing import Annotated

import typer

from faultbook.cli.cases import CASE_HELP, print_notes
from faultbook.cli.options import Case, Client, DocArgument, From, Home, Json, To
from faultbook.cli.output import print_json, print_table, require_new, say, write_new
from rag_query.cases.export.formats import brief_exporter_for, register_exporter_for
from rag_query.cases.findings import fact_text
from rag_query.cases.record import FIELD_NAMES, CaseRecord
from rag_query.filters import filters_of
from rag_query.formatting import format_place
from rag_query.library import Library
from rag_store.case_records import Progress
from rag_store.errors import UsageError

Author = Annotated[str | None, typer.Option(help="Who says so; your login by default.", metavar="NAME")]


def facts(doc: DocArgument = None, home: Home = None, as_json: Json = False) -> None:
    """Print the case record of one document, or of each, with its sources and the state of its review."""
    with Library(home) as library:
        for record in library.records(doc):
            print_json(record) if as_json else _print_record(record)


def _print_record(record: CaseRecord) -> None:
    say(f"{record.file}: {f'approved by {record.reviewed_by}' if record.reviewed_by else record.review}", "bold")
    rows: list[tuple[object, ...]] = []
    for field, name in FIELD_NAMES.items():
        found = [] if field in ("kind", "title") else record.facts_of(field)
        rows += [] if found or not getattr(record, field, None) else [(name, getattr(record, field), "", "")]
        for place, fact in enumerate(found):
            source = format_place(fact.file, [fact.page], fact.locator) if fact.locator else ""
            sureness = (
                f"correction {fact.correction}"
                if fact.correction
                else fact.confidence and f"{min(fact.confidence, 0.99):.0%}"
            )
            rows.append(("" if place else name, fact_text(fact), source, sureness))
    print_table(("Field", "Value", "Source", "Confidence"), rows)


def review(
    case: Annotated[str | None, typer.Argument(help=CASE_HELP)] = None,
    approve: Annotated[bool, typer.Option("--approve", help="Accept the whole record as it stands.")] = False,
    accept: Annotated[list[str] | None, typer.Option(help="Accept one field.", metavar="FIELD")] = None,
    reopen: Annotated[bool, typer.Option("--reopen", help="Withdraw every acceptance.")] = False,
    author: Author = None,
    home: Home = None,
    as_json: Json = False,
) -> None:
    """List the unreviewed records, least sure first, or show, approve or reopen one."""
    from rag_assets.corrections import reviewing

    if (actions := approve + bool(accept) + reopen) > (case is not None):
        raise UsageError("Give a CASE and one of --approve, --accept and --reopen.")
    with Library(home) as library:
        if case is None:
            queue = library.review_queue()
            for summary in queue * as_json:
                print_json(summary)
            rows = [(row.name, row.title, f"{row.confidence:.0%}", len(row.open_fields)) for row in queue]
            return None if as_json else print_table(("Case", "Title", "Least confidence", "Open fields"), rows)
        if reopen:
            reviewing.reopen(case, home, author=author)
        elif actions:
            reviewing.approve(case, home, fields=accept or (), author=author)
        record = library.record(case)
    return print_json(record) if as_json else _print_record(record)


def brief(
    case: Annotated[list[str], typer.Argument(help=CASE_HELP, metavar="CASE")],
    out: Annotated[list[Path] | None, typer.Option(help="Write a .docx, .pdf or .md.", metavar="FILE")] = None,
    home: Home = None,
    as_json: Json = False,
) -> None:
    """Put a case on one or two cited pages: what happened, the cause, measurements, recommendations and precedents."""
    from rag_query.cases.export.briefs import lines_of

    exporters = {path: brief_exporter_for(str(path)) for path in require_new(out or [])}
    with Library(home) as library:
        result = library.brief(" ".join(case))
    for path, export in exporters.items():
        write_new(path, export(result))
    if as_json:
        print_json(result)
    elif not exporters:
        for line in lines_of(result):
            if line.style in ("title", "heading"):
                say("\n" * (line.style == "heading") + line.text, "bold")
            else:
                say("- " * (line.style == "item") + line.name + line.text)


def recommendations(
    target: Annotated[
        str | None, typer.Option("--set", help="Give this one the --status, --owner or --note.", metavar="ID")
    ] = None,
    status: Annotated[Progress | None, typer.Option(help="Only those with this status.")] = None,
    owner: Annotated[str | None, typer.Option(help="Only those with this owner.", metavar="NAME")] = None,
    note: Annotated[str | None, typer.Option(help="With --set: a remark.")] = None,
    author: Author = None,
    case: Case = None,
    client: Client = None,
    first: From = None,
    last: To = None,
    out: Annotated[Path | None, typer.Option(help="Write a .xlsx.", metavar="FILE")] = None,
    home: Home = None,
    as_json: Json = False,
) -> None:
    """List the recommendations of all cases, with those that recur grouped, or set one's status and owner."""
    if target is not None:
        from rag_assets.corrections.reviewing import track

        done = track(target, home, status=status, owner=owner, note=note, author=author)
        return print_json(done) if as_json else say(f"{target} is {done.status}, and {done.owner or 'nobody'} owns it.")
    if note is not None:
        raise UsageError("--note goes with --set ID.")
    export = register_exporter_for(str(require_new([out])[0])) if out else None
    with Library(home) as library:
        filters = filters_of(None, case, client, first, last, None)
        register = library.recommendations(filters, status=status, owner=owner)
    if out and export:
        write_new(out, export(register))
    for row in register.recommendations * as_json:
        print_json(row)
    if not as_json and not out:
        rows = [
            (
                row.recommendation_id,
                f"{row.group} ({row.recurs} cases)" if row.recurs > 1 else "",
                f"{row.name} ({row.review})",
                ": ".join(filter(None, [row.label, row.text])),
                row.status,
                row.owner,
            )
            for row in register.recommendations
        ]
        print_table(("Id", "Group", "Case", "Recommendation", "Status", "Owner"), rows)
    return print_notes(register.notes, as_json=as_json)
