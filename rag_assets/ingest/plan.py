"""Deciding what each document needs, and what its row is before and after the work."""

import os
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import PurePosixPath
from urllib.parse import quote

from rag_assets.commit.history import UNREAD
from rag_assets.ingest.sources import Source
from rag_assets.pipeline.versioning import version_id
from rag_assets.workers.messages import Outcome, Task
from rag_store.records import CaseFields, Document, Profile
from rag_store.team_records import client_key

STILL_ANSWERS = "; its previous version still answers"
_VERSION_FIELDS = {*Profile.model_fields, "version", "entries"}


@dataclass(frozen=True)
class Job:
    """One document's task for a worker. `fallback` is the row whose version goes on answering if the task fails."""

    task: Task
    source: Source
    fallback: Document | None

    def row_after(self, outcome: Outcome, profile: Profile | None) -> Document:
        """Return the document's row after the task: indexed, blocked by a check, or failed.

        `profile` is that of the version that the task made, or None if it made none.
        """
        attempted = None if outcome.version == self.task.version else self.task.version
        document = self.source.document.model_copy(
            update={"run_id": outcome.run_id, "checks": outcome.checks, "duplicate_of": None, "attempted": attempted}
        )
        if profile:
            version_fields = {**dict(profile), "version": outcome.version, "entries": outcome.entries}
            return document.model_copy(update={**version_fields, "status": "indexed", "reason": None})
        blockers = [f"{check.name}: {check.detail}" for check in outcome.checks if check.blocking and not check.passed]
        if blockers:
            pages = next(int(check.value or 0) for check in outcome.checks if check.name == "min_pages")
            fallback = None if self.fallback and self.fallback.version == self.task.version else self.fallback
            return _as_unsuccessful(
                document.model_copy(update={"pages": pages}), "blocked", "; ".join(blockers), fallback
            )
        return _as_unsuccessful(document, "failed", outcome.error or "", self.fallback)


@dataclass
class Plan:
    """The documents' rows and the jobs of a batch.

    `documents` can be committed at any moment: a document with a job pending keeps the version that it had.
    """

    documents: dict[str, Document] = field(default_factory=dict)
    jobs: list[Job] = field(default_factory=list)


def plan_batch(
    sources: list[Source],
    gone: list[Document],
    recipe: str,
    *,
    strict: bool,
    retry: Collection[str],
    walls: bool = False,
) -> Plan:
    """Return the documents' catalog rows and the jobs to run, largest file first.

    `gone` are the documents whose files have disappeared, and `recipe` is the hash from `versioning.recipe`. A file
    that already failed in the same version gets no job, unless its doc_id is in `retry`. With `walls`, equal files of
    different clients are no duplicates.
    """
    original_ids = _original_ids(sources, walls=walls)
    sources = _with_twins(sources, set(original_ids.values()))
    by_id = {source.document.doc_id: source for source in sources}
    target_versions = {
        document.doc_id: version_id(document.sha256, _suffix(document), recipe, document.rebuilds, document.twin)
        for source in map(by_id.__getitem__, original_ids.values())
        if (document := source.document).sha256 and (source.seen or document.status == "duplicate")
    }
    previous_rows = [*gone, *(source.before for source in sources if source.before)]
    indexed_by_version = {document.version: document for document in previous_rows if document.status == "indexed"}
    gone_by_hash = {document.sha256: document for document in gone if document.sha256 and document.version}
    version_owners: dict[str | None, str] = {version: doc_id for doc_id, version in target_versions.items()}

    plan = Plan()
    for source in sources:
        document, before = source.document, source.before
        original = by_id[original_ids[document.doc_id]].document
        predecessor = before if before and before.version else None
        if predecessor is None and original is document and document.sha256:
            predecessor = gone_by_hash.pop(document.sha256, None)
        # A version answers for one document only.
        fallback = (
            predecessor
            if predecessor and version_owners.get(predecessor.version, document.doc_id) == document.doc_id
            else None
        )
        row: Document | None
        if source.refusal:
            row = _as_unsuccessful(document, "failed", source.refusal, fallback)
        elif document.sha256 and original is not document:
            row = _as_duplicate(document, original)
        elif not document.sha256 or document.doc_id not in target_versions:
            row = document if fallback or not document.version else _without_version(document)
        elif (
            document.doc_id not in retry
            and before
            and before.attempted == target_versions[document.doc_id]
            and (fallback or not before.version)
        ):
            row = before.model_copy(
                update={name: getattr(document, name) for name in ("stamp", "flagged", "listed", "attached_to")}
            )
        else:
            task = Task(
                doc_id=document.doc_id,
                file=document.file,
                source=quote(os.fsencode(source.path)),
                sha256=document.sha256,
                version=target_versions[document.doc_id],
                recipe=recipe,
                strict=strict,
            )
            row = _plan_work(plan, source, task, indexed_by_version.get(task.version), fallback)
        if row:
            plan.documents[document.doc_id] = row
    plan.jobs.sort(key=lambda job: -job.source.size)  # the longest first, so that the workers end together
    return plan


