"""Batches whose real stages run in this process, with or without Dagster: quick, and open to a fault at any write."""

import uuid
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from unittest.mock import patch
from urllib.parse import unquote

from rag_assets.commit.state import LibraryState, commit
from rag_assets.pipeline import stages
from rag_assets.pipeline.parsed.blocks import ReadOptions
from rag_assets.workers.messages import Outcome
from rag_assets.workers.runs import Runs
from rag_store.errors import UnreadableFile
from rag_store.index import open_index
from rag_store.index.lance import LanceIndex
from rag_store.workspace.versions import VersionFiles


class Killed(BaseException):
    """Nothing catches it."""


class Direct:
    """Stands where the supervisor and Dagster would, and lists the files that it was given to read."""

    read = []

    def __init__(self, workspace):
        self.workspace = workspace

    def start_early(self, tasks):
        pass

    def outcomes(self, tasks):
        for task in tasks:
            self.read.append(task.file)
            try:
                yield task, self._run(task)
            except UnreadableFile as error:
                yield task, Outcome(run_id="direct", error=str(error))

    def _run(self, task):
        files = VersionFiles(self.workspace, task.version)
        with closing(open_index(self.workspace)) as index:
            done = [
                stages.store_source(files, Path(unquote(task.source)), task.sha256),
                stages.parse(files, ReadOptions(self.workspace.settings), strict=False),
                stages.extract_tables(files),
                stages.extract_figures(files, lambda: None),
                stages.cut_chunks(files),
                stages.find_facts(files),
                stages.index_chunks(files, index, lambda: None),
            ]
        checks = [check for stage in done for check in stage.checks]
        return Outcome(run_id="direct", version=task.version, checks=checks, entries=done[-1].facts["entries"])

    def commit_catalog(self):
        commit(self.workspace, LibraryState.staged(self.workspace))

    def close(self, *_):
        pass

    close_orphans = add_partitions = keep_partitions = close


@contextmanager
def direct_batches():
    with (
        patch("rag_assets.ingest.writer.Supervisor", Direct),
        patch("rag_assets.workers.runs.Runs", Direct),
        patch.object(Direct, "read", []),
    ):
        yield Direct


class InProcess:
    """Stands where the supervisor would, and does in this process what its workers do."""

    def __init__(self, workspace):
        self.workspace = workspace

    def outcomes(self, tasks):
        with closing(Runs(self.workspace)) as runs:
            for task in tasks:
                yield task, runs.ingest_document(task.model_copy(update={"run_id": str(uuid.uuid4())}))

    def close(self, *_):
        pass

    start_early = close


def in_process_batches():
    """Within the block, each document has its real Dagster run, and no worker process is started for it."""
    return patch("rag_assets.ingest.writer.Supervisor", InProcess)


@contextmanager
def failing_at(write, fault=Killed):
    """Raises in place of the write with this number, and of all later ones, and leaves half-written files behind."""
    count = 0

    def guarded(original):
        def method(*arguments, **options):
            nonlocal count
            count += 1
            if count > write:
                raise fault
            return original(*arguments, **options)

        return method

    writes = [
        (Path, "replace"),
        (Path, "rename"),
        (Path, "unlink"),
        (Path, "touch"),
        (LanceIndex, "add"),
        (LanceIndex, "drop"),
    ]
    with ExitStack() as stack:
        for owner, name in writes:
            stack.enter_context(patch.object(owner, name, guarded(getattr(owner, name))))
        yield
