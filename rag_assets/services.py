"""Dagster's webserver and daemon, as children that start and stop together."""

import json
import os
import signal
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from importlib.resources import as_file, files
from pathlib import Path

from rag_assets.defs.unattended import unattended_definitions
from rag_assets.ingest.runs import open_instance
from rag_assets.ingest.scan import require_paths
from rag_assets.ingest.state import LibraryState
from rag_store.errors import FaultbookError, UsageError
from rag_store.files import if_free
from rag_store.workspace import Workspace

HOST = "127.0.0.1"
STOPPING_SECONDS = 8


def watching(workspace: Workspace, folder: Path | None) -> Workspace:
    if folder is None:
        return workspace
    require_paths([folder], workspace.home)
    if not folder.is_dir():
        raise UsageError(f"{folder} is a file; name the folder to watch.")
    return Workspace.open(workspace.home, watch=[folder, *workspace.settings.watch])


def run_services(workspace: Workspace, dagster_port: int, on_ready: Callable[[list[str]], None]) -> None:
    """Until a signal to stop. `on_ready` hears the watched folders once the UI answers."""
    unattended_definitions(workspace.settings)  # a wrong schedule is refused here, and not in a log
    watched = [str(path.expanduser().resolve()) for path in workspace.settings.watch]
    folders = [*watched, *(root.path for root in LibraryState.committed(workspace).roots if root.whole)]
    workspace.home.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        if not stack.enter_context(if_free(workspace.home / "up.lock")):
            raise FaultbookError(f"`faultbook up` is already running on {workspace.home}.")
        _require_free(dagster_port)
        open_instance(workspace).dispose()  # two processes that create its databases at once collide
        stop = _stop_signal()
        home = str(workspace.home)
        environment = os.environ | {
            "DAGSTER_HOME": home,
            "FAULTBOOK_HOME": home,
            "FAULTBOOK_WATCH": json.dumps(watched),
        }
        location = stack.enter_context(as_file(files("rag_assets.defs") / "workspace.yaml"))
        shared = ["-w", str(location), "--code-server-log-level", "error"]
        commands = {
            "webserver": [
                "dagster_webserver",
                "-h",
                HOST,
                "-p",
                str(dagster_port),
                "--dagster-log-level",
                "error",
                *shared,
            ],
            "daemon": ["dagster._daemon", "run", "--log-level", "warning", *shared],
        }
        children = stack.enter_context(_children(commands, environment))
        is_ready = False
        while not stop.wait(0.2):
            if ended := [name for name, child in children.items() if child.poll() is not None]:
                raise FaultbookError(f"Dagster's {ended[0]} ended with status {children[ended[0]].returncode}.")
            if not is_ready and (is_ready := _is_listening(dagster_port)):
                on_ready(list(dict.fromkeys(folders)))


def _is_listening(port: int) -> bool:
    with socket.socket() as client:
        return client.connect_ex((HOST, port)) == 0


def _require_free(port: int) -> None:
    try:
        socket.create_server((HOST, port)).close()
    except OSError as error:
        raise FaultbookError(
            f"Cannot use port {port}: {error.strerror}. Choose another with --dagster-port."
        ) from error


def _stop_signal() -> threading.Event:
    stop = threading.Event()
    under_nohup = signal.getsignal(signal.SIGHUP) == signal.SIG_IGN
    for number in (signal.SIGINT, signal.SIGTERM, *([] if under_nohup else [signal.SIGHUP])):
        signal.signal(number, lambda *_: stop.set())
    return stop


@contextmanager
def _children(
    commands: dict[str, list[str]], environment: dict[str, str]
) -> Iterator[dict[str, subprocess.Popen[bytes]]]:
    """Each leads a process group, which holds its code server, its runs and their workers."""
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
            with suppress(ProcessLookupError):  # a batch under way loses nothing by this, as by any crash
                os.killpg(child.pid, signal.SIGKILL)
            child.wait()
