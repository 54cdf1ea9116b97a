"""Running the web page with Dagster's webserver and daemon as child processes, which all start and stop together."""

import json
import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from importlib.resources import as_file, files
from pathlib import Path

from fastapi import FastAPI

from faultbook.web import corrections, keeping, uploads
from faultbook.web.app import create_app
from faultbook.web.server import listening_socket, serving, stop_signal
from rag_assets.automation import unattended_definitions
from rag_assets.commit.state import LibraryState
from rag_assets.defs.dagster_internals import DAEMON_MODULE
from rag_assets.ingest.scan import require_paths
from rag_assets.keeping.lookout import Lookout
from rag_assets.workers.runs import Runs
from rag_query.library import Library
from rag_store.errors import FaultbookError, UsageError
from rag_store.files.atomic import lock_if_free
from rag_store.workspace import Workspace

HOST = "127.0.0.1"
STOPPING_SECONDS = 8


def with_watched_folder(workspace: Workspace, folder: Path | None) -> Workspace:
    """Return the workspace with the folder, if one is given, put first among its watched folders."""
    if folder is None:
        return workspace
    require_paths([folder], workspace.home)
    if not folder.is_dir():
        raise UsageError(f"{folder} is a file; name the folder to watch.")
    return Workspace.open(workspace.home, watch=[folder, *workspace.settings.watch])


def run_services(
    workspace: Workspace, host: str, port: int, dagster_port: int, on_ready: Callable[[str, list[str]], None]
) -> None:
    """Run the web page and Dagster until a signal to stop.

    Once all is up, `on_ready` is called with the page's address and the watched folders.
    """
    unattended_definitions(workspace.settings)  # a wrong schedule is refused here, and not in a log
    watched = [str(path.expanduser().resolve()) for path in workspace.settings.watch]
    folders = list(
        dict.fromkeys([*watched, *(root.path for root in LibraryState.committed(workspace).roots if root.whole)])
    )
    workspace.home.mkdir(parents=True, exist_ok=True)
    stop = stop_signal()
    with ExitStack() as stack:
        if not stack.enter_context(lock_if_free(workspace.home / "up.lock")):
            raise FaultbookError(f"`faultbook up` is already running on {workspace.home}.")
        listening_socket(HOST, dagster_port, "--dagster-port").close()
        library = stack.enter_context(
            Library(workspace.home, watch=watched, dagster_url=f"http://{HOST}:{dagster_port}")
        )
        address = stack.enter_context(serving(app_for(library, folders), host, port))
        Runs(workspace).close()  # creates Dagster's databases; two processes that do so at once collide
        home = str(workspace.home)
        environment = os.environ | {
            "DAGSTER_HOME": home,
            "FAULTBOOK_HOME": home,
            "FAULTBOOK_WATCH": json.dumps(watched),
        }
        location = stack.enter_context(as_file(files("rag_assets.defs") / "workspace.yaml"))
        shared_options = ["-w", str(location), "--code-server-log-level", "error"]
        commands = {
            "webserver": [
                "dagster_webserver",
                "-h",
                HOST,
                "-p",
                str(dagster_port),
                "--dagster-log-level",
                "error",
                *shared_options,
            ],
            "daemon": [DAEMON_MODULE, "run", "--log-level", "warning", *shared_options],
        }
        children = stack.enter_context(_child_processes(commands, environment))
        is_ready = False
        while not stop.wait(0.2):
            if ended := [name for name, child in children.items() if child.poll() is not None]:
                raise FaultbookError(f"Dagster's {ended[0]} ended with status {children[ended[0]].returncode}.")
            if not is_ready and (is_ready := _is_listening(dagster_port)):
                on_ready(address, folders)


def _is_listening(port: int) -> bool:
    with socket.socket() as client:
        return client.connect_ex((HOST, port)) == 0


def app_for(library: Library, folders: list[str]) -> FastAPI:
    """Return the web application with corrections, removals and, where there is a folder for them, uploads.

    Uploads go to the first folder that the user chose to watch, or else to the only one there is.
    """
    app = create_app(library)
    app.state.can_correct = True
    app.state.lookout = Lookout(library, list(map(Path, folders)))
    app.include_router(corrections.router)
    app.include_router(keeping.router)
    if library.workspace.settings.watch or len(folders) == 1:
        app.state.uploads = uploads.Uploads(Path(folders[0]))
        app.include_router(uploads.router)
    return app


@contextmanager
def _child_processes(
    commands: dict[str, list[str]], environment: dict[str, str]
) -> Iterator[dict[str, subprocess.Popen[bytes]]]:
    """Start each command as a Python module, yield the processes by name, and stop them when the block ends.

    Each leads a process group, which holds its code server, its runs and their workers.
    """
    children = {
        name: subprocess.Popen(
            [sys.executable, "-P", "-m", *command],
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=2,
            start_new_session=True,
        )
        for name, command in commands.items()
    }
    try:
        yield children
    finally:
        for child in children.values():
            child.terminate()
        deadline = time.monotonic() + STOPPING_SECONDS
        for child in children.values():
            with suppress(subprocess.TimeoutExpired):
                child.wait(max(0, deadline - time.monotonic()))
            with suppress(ProcessLookupError):  # as with any crash, a batch under way loses nothing
                os.killpg(child.pid, signal.SIGKILL)
            child.wait()
