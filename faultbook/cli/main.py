"""The entry point of the `faultbook` command."""

import atexit
import gc
import io
import logging
import os
import sys
from collections.abc import Callable

import typer

from faultbook.cli import users
from faultbook.cli.ask import ask, search
from faultbook.cli.attention import attention
from faultbook.cli.backup import backup, restore
from faultbook.cli.benchmark import benchmark
from faultbook.cli.cases import compare, precedents, timeline
from faultbook.cli.chat import chat
from faultbook.cli.correct import correct
from faultbook.cli.demo import demo
from faultbook.cli.doctor import doctor
from faultbook.cli.evaluate import evaluate
from faultbook.cli.ingest import ingest, remove
from faultbook.cli.listings import chunks, docs, figures, sql, tables
from faultbook.cli.options import for_this_workspace
from faultbook.cli.output import say
from faultbook.cli.records import brief, facts, recommendations, review
from faultbook.cli.serve import mcp, serve
from faultbook.cli.show import show
from faultbook.cli.team import audit, feedback
from faultbook.cli.up import up, worker
from rag_store.errors import FaultbookError, UsageError

app = typer.Typer(
    help="Ask questions of failure-analysis reports and get answers that cite the page.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
COMMANDS: list[Callable[..., None]] = [
    demo, ingest, remove, ask, chat, search, precedents, compare, timeline, facts, review, brief, recommendations,
    docs, show, chunks, tables, figures, sql, serve, mcp, correct, up, worker, doctor, benchmark,
    attention, audit, feedback, backup, restore,
]  # fmt: skip
for command in COMMANDS:
    app.command()(command)
app.command("eval")(evaluate)
app.add_typer(users.app, name="users")


class _ToStandardError(logging.Handler):
    """A log handler that prints each message to standard error as plain text."""

    def emit(self, record: logging.LogRecord) -> None:
        say(record.getMessage(), "yellow", stderr=True)


def main() -> None:
    """Run the command. An expected error is printed without a traceback, with status 2 for wrong usage, else 1."""
    log = logging.getLogger("faultbook")
    log.handlers, log.propagate = [_ToStandardError()], False
    os.environ.setdefault("GRPC_VERBOSITY", "NONE")
    gc.set_threshold(50_000)  # a large library's records are many small objects, which each collection goes through
    atexit.register(gc.freeze)  # or Python spends its last second collecting the libraries' objects
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a console may lack µ or a quotation mark
    try:
        app(prog_name="faultbook")
    except (FaultbookError, OSError) as error:
        say(for_this_workspace(error), "red", stderr=True)
        sys.exit(2 if isinstance(error, UsageError) else 1)
