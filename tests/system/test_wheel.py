"""The package as users get it: a wheel in an environment of its own, with no extras, away from the checkout."""

import json
import os
import shutil
import signal
import subprocess
import sysconfig
import zipfile
from contextlib import suppress
from pathlib import Path

import httpx
from support.documents import write_note
from support.helpers import PROJECT
from support.processes import free_port, program, running


def borrow_bytecode(environment):
    """Spare the new environment compiling what this one has. Python ignores bytecode that is not of the source beside it."""
    ours, [theirs] = Path(sysconfig.get_path("purelib")), environment.glob("lib/*/site-packages")
    for compiled in ours.rglob("__pycache__"):
        if (target := theirs / compiled.relative_to(ours)).parent.is_dir():
            with suppress(OSError):  # links cannot cross file systems
                shutil.copytree(compiled, target, copy_function=os.link)


def test_the_wheel_runs_demo_ingest_ask_and_up(tmp_path, folder, monkeypatch):
    monkeypatch.delenv("PYTHONPATH", raising=False)
    monkeypatch.setenv("FAULTBOOK_WORKERS", "1")
    (empty := tmp_path / "empty").mkdir()
    environment = tmp_path / "environment"
    faultbook = environment / "bin" / "faultbook"

    def run(*command):
        done = subprocess.run(list(map(str, command)), cwd=empty, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    run(program("uv"), "build", "--wheel", "--out-dir", tmp_path / "dist", PROJECT)
    run(program("uv"), "venv", "--python", program("python"), environment)
    [wheel] = (tmp_path / "dist").glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        assert "faultbook/py.typed" in archive.namelist()
    run(program("uv"), "pip", "install", "--python", environment, "--constraint", PROJECT / "constraints.txt", wheel)
    assert list(environment.glob("lib/*/site-packages/torch")) == []
    borrow_bytecode(environment)

    assert "page" in run(faultbook, "demo")
    run(faultbook, "ingest", write_note(folder / "note.txt", "KX-1001", "The crack was 11 mm long.").parent)
    assert json.loads(run(faultbook, "ask", "How long was the crack?", "--json"))["value"] == "11 mm"

    port, dagster_port = free_port(), free_port()
    command = [faultbook, "up", folder, "--port", port, "--dagster-port", dagster_port]
    with running(*command, options={"stdout": subprocess.PIPE, "cwd": empty}) as up:
        try:
            assert str(port).encode() in up.stdout.readline()
            with httpx.Client(trust_env=False, timeout=120) as client:
                assert "note.txt" in client.get(f"http://127.0.0.1:{port}/library").text
                assert client.get(f"http://127.0.0.1:{port}/static/style.css").is_success
                assets = {"query": "{assetNodes {assetKey {path}}}"}
                assert "indexed_chunks" in client.post(f"http://127.0.0.1:{dagster_port}/graphql", json=assets).text
        finally:
            os.kill(up.pid, signal.SIGTERM)
            status = up.wait(60)
    assert status == 0
