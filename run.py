"""Sets up .venv if it is missing or out of date, then runs a command in it.

python3 run.py test [PYTEST ARGUMENTS]    the tests
python3 run.py test --quick               the unit tests and most integration tests
python3 run.py test --record-stages       records the stages' outputs, after a stage's version was raised
python3 run.py lint                       ruff, mypy and import-linter
python3 run.py demo                       or any other faultbook command
"""

from __future__ import annotations  # so that an older Python gets as far as being told so

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path
from typing import TextIO

PROJECT = Path(__file__).resolve().parent
ENVIRONMENT = PROJECT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
LINTERS = [["ruff", "check", "."], ["ruff", "format", "--check", "."], ["mypy"], ["lint-imports"]]
EXTRAS = {"test": "dev", "lint": "dev", "eval": "eval", "worker": "celery"}  # by the command that needs each
FULLEST_EXTRA = "dev"  # it includes the others


def run(program: str, *arguments: str, folder: Path = PROJECT, output: TextIO | None = None) -> None:
    if status := subprocess.call([str(PROGRAMS / program), *arguments], cwd=folder, stdout=output):
        sys.exit(status)


def say(text: str) -> None:
    print(f"==> {text}", file=sys.stderr, flush=True)


def set_up(command: str) -> None:
    """Install what the command needs, unless the stamp shows that it is there. It holds a hash, then the extras."""
    inputs = [str(PROJECT).encode(), *((PROJECT / name).read_bytes() for name in ("pyproject.toml", "constraints.txt"))]
    digest, stamp = hashlib.sha256(b"".join(inputs)).hexdigest(), ENVIRONMENT / "installed"
    stamped = stamp.read_text().split() if stamp.exists() else []
    installed = stamped if digest in stamped else []
    extra = EXTRAS.get(command)
    if installed and (extra is None or extra in installed or FULLEST_EXTRA in installed):
        return
    install(extra)
    stamp.write_text(" ".join([*(installed or [digest]), extra or ""]))


def install(extra: str | None) -> None:
    """Progress goes to standard error, which leaves standard output to the command's results."""
    say(f"Step 1 of 3: preparing the environment {ENVIRONMENT}")
    if not (ENVIRONMENT / "pyvenv.cfg").exists():
        venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    say("Step 2 of 3: installing the installer, uv")
    run("python", "-m", "pip", "install", "--constraint", "constraints.txt", "uv", output=sys.stderr)
    what = f"Faultbook with its extra '{extra}'" if extra else "Faultbook"
    say(f"Step 3 of 3: installing {what}. The first time, this takes a few minutes.")
    # Without compiled bytecode, every start of a worker takes twice as long.
    options = ["--python", str(ENVIRONMENT), "--compile-bytecode", "--constraint", "constraints.txt"]
    run("uv", "pip", "install", *options, "--editable", f".[{extra}]" if extra else ".", output=sys.stderr)
    say("Installed.")


def main(arguments: list[str]) -> None:
    if not (3, 11) <= sys.version_info < (3, 15):
        sys.exit("Faultbook needs a Python from 3.11 to 3.14.")
    if not arguments:
        sys.exit(__doc__)
    set_up(arguments[0])
    if arguments[0] == "test":
        run("python", "-m", "pytest", *arguments[1:])
    elif arguments[0] == "lint":
        for linter in LINTERS:
            run(*linter)
    else:
        run("faultbook", *arguments, folder=Path.cwd())


if __name__ == "__main__":
    main(sys.argv[1:])
