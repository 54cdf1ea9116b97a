"""The commands that run until they are stopped: `up` and `worker`."""

import os
from pathlib import Path
from typing import Annotated

import typer

from faultbook.cli.options import Home, Host, Port
from faultbook.cli.output import say
from rag_store.errors import needing_extra
from rag_store.workspace import Workspace


def up(
    folder: Annotated[Path | None, typer.Argument(help="A folder to watch, besides those already ingested.")] = None,
    port: Port = 8000,
    host: Host = "127.0.0.1",
    dagster_port: Annotated[int, typer.Option(min=1, max=65535, help="The port of Dagster's UI.", metavar="N")] = 3000,
    home: Home = None,
) -> None:
    """Keep the library current and serve the web page, with upload and Dagster's UI, until Ctrl-C."""
    from faultbook.up import HOST, run_services, with_watched_folder

    workspace = with_watched_folder(Workspace.open(home), folder)

    def announce(address: str, folders: list[str]) -> None:
        say(f"Faultbook: {address}", "bold")
        say(f"Dagster: http://{HOST}:{dagster_port}", "bold")
        say(f"Watching: {', '.join(folders) or 'nothing yet; name a folder, or ingest one'}")
        say("Ctrl-C stops everything.", "dim")

    run_services(workspace, host, port, dagster_port, announce)


def worker(
    processes: Annotated[
        int | None, typer.Option(min=1, help="How many; one per core by default.", metavar="N")
    ] = None,
    home: Home = None,
) -> None:
    """Read documents for the batches of a shared workspace, as a Celery worker."""
    from rag_assets.workers.local_runs import ONE_THREAD
    from rag_store.settings import usable_cores

    os.environ.update(ONE_THREAD | dict(os.environ))
    with needing_extra("celery"):
        from rag_assets.workers.celery_worker import serve
    serve(Workspace.open(home), processes or usable_cores())
