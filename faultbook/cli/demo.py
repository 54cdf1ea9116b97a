"""The command `demo`."""

import shlex
import shutil
import sys
from pathlib import Path
from typing import Annotated

import typer

import rag_assets
from faultbook.cli.ask import print_answer
from faultbook.cli.ingest import ingest_with_progress, print_report
from faultbook.cli.options import Json
from faultbook.cli.output import print_json, say
from faultbook.cli.serve import serve
from rag_query.library import Library
from rag_store.workspace import Workspace

SAMPLES = Path(rag_assets.__file__).with_name("samples")
SAMPLE_QUESTIONS = SAMPLES.with_name("sample_questions.jsonl")
QUESTIONS = {
    "A fact": "How many hours had bearing BRG-6319 run when it failed?",
    "A calculation on a table": "What is the average dedendum wear of the teeth?",
    "A refusal, where the reports do not say": "What did the new gearbox cost?",
    "A precedent": "Have we seen electrical erosion before?",
}


def demo(
    home: Annotated[Path, typer.Option(help="The demo's own workspace.", metavar="DIR")] = Path("faultbook_demo"),
    as_json: Json = False,
) -> None:
    """Ingest three invented sample reports into a workspace of their own, and ask about them."""
    from faultbook.probes import prepare_models

    prepare_models(Workspace.open(home))
    report = ingest_with_progress([SAMPLES], home)
    if not as_json or not report.ok:
        print_report(report)
    if not report.ok:
        raise typer.Exit(1)
    with Library(home) as library:
        for kind, question in QUESTIONS.items():
            answer = library.ask(question)
            if as_json:
                print_json(answer)
            else:
                say(f"\n{kind}: {question}", "italic")
                print_answer(answer)
    if not as_json:
        program = "faultbook" if shutil.which("faultbook") else shlex.quote(sys.argv[0])
        home_option = f"--home {shlex.quote(str(home))}"
        say("\nTry next:", "bold")
        say(f'  {program} ask {home_option} "What voltage was measured on the shaft?"')
        say(f"  {program} serve {home_option}    # the web page")
        say(f"  {program} eval {home_option} {shlex.quote(str(SAMPLE_QUESTIONS))}")
        say(f"  {program} ingest FOLDER    # your own reports, into ./dagster_home")
        if sys.stdin.isatty() and typer.confirm("\nServe the web page with these reports now?", default=True):
            serve(home=home)
