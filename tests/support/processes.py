"""Servers and other long-lived processes that tests start."""

import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path


def program(name):
    return str(Path(sys.executable).with_name(name))


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def is_listening(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


def eventually(find, seconds=180):
    """The first true result. The limit only keeps a broken test from hanging."""
    deadline = time.monotonic() + seconds
    while not (found := find()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.1)
    return found


def kill_group(process):
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()


@contextmanager
def running(*command, options=None, **variables):
    environment = os.environ | {name: str(value) for name, value in variables.items()}
    with subprocess.Popen(list(map(str, command)), env=environment, start_new_session=True, **options or {}) as process:
        try:
            yield process
        finally:
            kill_group(process)
