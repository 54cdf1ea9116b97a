"""One batch, from the paths that the user named to a committed catalog."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Literal

from rag_assets.commit.state import LibraryState
from rag_assets.ingest.attached import attached_sources, named_attachments
from rag_assets.ingest.llm_records import use_llm_records
from rag_assets.ingest.plan import plan_batch
from rag_assets.ingest.removal import split_off_purged, split_off_removed
from rag_assets.ingest.report import FileResult, Report, result_of
from rag_assets.ingest.roots import bind_roots
from rag_assets.ingest.scan import Scan, held_back, require_paths, scan
from rag_assets.ingest.sheets import listed_fields
from rag_assets.ingest.sources import Source, sources_of, with_rebuilds
from rag_assets.ingest.writer import Progress, Writer, ignore_progress, log, open_writer
from rag_assets.pipeline.versioning import recipe
from rag_store.files.names import printable
from rag_store.language.vocabulary import load_vocabulary
from rag_store.records import CaseFields, Document
from rag_store.workspace import Workspace
from rag_store.workspace.accounts import has_accounts
from rag_store.workspace.audit import audit_now, name_of

__all__ = ["FileResult", "Report", "ingest", "ingest_scan"]


def ingest(
    paths: Iterable[str | Path],
    home: str | Path | None = None,
    *,
    case: str | None = None,
    client: str | None = None,
    strict: bool = False,
    force: bool = False,
    on_progress: Progress = ignore_progress,
) -> Report:
    """Add the files, make each folder's documents match the folder, and return what happened to each file.

    `home` is the workspace folder. `case` and `client` set those ids for every file. `strict` blocks reports with too
    few pages, and `force` reads unchanged files again. Files that failed before are always tried again.
    """
    workspace, given_paths = (
        Workspace.open(home, **{"strict": True} if strict else {}),
        [Path(path).expanduser() for path in paths],
    )
    load_vocabulary(workspace.settings.vocabulary_file)  # a wrong file is refused before anything is written
    require_paths(given_paths, workspace.home)
    flags = CaseFields(case_id=(case or "").strip() or None, client_id=(client or "").strip() or None)
    with open_writer(workspace, on_progress) as writer:
        if has_accounts(workspace):
            given = f", for the client {flags.client_id}" if flags.client_id else ""
            audit_now(workspace, name_of(None), "ingested", ", ".join(map(printable, given_paths)) + given)
        named_files = {path.parent.resolve() / path.name for path in given_paths}
        return ingest_scan(writer, scan(given_paths, workspace.home), flags, named_files, retry=True, force=force)


def ingest_scan(
    writer: Writer,
    scanned: Scan,
    flags: CaseFields,
    named_files: Collection[Path],
    *,
    retry: Literal[True] | Collection[str],
    force: bool = False,
) -> Report:
    """Make the library match the scanned files, commit it, and return what happened to each file.

    `flags` are the case and client given on the command line. A file that was removed comes back if it is in
    `named_files`. An unchanged file that failed is tried again only if its doc_id is in `retry`, or if that is True.
    """
    state = bind_roots(writer.committed, scanned)
    sheet_fields, sheet_problems = listed_fields(scanned, state.roots, writer.workspace)
    first_rows, retry_ids = dict(state.documents), state.documents.keys() if retry is True else retry
    seen: dict[str, None] = {}
    purged: list[Source] = []
    for _ in range(
        writer.workspace.settings.max_nesting + 2
    ):  # once more for each level of attachments that reading brings to light
        files, gone = sources_of(state, scanned, flags, sheet_fields, writer.workspace.settings)
        files, purged = split_off_purged(files, state, named_files)
        if has_accounts(writer.workspace):  # a new file whose sheet is at fault would go in as nobody's, so it waits
            files = [source for source in files if source.before or source.client or source.path in sheet_fields]
        sources = [*files, *attached_sources(files, state.documents, writer.workspace)]
        sources = with_rebuilds(sources, state, force=force)
        kept = {source.document.doc_id for source in sources}
        gone += [
            document for document in state.documents.values() if document.attached_to and document.doc_id not in kept
        ]
        seen |= dict.fromkeys(source.document.doc_id for source in sources if source.seen)
        _run(writer, state, sources, gone, {*named_files, *named_attachments(sources, named_files)}, retry_ids)
        expected = attached_sources(_as_they_are(files, state), state.documents, writer.workspace)
        if _identities(expected) == _identities(sources[len(files) :]):
            break
        writer, retry_ids, force = replace(writer, committed=state.settled()), (), False
    for problem in use_llm_records(writer, state):
        log.warning(problem)

    results = [
        result_of(first_rows.get(doc_id), state.documents[doc_id]) for doc_id in seen if doc_id in state.documents
    ]
    results += [
        FileResult(file=document.file, doc_id=doc_id, change="removed")
        for doc_id, document in first_rows.items()
        if doc_id not in state.documents and document.status != "removed"
    ]
    results += [result_of(None, source.document.as_removed()) for source in purged]
    results += [FileResult(file=printable(path), doc_id=None, change="unsupported") for path in scanned.unsupported]
    held = map(held_back, state.holding(scanned.emptied))
    return Report(results, [*scanned.problems, *held, *map(str, sheet_problems)])


def _run(
    writer: Writer,
    state: LibraryState,
    sources: list[Source],
    gone: list[Document],
    named_files: Collection[Path],
    retry: Collection[str],
) -> None:
    """Plan and do the work that the sources need, put the resulting rows into `state`, and commit it."""
    settings = writer.workspace.settings
    walls = has_accounts(writer.workspace)
    sources, removed = split_off_removed(sources, gone, named_files, walls=walls)
    gone = [document for document in gone if document.status != "removed"]
    recipe_id = recipe(settings)  # also prepares the embedder once, so that no worker does so under a time limit
    plan = plan_batch(sources, gone, recipe_id, strict=settings.strict, retry=retry, walls=walls)
    state.documents = plan.documents | {source.document.doc_id: source.document for source in removed}
    hashes = {source.document.sha256 for source in sources}
    vanished = [row for row in gone if row.version and row.sha256 not in hashes and not row.attached_to]
    writer.finish(state, plan.jobs, vanished=vanished if any(not job.fallback for job in plan.jobs) else ())


def _as_they_are(sources: list[Source], state: LibraryState) -> list[Source]:
    return [replace(source, before=state.documents.get(source.document.doc_id)) for source in sources]


def _identities(sources: list[Source]) -> set[tuple[str, str | None]]:
    return {(source.document.doc_id, source.document.sha256) for source in sources}
