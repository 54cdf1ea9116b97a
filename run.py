"""Sets up .venv if it is missing or out of date, then runs a command in it.

python3 run.py test [PYTEST ARGUMENTS]    the tests
python3 run.py lint                       ruff, mypy and import-linter
python3 run.py demo                       or any other faultbook command
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

PROJECT = Path(__file__).resolve().parent
ENVIRONMENT = PROJECT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
LINTERS = [["ruff", "check", "."], ["ruff", "format", "--check", "."], ["mypy"], ["lint-imports"]]


def run(program: str, *arguments: str, folder: Path = PROJECT) -> None:
    if status := subprocess.call([str(PROGRAMS / program), *arguments], cwd=folder):
        sys.exit(status)


def set_up() -> None:
    inputs = [str(PROJECT).encode(), *((PROJECT / name).read_bytes() for name in ("pyproject.toml", "constraints.txt"))]
    wanted, stamp = hashlib.sha256(b"".join(inputs)).hexdigest(), ENVIRONMENT / "installed"
    if stamp.exists() and stamp.read_text() == wanted:
        return
    print("Installing into .venv; the first time takes a few minutes.", file=sys.stderr)
    if not (ENVIRONMENT / "pyvenv.cfg").exists():
        venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    run("python", "-m", "pip", "install", "--quiet", "--constraint", "constraints.txt", "uv")
    # Without compiled bytecode, every start of a worker takes twice as long.
    options = ["--quiet", "--python", str(ENVIRONMENT), "--compile-bytecode", "--constraint", "constraints.txt"]
    run("uv", "pip", "install", *options, "--editable", ".[dev]")
    stamp.write_text(wanted)


def main(arguments: list[str]) -> None:
    if sys.version_info < (3, 11):  # noqa: UP036 (this script runs before anything has checked the version)
        sys.exit("Faultbook needs Python 3.11 or later.")
    if not arguments:
        sys.exit(__doc__)
    set_up()
    if arguments[0] == "test":
        run("python", "-m", "pytest", *arguments[1:])
    elif arguments[0] == "lint":
        for linter in LINTERS:
            run(*linter)
    else:
        run("faultbook", *arguments, folder=Path.cwd())


if __name__ == "__main__":
    main(sys.argv[1:])