def _plan_work(
    plan: Plan, source: Source, task: Task, indexed: Document | None, fallback: Document | None
) -> Document | None:
    """Add a job to the plan if the document needs one, and return its row until then, or None if it has none yet.

    `indexed` is the row that already has the task's version, if there is one.
    """
    document = source.document
    row: Document | None = None
    if indexed:
        # A renamed file answers at once; its run only gives the new partition its history.
        run_id = indexed.run_id if indexed.doc_id == document.doc_id else None
        fields = {"status": "indexed", "reason": None, "duplicate_of": None, "checks": indexed.checks, "run_id": run_id}
        row = fallback = document.model_copy(update=_version_fields(indexed) | fields)
        if run_id and not (
            task.strict and any(check.name == "min_pages" and not check.passed for check in indexed.checks)
        ):
            return row
    elif fallback:
        fields = {
            name: getattr(document, name) for name in ("doc_id", "root", "file", "flagged", "listed", "attached_to")
        }
        row = fallback.model_copy(update=fields)
    elif source.before or document.flagged != CaseFields():
        row = _without_version(document.model_copy(update={"reason": None}))
    plan.jobs.append(Job(task, source, fallback))
    return row


def _precedence(source: Source) -> tuple[int, bool, str, str]:
    """Return the order in which equal files count as the original.

    The one that already is comes first, and then a newcomer, which may be that one renamed. Among those, a file on disk
    comes before an attachment, and then the smaller path.
    """
    document, before = source.document, source.before
    seniority = 1 if not before or before.sha256 != document.sha256 else 2 if before.status == "duplicate" else 0
    return seniority, document.attached_to is not None, document.file, document.root


def _suffix(document: Document) -> str:
    return PurePosixPath(document.file).suffix.lower()


def _original_ids(sources: list[Source], *, walls: bool) -> dict[str, str]:
    """Return, for each source's doc_id, that of the first source with the same bytes and type, which may be its own."""
    clients = {source.document.doc_id: client_key(source.client or "") for source in sources if walls}
    firsts: dict[tuple[str | None, str, str | None], str] = {}
    return {
        document.doc_id: firsts.setdefault(
            (document.sha256, _suffix(document), clients.get(document.attached_to or document.doc_id)), document.doc_id
        )
        for document in (source.document for source in sorted(sources, key=_precedence))
    }


def _with_twins(sources: list[Source], original_ids: set[str]) -> list[Source]:
    """Return the sources, of which originals that have the same bytes get different numbers. One that answers keeps its own."""
    taken, twins = defaultdict[object, set[int]](set), {}
    originals = [source for source in sources if source.document.doc_id in original_ids and source.document.sha256]
    for source in sorted(originals, key=lambda source: (not source.is_read, _precedence(source))):
        wanted = source.before.twin if source.before and source.is_read else 0
        used = taken[source.document.sha256, _suffix(source.document)]
        twins[source.document.doc_id] = twin = next(number for number in count(wanted) if number not in used)
        used.add(twin)
    return [
        replace(source, document=source.document.model_copy(update={"twin": twins.get(source.document.doc_id, 0)}))
        for source in sources
    ]


def _version_fields(document: Document) -> dict[str, object]:
    """Return the fields that come from reading the file: the version, its number of index entries and its Profile."""
    return {name: getattr(document, name) for name in _VERSION_FIELDS}


def _without_version(document: Document) -> Document:
    """Return the document as a failed row that has no version."""
    return document.unread((document.reason or "").removesuffix(STILL_ANSWERS) or UNREAD)


def _as_duplicate(document: Document, original: Document) -> Document:
    update = {"status": "duplicate", "reason": f"the same bytes as {original.file}", "duplicate_of": original.doc_id}
    return _without_version(document).model_copy(update=update)


def _as_unsuccessful(document: Document, status: str, reason: str, fallback: Document | None) -> Document:
    """Return the document as a failed or blocked row, which keeps the fallback's version if there is one."""
    version_fields = _version_fields(fallback) if fallback else {}
    return document.model_copy(
        update={**version_fields, "status": status, "reason": reason + (STILL_ANSWERS if fallback else "")}
    )
