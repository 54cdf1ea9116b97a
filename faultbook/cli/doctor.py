"""The command `doctor`."""

from typing import Annotated

import typer

from faultbook.cli.options import Home, Json, for_this_workspace
from faultbook.cli.output import print_json, print_table
from rag_store.workspace import Workspace


def doctor(
    mend: Annotated[bool, typer.Option("--mend", help="Rebuild what is damaged, and tidy up after a crash.")] = False,
    home: Home = None,
    as_json: Json = False,
) -> None:
    """Check the settings, models, services and workspace, and say how to mend them."""
    from faultbook.doctor import examine

    findings = list(examine(Workspace.unchecked(home), mend=mend))
    if as_json:
        for finding in findings:
            print_json(finding)
    else:
        print_table(
            ("Part", "State", "Detail"),
            (
                (finding.name, "ok" if finding.ok else "PROBLEM", for_this_workspace(finding.detail))
                for finding in findings
            ),
        )
    if not all(finding.ok for finding in findings):
        raise typer.Exit(1)
