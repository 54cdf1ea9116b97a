"""The documents as their files stand now, before any of them is read."""

import os
import stat
from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path

from rag_assets.commit.history import UNREAD
from rag_assets.commit.state import LibraryState, source_of
from rag_assets.ingest.roots import doc_id_of, locate
from rag_assets.ingest.scan import Scan
from rag_assets.pipeline.metadata.cases import overlay
from rag_assets.pipeline.versioning import file_sha256
from rag_store.errors import UnreadableFile
from rag_store.records import CaseFields, Document
from rag_store.settings import Settings


@dataclass(frozen=True)
class Source:
    """`seen` is false for a document that lies outside this batch's paths. `before` is its committed row."""

    document: Document
    path: Path
    before: Document | None
    seen: bool
    size: int = 0
    refusal: str | None = None


def sources_of(
    state: LibraryState, found: Scan, flags: CaseFields, listed: dict[Path, CaseFields], settings: Settings
) -> tuple[list[Source], list[Document]]:
    """Every document that the library will have, and those whose files are gone."""
    seen = [_seen(path, place, state, listed, settings) for path in found.files if (place := locate(path, state.roots))]
    seen_ids, seen_bytes = {one.document.doc_id for one in seen}, {one.document.sha256 for one in seen} - {None}
    unseen, gone = [], []
    for document in (document for doc_id, document in state.documents.items() if doc_id not in seen_ids):
        path = source_of(document, state.roots)
        # Outside the folders that were listed, a missing file is gone only if its bytes have turned up in them.
        has_moved = document.sha256 in seen_bytes and not found.is_unlisted(path)
        if (found.would_have_seen(path) or has_moved) and not os.path.lexists(path):
            gone.append(document)
        else:
            unseen.append(Source(document, path, document, seen=False))

    # Flags follow the bytes through copies and renames, and stay with the path through an edit.
    of_bytes: dict[str | None, CaseFields] = {}
    for document in (document for document in state.documents.values() if document.sha256):
        of_bytes[document.sha256] = overlay(of_bytes.get(document.sha256, CaseFields()), document.flagged)

    def flagged(source: Source) -> Source:
        sha256, own = source.document.sha256, source.before.flagged if source.before else CaseFields()
        given = flags if source.seen or sha256 in seen_bytes else CaseFields()
        fields = overlay(given, of_bytes.get(sha256, own))
        return replace(source, document=source.document.model_copy(update={"flagged": fields}))

    return [flagged(source) for source in (*unseen, *seen)], gone


def with_rebuilds(sources: list[Source], state: LibraryState, *, force: bool) -> list[Source]:
    """The count of forced rebuilds follows the bytes. With `force`, it rises for those that this batch has seen."""
    counts: dict[str | None, int] = defaultdict(int)
    for document in state.documents.values():
        counts[document.sha256] = max(counts[document.sha256], document.rebuilds)
    forced = {source.document.sha256 for source in sources if force and source.seen} & counts.keys()

    def counted(document: Document) -> Document:
        return document.model_copy(update={"rebuilds": counts[document.sha256] + (document.sha256 in forced)})

    return [replace(source, document=counted(source.document)) if source.seen else source for source in sources]


def _seen(
    path: Path, place: tuple[str, str], state: LibraryState, listed: dict[Path, CaseFields], settings: Settings
) -> Source:
    doc_id = doc_id_of(*place)
    before = state.documents.get(doc_id)
    try:
        (size, stamp, sha256), refusal = _fingerprint(path, before, settings), None
    except (UnreadableFile, OSError) as error:
        size, stamp, sha256 = 0, None, None
        refusal = f"it cannot be opened: {error.strerror}" if isinstance(error, OSError) else str(error)
    document = Document(
        doc_id=doc_id,
        root=place[0],
        file=place[1],
        status="failed",
        reason=refusal or UNREAD,
        sha256=sha256,
        stamp=stamp,
        listed=listed.get(path, before.listed if before else CaseFields()),
    )
    return Source(document, path, before, seen=True, size=size, refusal=refusal)


def stamp_of(status: os.stat_result) -> str:
    """A copy can keep the size and the modification time, but not the change time."""
    return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"


def _fingerprint(path: Path, before: Document | None, settings: Settings) -> tuple[int, str, str]:
    status = path.stat()
    if not stat.S_ISREG(status.st_mode):
        raise UnreadableFile("it is not a regular file")
    if not status.st_size:
        raise UnreadableFile("the file is empty")
    if (megabytes := status.st_size / 1e6) > settings.max_file_mb:
        raise UnreadableFile(
            f"it is {megabytes:,.1f} MB, over the limit of {settings.max_file_mb:g} (the setting max_file_mb)"
        )
    stamp = stamp_of(status)
    known = before.sha256 if before and before.stamp == stamp else None
    return status.st_size, stamp, known or file_sha256(path)
