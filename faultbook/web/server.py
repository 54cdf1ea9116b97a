"""Running the web application beside whatever else the command does."""

import logging
import signal
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import uvicorn
from fastapi import FastAPI

from faultbook.web.network import is_loopback
from rag_query.library import Library
from rag_store.catalog.reader import EmptyWorkspace
from rag_store.errors import FaultbookError, UsageError
from rag_store.workspace.accounts import has_accounts

log = logging.getLogger("faultbook")


def stop_signal() -> threading.Event:
    """Return an event that is set by Ctrl-C, by SIGTERM, and by a closed terminal unless run under nohup."""
    stop, hang_up = threading.Event(), getattr(signal, "SIGHUP", None)
    hang_up_signals = [hang_up] if hang_up and signal.getsignal(hang_up) != signal.SIG_IGN else []
    for number in (signal.SIGINT, signal.SIGTERM, *hang_up_signals):
        signal.signal(number, lambda *_: stop.set())
    return stop


def listening_socket(host: str, port: int, option: str) -> socket.socket:
    """Return a socket that listens on the port, or raise an error that names the `option` for choosing another."""
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise FaultbookError(
            f"Cannot listen on {host}, port {port}: {error.strerror}. Choose another with {option}."
        ) from error


@contextmanager
def serving(app: FastAPI, host: str, port: int) -> Iterator[str]:
    """Serve the application in a thread while the block runs, and yield its address.

    An address other than loopback is refused unless there are accounts or a token.
    """
    library: Library = app.state.library
    if not (is_loopback(host) or library.workspace.settings.token or has_accounts(library.workspace)):
        raise UsageError(
            f"Others can reach {host!r}, so add accounts with `faultbook users add`, "
            "or set FAULTBOOK_TOKEN to a secret of 16 characters or more."
        )
    # With its proxy headers on, uvicorn would hide the address by which a proxy is trusted.
    options: dict[str, Any] = {"proxy_headers": False, "server_header": False, "timeout_graceful_shutdown": 5}
    server = uvicorn.Server(uvicorn.Config(app, log_level="warning", **options))
    with listening_socket(host, port, "--port") as listener:
        threads = [
            threading.Thread(target=server.run, args=([listener],)),
            threading.Thread(target=_warm_up, args=(library,)),
        ]
        for thread in threads:
            thread.start()
        try:
            yield f"http://{f'[{host}]' if ':' in host else host}:{port}"
        finally:
            server.should_exit = True
            for thread in threads:
                thread.join()


def _warm_up(library: Library) -> None:
    try:
        library.warm_up()
    except EmptyWorkspace:
        pass
    except FaultbookError as error:
        log.warning("%s", error)
