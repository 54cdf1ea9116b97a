"""One batch, from the paths that the user named to a committed catalog."""

import logging
import time
from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from rag_assets.ingest.plan import Job, plan_batch
from rag_assets.ingest.roots import bind_roots
from rag_assets.ingest.scan import printable, require_paths, scan
from rag_assets.ingest.sheets import listed_fields
from rag_assets.ingest.sources import Source, sources_of
from rag_assets.ingest.state import LibraryState
from rag_assets.ingest.supervisor import Supervisor
from rag_assets.ingest.upkeep import clear_leftovers, find_drift, mend_drift, prune
from rag_assets.versioning import recipe
from rag_store.errors import IndexUnavailable
from rag_store.index import open_index
from rag_store.models.embedder import local_embedder
from rag_store.models.runtime import exported
from rag_store.records import CaseFields, Document, Record
from rag_store.settings import DEFAULT_EMBEDDER
from rag_store.versions import VersionFiles
from rag_store.workspace import Workspace

Change = Literal["added", "updated", "unchanged", "removed", "duplicate", "blocked", "failed", "unsupported"]
Progress = Callable[[int, int], None]

log = logging.getLogger("faultbook")


class FileResult(Record):
    file: str
    doc_id: str | None
    change: Change
    reason: str | None = None
    warnings: list[str] = []


@dataclass
class Report:
    files: list[FileResult] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)

    @property
    def ok(self) -> bool:
        changes = {result.change for result in self.files}
        return not self.problems and not changes & {"failed", "blocked"} and changes != {"unsupported"}


def ingest(
    paths: Iterable[str | Path],
    home: str | Path | None = None,
    *,
    case: str | None = None,
    client: str | None = None,
    strict: bool = False,
    on_progress: Progress = lambda done, total: None,
) -> Report:
    """Adds files, and makes each folder's documents match the folder."""
    workspace, named = Workspace.open(home), [Path(path).expanduser() for path in paths]
    recipe_id = recipe(workspace.settings)
    require_paths(named, workspace.home)
    with workspace.writing(), closing(open_index(workspace)) as index:
        committed = LibraryState.committed(workspace)
        clear_leftovers(workspace)
        drift = find_drift(workspace, index, committed.entries)
        if drift.wrong:
            log.warning("Filling %s with the stored vectors of %d document(s).", index.name, len(drift.wrong))
        mend_drift(workspace, index, drift)

        found = scan(named, workspace.home)
        state = bind_roots(committed, found)
        listed, sheet_problems = listed_fields(found, state.roots, workspace)
        flags = CaseFields(case_id=(case or "").strip() or None, client_id=(client or "").strip() or None)
        sources, gone = sources_of(state, found, flags, listed, workspace.settings)
        plan = plan_batch(sources, gone, recipe_id, strict=strict)
        state.documents = plan.documents
        if plan.jobs or state.settled() != committed:
            _work(workspace, state, plan.jobs, on_progress)
        if prune(workspace, index, set(state.entries)) or plan.jobs or drift.wrong:
            index.compact()

    results = [_result(source, state.documents[source.document.doc_id]) for source in sources if source.seen]
    results += [FileResult(file=document.file, doc_id=document.doc_id, change="removed") for document in gone]
    results += [FileResult(file=printable(path), doc_id=None, change="unsupported") for path in found.unsupported]
    return Report(results, found.problems + sheet_problems)


def _work(workspace: Workspace, state: LibraryState, jobs: list[Job], on_progress: Progress) -> None:
    from rag_assets.ingest.runs import Runs  # Dagster takes a while to import, and an unchanged folder needs none of it

    if jobs:  # here, once, and not by every worker under a page's time limit
        for name in {DEFAULT_EMBEDDER, local_embedder(workspace.settings)}:
            exported("embedder", name, workspace.settings)
    by_id = {job.task.doc_id: job for job in jobs}
    with closing(Runs(workspace)) as runs:

        def commit() -> float:
            state.stage(workspace)
            runs.commit_catalog()
            return time.monotonic()

        runs.add_partitions(by_id)
        committed_at, stopped = time.monotonic(), None
        on_progress(0, len(jobs))
        with closing(Supervisor(workspace).outcomes([job.task for job in jobs])) as outcomes:
            for done, (task, outcome) in enumerate(outcomes, start=1):
                if outcome.stops_batch:
                    stopped = (
                        f"{outcome.error}\n{done - 1} of {len(jobs)} documents were done; ingest again for the rest."
                    )
                    break
                profile = VersionFiles(workspace, outcome.version).read_profile() if outcome.version else None
                state.documents[task.doc_id] = by_id[task.doc_id].after(outcome, profile)
                on_progress(done, len(jobs))
                if done < len(jobs) and time.monotonic() - committed_at >= workspace.settings.commit_seconds:
                    committed_at = commit()
        commit()
        runs.close_orphans()
        runs.keep_partitions([doc_id for doc_id, document in state.documents.items() if document.status != "duplicate"])
    if stopped:
        raise IndexUnavailable(stopped)


def _result(source: Source, document: Document) -> FileResult:
    before = source.before
    change: Change
    if document.status != "indexed":
        change = document.status
    elif before is None or before.version is None:
        change = "added"
    else:
        was = before.version, before.flagged, before.listed
        change = "unchanged" if was == (document.version, document.flagged, document.listed) else "updated"
    warnings = [f"{check.name}: {check.detail}" for check in document.checks if not check.passed and not check.blocking]
    return FileResult(
        file=document.file, doc_id=document.doc_id, change=change, reason=document.reason, warnings=warnings
    )
