"""Timing an ingest and questions on this machine, in a workspace that is thrown away."""

import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from faultbook.probes import prepare_models
from rag_query.evaluation.questions import read_questions
from rag_query.library import Library
from rag_store.catalog.reader import EmptyWorkspace
from rag_store.errors import FaultbookError
from rag_store.records import Record
from rag_store.workspace import Workspace

COLD_RUNS = 3
QUESTIONS = (
    "What was the cause of the failure?",
    "How many hours had the bearing run?",
    "What was the highest temperature?",
    "What was recommended?",
    "Which material was the shaft made of?",
)


class Measure(Record):
    """One figure of the benchmark, with its unit."""

    name: str
    value: float
    unit: str


def measure(paths: Sequence[Path], question_file: Path | None = None) -> Iterator[Measure]:
    """Ingest the paths into a scratch workspace, ask questions of it, and yield the measures.

    Settings come from the environment alone. A process's time includes its start.
    """
    with tempfile.TemporaryDirectory(prefix="faultbook-benchmark-") as home:
        prepare_models(Workspace.open(home))
        ingest_arguments = ["ingest", "--home", home, "--", *map(str, paths)]
        seconds, problems = _time_command(ingest_arguments)
        with Library(home) as library:
            try:
                yield from _ingest_measures(library, seconds)
            except EmptyWorkspace:
                raise FaultbookError(f"Nothing could be ingested. {problems}") from None
            yield Measure(name="ingest, peak memory of one process", value=_peak_mb(of_children=True), unit="MB")
            yield Measure(name="ingest again, unchanged", value=_time_command(ingest_arguments)[0], unit="s")
            file_questions = read_questions(question_file, library.documents()) if question_file else []
            questions = [entry.question for entry in file_questions] or QUESTIONS
            cold_seconds = [
                _time_command(["ask", "--home", home, "--", question])[0] for question in questions[:COLD_RUNS]
            ]
            yield Measure(name="cold question, median", value=statistics.median(cold_seconds), unit="s")
            yield from _warm_question_measures(library, questions)


def _time_command(arguments: list[str]) -> tuple[float, str]:
    """Run a faultbook command in a new process, and return its seconds and its standard error."""
    started = time.perf_counter()
    process = subprocess.run(
        [sys.executable, "-P", "-m", "faultbook", *arguments], capture_output=True, text=True, check=False
    )
    return time.perf_counter() - started, process.stderr.strip()


def _peak_mb(*, of_children: bool) -> float:
    """Return the most memory that this process or one of its children has had, or NaN on Windows, which does not say."""
    if sys.platform == "win32":
        return float("nan")
    import resource

    who = resource.RUSAGE_CHILDREN if of_children else resource.RUSAGE_SELF
    return resource.getrusage(who).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)


def _ingest_measures(library: Library, seconds: float) -> Iterator[Measure]:
    if not (live := list(library.snapshot().live.values())):
        raise EmptyWorkspace(library.workspace)
    pages = sum(document.pages or 1 for document in live)
    yield Measure(name="documents", value=len(live), unit="")
    yield Measure(
        name="documents that failed",
        value=sum(document.status in ("failed", "blocked") for document in library.documents()),
        unit="",
    )
    yield Measure(name="pages", value=pages, unit="")
    yield Measure(name="chunks", value=library.sql("SELECT count(*) FROM chunks").rows[0][0], unit="")
    yield Measure(name="ingest", value=seconds, unit="s")
    yield Measure(name="ingest, per page", value=1000 * seconds / pages, unit="ms")
    for stage, total in library.sql("SELECT stage, sum(seconds) FROM stages GROUP BY 1 ORDER BY min(started)").rows:
        yield Measure(name=f"ingest, {stage}, over all workers", value=total, unit="s")


def _warm_question_measures(library: Library, questions: Sequence[str]) -> Iterator[Measure]:
    library.warm_up()
    answers = [library.ask(question, explain=True) for question in questions]
    seconds = sorted(answer.seconds for answer in answers)
    yield Measure(name="warm question, median", value=statistics.median(seconds), unit="s")
    yield Measure(name="warm question, slowest", value=seconds[-1], unit="s")
    timings = [answer.explain.timings for answer in answers if answer.explain]
    for step in dict.fromkeys(step for timing in timings for step in timing):
        yield Measure(
            name=f"warm question, {step}, mean",
            value=statistics.mean(timing.get(step, 0) for timing in timings),
            unit="s",
        )
    yield Measure(name="questions, peak memory", value=_peak_mb(of_children=False), unit="MB")
