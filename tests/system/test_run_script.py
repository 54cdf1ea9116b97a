"""run.py with the real installers, on a project so small that installing it takes seconds."""

import os
import shutil
import subprocess
import sys

from support.helpers import PROJECT

PYPROJECT = """
[build-system]
requires = ["hatchling"]
build-backend = "hatchling.build"

[project]
name = "faultbook"
version = "1"
scripts = { faultbook = "faultbook:main" }
optional-dependencies = { eval = ["six"], celery = ["vine"], dev = ["faultbook[celery,eval]", "pytest"] }
"""
PROGRAM = """
from importlib.util import find_spec

def main():
    print([name for name in ("six", "vine", "pytest") if find_spec(name)])
"""


def test_each_command_installs_what_it_needs_once_and_shows_its_progress(tmp_path):
    for name in ("run.py", "constraints.txt"):
        shutil.copy(PROJECT / name, tmp_path)
    (tmp_path / "pyproject.toml").write_text(PYPROJECT)
    (tmp_path / "faultbook").mkdir()
    (tmp_path / "faultbook" / "__init__.py").write_text(PROGRAM)
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}

    def run(*arguments):
        command = [sys.executable, "run.py", *arguments]
        done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip(), done.stderr

    printed, progress = run("demo")
    assert printed == "[]"
    shown = ["Step 1 of 3", "Step 2 of 3", "Successfully installed uv", "Step 3 of 3", "+ faultbook==1"]
    assert [text for text in shown if text not in progress] == []
    assert run("ask") == ("[]", "")

    assert run("eval")[0] == "['six']"
    assert run("eval") == ("['six']", "")

    assert run("test", "--version")[0].startswith("pytest")
    assert run("test", "--version")[1] == ""
    assert run("demo") == run("worker") == ("['six', 'vine', 'pytest']", "")

    (tmp_path / "pyproject.toml").write_text(PYPROJECT.replace('version = "1"', 'version = "2"'))
    assert "+ faultbook==2" in run("demo")[1]
