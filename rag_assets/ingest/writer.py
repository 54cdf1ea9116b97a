"""The workspace's one writer: it takes the lock, repairs what a crash left, runs the jobs, commits and prunes."""

import logging
import shutil
import time
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from itertools import islice

from rag_assets.commit.state import LibraryState, is_behind_ledger
from rag_assets.ingest.plan import Job
from rag_assets.ingest.revisions import Vanished, as_revision_of
from rag_assets.ingest.upkeep import clear_leftovers, find_drift, mend_drift, prune
from rag_assets.workers.messages import Outcome
from rag_assets.workers.supervisor import Supervisor
from rag_store.errors import FaultbookError, IndexUnavailable
from rag_store.index import Index, open_index
from rag_store.language.text import counted
from rag_store.records import Document
from rag_store.workspace import Workspace
from rag_store.workspace.versions import VersionFiles

Progress = Callable[[int, int], None]
FULL_DISK_BYTES = 5_000_000

log = logging.getLogger("faultbook")


def ignore_progress(done: int, total: int) -> None:
    """Do nothing. This is the default progress callback."""


def is_disk_full(workspace: Workspace) -> bool:
    """Return whether the workspace's disk has less than FULL_DISK_BYTES free."""
    return workspace.home.exists() and shutil.disk_usage(workspace.home).free < FULL_DISK_BYTES


@contextmanager
def open_writer(workspace: Workspace, on_progress: Progress = ignore_progress) -> Iterator["Writer"]:
    """Take the workspace's lock, waiting if need be, repair what a crash left, and yield the writer."""
    try:
        with workspace.writing(), closing(open_index(workspace)) as index:
            committed = LibraryState.committed(workspace)
            with workspace.committing():
                clear_leftovers(workspace)
            drift = find_drift(workspace, index, committed.entries)
            if drift.wrong:
                log.warning(
                    "Filling %s with the stored vectors of %s.", index.name, counted(len(drift.wrong), "document")
                )
            mend_drift(workspace, index, drift)
            if drift.wrong:
                index.compact()
            yield Writer(workspace, index, committed, on_progress)
    except Exception as error:
        # SQLite, DuckDB, Arrow and Lance each word a full disk differently, and some say only that a write failed.
        if is_disk_full(workspace):
            raise FaultbookError(
                f"The disk of {workspace.home} is full. The last commit still answers; make room and ingest again."
            ) from error
        raise


@dataclass(frozen=True)
class Writer:
    """The holder of a workspace's lock, with the open index and the state of the last commit."""

    workspace: Workspace
    index: Index
    committed: LibraryState
    on_progress: Progress

    def finish(
        self, state: LibraryState, jobs: list[Job], purge: Collection[str] = (), vanished: Collection[Document] = ()
    ) -> None:
        """Run the jobs, put their results into `state`, commit it, and delete expired versions.

        Versions in `purge` are deleted at once, unless they are live. If a failure that is no file's fault ends the
        jobs early, commit what was done and raise IndexUnavailable. The `vanished` documents stay in the commits
        before the last, since a job may yet show that its file is one of them, renamed and revised.
        """
        mark = self.workspace.unfinished_mark
        # The ledger comes first, so that one which has lost people's work stops the batch before it reads anything.
        has_changed = is_behind_ledger(self.workspace) or state.settled() != self.committed
        if has_work := bool(jobs) or has_changed or mark.exists():
            mark.touch()
            with closing(Supervisor(self.workspace)) as supervisor:
                self._run_and_commit(state, jobs, supervisor, Vanished(self.workspace, vanished))
        if prune(self.workspace, self.index, set(state.entries), purge, state.attempts) or has_work:
            self.index.compact()
        shutil.rmtree(self.workspace.reading, ignore_errors=True)
        mark.unlink(missing_ok=True)

    def _run_and_commit(self, state: LibraryState, jobs: list[Job], supervisor: Supervisor, vanished: Vanished) -> None:
        """Run the jobs, commit the catalog, and keep Dagster's partitions in step with the documents."""
        supervisor.start_early(len(jobs))
        # Dagster takes a while to import, and an unchanged folder needs none of it.
        from rag_assets.workers.runs import Runs

        with closing(Runs(self.workspace)) as runs:

            def commit() -> None:
                state.model_copy(update={"documents": vanished.documents | state.documents}).stage(self.workspace)
                runs.commit_catalog()

            runs.close_orphans()
            runs.add_partitions([job.task.doc_id for job in jobs])
            stop_reason = self._run_jobs(jobs, state, commit, supervisor, vanished)
            vanished.documents.clear()
            commit()
            runs.close_orphans()
            runs.keep_partitions(
                [
                    doc_id
                    for doc_id, document in state.documents.items()
                    if document.status not in ("duplicate", "removed")
                ]
            )
        if stop_reason:
            raise IndexUnavailable(stop_reason)

    def _run_jobs(
        self,
        jobs: list[Job],
        state: LibraryState,
        commit: Callable[[], None],
        supervisor: Supervisor,
        vanished: Vanished,
    ) -> str | None:
        """Run the jobs and put each result into the state, committing at intervals.

        Return the cause if a failure that is no file's fault ended the work early, and otherwise None.
        """
        jobs_by_id, committed_at = {job.task.doc_id: job for job in jobs}, time.monotonic()
        waiting = iter(jobs)
        self._mark_as_reading(islice(waiting, self.workspace.settings.workers))
        self.on_progress(0, len(jobs))
        with closing(supervisor.outcomes([job.task for job in jobs])) as outcomes:
            for done, (task, outcome) in enumerate(outcomes, start=1):
                if outcome.stops_batch or (outcome.error and is_disk_full(self.workspace)):
                    return f"{outcome.error}\n{done - 1} of {len(jobs)} documents were done; ingest again for the rest."
                self._record(jobs_by_id[task.doc_id], outcome, state, vanished)
                self._mark_as_reading(islice(waiting, 1))
                self.on_progress(done, len(jobs))
                if done < len(jobs) and time.monotonic() - committed_at >= self.workspace.settings.commit_seconds:
                    commit()
                    self.index.compact()
                    committed_at = time.monotonic()
        return None

    def _record(self, job: Job, outcome: Outcome, state: LibraryState, vanished: Vanished) -> None:
        """Put a job's result into the state, and note it if a new document is a vanished one's revision."""
        profile = VersionFiles(self.workspace, outcome.version).read_profile() if outcome.version else None
        row = job.row_after(outcome, profile)
        if profile and not job.fallback and (old := vanished.claim(row)):
            row, state.renames[old.doc_id] = as_revision_of(row, old), row.doc_id
        state.documents[row.doc_id] = row

    def _mark_as_reading(self, jobs: Iterable[Job]) -> None:
        """Leave a mark for the web page. Workers take the jobs in order, so each that ends lets the next begin."""
        self.workspace.reading.mkdir(exist_ok=True)
        for job in jobs:
            (self.workspace.reading / job.task.doc_id).touch()
