"""Kills `faultbook ingest` at random moments, and checks that the library answers after each and ends complete.

python scripts/kill_ingest.py [KILLS [SEED]]
"""

import os
import random
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import dagster as dg

from faultbook.cli.demo import SAMPLES
from rag_assets.ingest.batch import ingest
from rag_query import Library

PROGRAM = Path(sys.executable).with_name("faultbook")
STOPS = {
    "kill -9 of the batch": lambda pid: os.kill(pid, signal.SIGKILL),
    "kill -9 of all its processes": lambda pid: os.killpg(pid, signal.SIGKILL),
    "Ctrl-C": lambda pid: os.killpg(pid, signal.SIGINT),
}


def change_something(folder: Path, rng: random.Random) -> None:
    """Write two random notes in the folder, then delete or rename one note."""

    def some_path() -> Path:
        return folder / f"note-{rng.randrange(8)}.md"

    for _ in range(2):
        number = rng.randrange(1000, 9999)
        some_path().write_text(f"Case KX-{number}\n\n| Pin | Crack (mm) |\n|-|-|\n| P1 | {number} |\n| P2 | 5 |\n")
    victim = rng.choice(sorted(folder.glob("note-*")))
    victim.unlink() if rng.random() < 0.5 else victim.replace(some_path())


def library_contents(home: Path) -> tuple[object, ...]:
    """Return the library's documents, chunks and tables, without the fields that differ from run to run."""
    with Library(home) as library:
        documents = [document.model_dump(exclude={"run_id", "stamp"}) for document in library.documents()]
        return documents, library.chunks(), library.tables()


def require(condition: bool, failure: str) -> None:
    """Exit with the failure message unless the condition holds."""
    if not condition:
        sys.exit(f"FAILED: {failure}")


def main(base: Path, kills: int = 30, seed: int = 1) -> None:
    """Kill `kills` ingests in a workspace under `base`, then compare the result with a clean run's."""
    # Commits and pruning then happen all through a batch, and so get their share of the kills.
    os.environ.update(FAULTBOOK_COMMIT_SECONDS="0", FAULTBOOK_GRACE_SECONDS="0")
    rng, home, folder = random.Random(seed), base / "home", Path(shutil.copytree(SAMPLES, base / "reports"))
    ingest([folder], home)
    change_something(folder, rng)
    started = time.monotonic()
    subprocess.run([PROGRAM, "ingest", folder, "--home", home], capture_output=True, check=True)
    usual_seconds, done = time.monotonic() - started, 0
    while done < kills:
        change_something(folder, rng)
        stop_name, moment = rng.choice(list(STOPS)), rng.uniform(0.5, 1.5 * usual_seconds)
        command = [PROGRAM, "ingest", folder, "--home", home]
        with subprocess.Popen(
            command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, start_new_session=True
        ) as batch:
            try:
                require(batch.wait(moment) == 0, "a batch that was left alone failed")
                continue
            except subprocess.TimeoutExpired:
                STOPS[stop_name](batch.pid)
        with Library(home) as library:
            answer = library.ask("What voltage was measured on the shaft?")
        done += 1
        print(f"{done}: {stop_name} after {moment:.1f} s; the library answers {answer.value}", flush=True)
        require(answer.value == "38 V", "the answer is wrong")
    require(ingest([folder], home).ok and ingest([folder], base / "clean").ok, "the last ingest failed")
    require(library_contents(home) == library_contents(base / "clean"), "the library differs from a clean run's")
    stored = [{path.name for path in (workspace / "versions").iterdir()} for workspace in (home, base / "clean")]
    require(stored[0] == stored[1] and not any(home.rglob("*.partial*")), "files are left over")
    with dg.DagsterInstance.from_config(str(home)) as instance:
        require(all(run.is_finished for run in instance.get_runs()), "a Dagster run is left open")
    print("The final state equals a clean run's.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), *map(int, sys.argv[1:]))
