"""The commands `audit` and `feedback`."""

from pathlib import Path
from typing import Annotated

import typer

from faultbook.cli.options import Case, Doc, Home, Json
from faultbook.cli.output import print_json, print_table, require_new, write_new
from rag_query.filters import filters_of
from rag_query.library import Library
from rag_store.errors import UsageError
from rag_store.team_records import Action, Asking
from rag_store.workspace.audit import AuditFilter

SHOWN_ENTRIES = 50


def audit(
    who: Annotated[str | None, typer.Option(help="Only this person's.", metavar="NAME")] = None,
    action: Annotated[Action | None, typer.Option(help="Only this kind of deed.", metavar="WORD")] = None,
    about: Annotated[str | None, typer.Option(help="Only those whose subject has this.", metavar="TEXT")] = None,
    first: Annotated[str | None, typer.Option("--from", help="On or after this day or year.", metavar="DATE")] = None,
    last: Annotated[str | None, typer.Option("--to", help="On or before this day or year.", metavar="DATE")] = None,
    limit: Annotated[int | None, typer.Option(min=1, help="How many; 50 in a table, else all.", metavar="N")] = None,
    out: Annotated[Path | None, typer.Option(help="Write a .csv.", metavar="FILE")] = None,
    home: Home = None,
    as_json: Json = False,
) -> None:
    """List who did what and when, newest first."""
    from rag_assets.team.trail import audit_trail, trail_as_csv

    days = filters_of(None, None, None, first, last, None)
    wanted = AuditFilter(who, action, about, days.date_from, days.date_to)
    entries = audit_trail(home, wanted, limit=limit or (None if out or as_json else SHOWN_ENTRIES))
    if out:
        write_new(require_new([out])[0], trail_as_csv(entries))
    for entry in entries * as_json:
        print_json(entry)
    if not (out or as_json):
        rows = [
            (f"{entry.at.astimezone():%Y-%m-%d %H:%M:%S}", entry.who, entry.action, entry.subject) for entry in entries
        ]
        print_table(("When", "Who", "Did", "About"), rows)


def feedback(
    question: Annotated[str | None, typer.Argument(help="A question whose answer is wrong.")] = None,
    right: Annotated[str | None, typer.Option(help="The right value, or `not found`.", metavar="VALUE")] = None,
    note: Annotated[str | None, typer.Option(help="What is wrong.")] = None,
    doc: Doc = None,
    case: Case = None,
    accept: Annotated[int | None, typer.Option(help="Take this report into the evaluation set.", metavar="N")] = None,
    reject: Annotated[int | None, typer.Option(help="Leave this one out of it.", metavar="N")] = None,
    home: Home = None,
    as_json: Json = False,
) -> None:
    """List the reports of wrong answers, report one, or accept or reject one."""
    from rag_assets.team.feedback import Complaint, flag_answer, judge_feedback

    if [question, accept, reject].count(None) < 2:
        raise UsageError("Give a QUESTION, or one of --accept N and --reject N.")
    with Library(home) as library:
        if question is not None:
            answer = library.ask(question, filters_of(doc, case, None, None, None, None))
            complaint = Complaint(
                question=question,
                given=answer.value or answer.answer,
                right_value=right,
                note=note,
                asking=Asking(doc=doc, case=case),
                doc_ids=[citation.doc_id for citation in answer.citations],
            )
            reports = [flag_answer(library, complaint)]
        elif (number := reject if accept is None else accept) is not None:
            reports = [judge_feedback(library, number, accept=accept is not None, right_value=right)]
        else:
            reports = library.feedback()
    for report in reports * as_json:
        print_json(report)
    if not as_json:
        rows = [(row.number, row.question, row.given[:80], row.right_value, row.author, row.state) for row in reports]
        print_table(("N", "Question", "Given", "Right", "By", "State"), rows)
