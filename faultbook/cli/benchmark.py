"""The command `benchmark`."""

from pathlib import Path
from typing import Annotated

import typer

from faultbook.cli.demo import SAMPLES
from faultbook.cli.options import Json
from faultbook.cli.output import print_json, say


def benchmark(
    paths: Annotated[list[Path] | None, typer.Argument(help="Files and folders; the samples by default.")] = None,
    questions: Annotated[
        Path | None, typer.Option(help="A question file, as for eval.", metavar="FILE", exists=True)
    ] = None,
    as_json: Json = False,
) -> None:
    """Print the time of each stage and the peak memory, for an ingest and for questions, in a scratch workspace."""
    from faultbook.benchmark import measure

    for result in measure(paths or [SAMPLES], questions):
        digits = 2 if result.unit == "s" else 0
        print_json(result) if as_json else say(f"{result.name:<48}{result.value:>10,.{digits}f} {result.unit}")
