"""The workspace's one writer: it takes the lock, repairs what a crash left, runs the jobs, commits and prunes."""

import logging
import shutil
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass

from rag_assets.commit.state import LibraryState, is_behind_ledger
from rag_assets.ingest.plan import Job
from rag_assets.ingest.upkeep import clear_leftovers, find_drift, mend_drift, prune
from rag_assets.workers.supervisor import Supervisor
from rag_store.errors import FaultbookError, IndexUnavailable
from rag_store.index import Index, open_index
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
                log.warning("Filling %s with the stored vectors of %d document(s).", index.name, len(drift.wrong))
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

    def finish(self, state: LibraryState, jobs: list[Job], purge: Collection[str] = ()) -> None:
        """Run the jobs, put their results into `state`, commit it, and delete expired versions.

        Versions in `purge` are deleted at once, unless they are live. If a failure that is no file's fault ends the
        jobs early, commit what was done and raise IndexUnavailable.
        """
        mark = self.workspace.unfinished_mark
        # The ledger comes first, so that one which has lost people's work stops the batch before it reads anything.
        has_changed = is_behind_ledger(self.workspace) or state.settled() != self.committed
        if has_work := bool(jobs) or has_changed or mark.exists():
            mark.touch()
            with closing(Supervisor(self.workspace)) as supervisor:
                self._run_and_commit(state, jobs, supervisor)
        if prune(self.workspace, self.index, set(state.entries), purge) or has_work:
            self.index.compact()
        mark.unlink(missing_ok=True)

    def _run_and_commit(self, state: LibraryState, jobs: list[Job], supervisor: Supervisor) -> None:
        """Run the jobs, commit the catalog, and keep Dagster's partitions in step with the documents."""
        supervisor.start_early(len(jobs))
        # Dagster takes a while to import, and an unchanged folder needs none of it.
        from rag_assets.workers.runs import Runs

        with closing(Runs(self.workspace)) as runs:

            def commit() -> None:
                state.stage(self.workspace)
                runs.commit_catalog()

            runs.close_orphans()
            runs.add_partitions([job.task.doc_id for job in jobs])
            stop_reason = self._run_jobs(jobs, state, commit, supervisor)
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
        self, jobs: list[Job], state: LibraryState, commit: Callable[[], None], supervisor: Supervisor
    ) -> str | None:
        """Run the jobs and put each result into the state, committing at intervals.

        Return the cause if a failure that is no file's fault ended the work early, and otherwise None.
        """
        jobs_by_id, committed_at = {job.task.doc_id: job for job in jobs}, time.monotonic()
        self.on_progress(0, len(jobs))
        with closing(supervisor.outcomes([job.task for job in jobs])) as outcomes:
            for done, (task, outcome) in enumerate(outcomes, start=1):
                if outcome.stops_batch or (outcome.error and is_disk_full(self.workspace)):
                    return f"{outcome.error}\n{done - 1} of {len(jobs)} documents were done; ingest again for the rest."
                profile = VersionFiles(self.workspace, outcome.version).read_profile() if outcome.version else None
                state.documents[task.doc_id] = jobs_by_id[task.doc_id].row_after(outcome, profile)
                self.on_progress(done, len(jobs))
                if done < len(jobs) and time.monotonic() - committed_at >= self.workspace.settings.commit_seconds:
                    commit()
                    self.index.compact()
                    committed_at = time.monotonic()
        return None
