"""The entry point."""

import io
import logging
import os
import sys
from collections.abc import Callable
from typing import cast

import typer

from rag_assets.cli.benchmark import benchmark
from rag_assets.cli.correct import correct
from rag_assets.cli.demo import demo
from rag_assets.cli.doctor import doctor
from rag_assets.cli.evaluate import evaluate
from rag_assets.cli.ingest import ingest, remove
from rag_assets.cli.up import up, worker
from rag_query.cli import COMMANDS
from rag_query.cli.output import say
from rag_store.errors import FaultbookError, UsageError

app = typer.Typer(
    help="Ask questions of failure-analysis reports and get answers that cite the page.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in cast(
    list[Callable[..., None]], [demo, ingest, remove, *COMMANDS, correct, up, worker, doctor, benchmark]
):
    app.command()(command)
app.command("eval")(evaluate)


class _ToStandardError(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(record.getMessage(), "yellow", stderr=True)


def main() -> None:
    log = logging.getLogger("faultbook")
    log.handlers, log.propagate = [_ToStandardError()], False
    os.environ.setdefault("GRPC_VERBOSITY", "NONE")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a console may lack µ or a quotation mark
    try:
        app(prog_name="faultbook")
    except (FaultbookError, OSError) as error:
        say(error, "red", stderr=True)
        sys.exit(2 if isinstance(error, UsageError) else 1)
