"""The documents as their files stand now, before any of them is read."""

import stat
from dataclasses import dataclass
from pathlib import Path

from rag_assets.ingest.roots import doc_id_of, locate, source_of
from rag_assets.ingest.scan import Scan
from rag_assets.ingest.state import LibraryState
from rag_assets.metadata.cases import overlay
from rag_assets.versioning import file_sha256
from rag_store.errors import UnreadableFile
from rag_store.records import CaseFields, Document
from rag_store.settings import Settings

UNREAD = "it has not been read yet; ingest it again"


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
    places = {path: place for path in found.files if (place := locate(path, state.roots))}
    seen_ids = {doc_id_of(*place) for place in places.values()}
    sources, gone = [], []
    for document in (document for doc_id, document in state.documents.items() if doc_id not in seen_ids):
        path = source_of(document, state.roots)
        if found.would_have_seen(path) and not path.exists():
            gone.append(document)
        else:
            sources.append(Source(document, path, document, seen=False))
    renamed = {document.sha256: document.flagged for document in gone if document.sha256}
    for path, (root, file) in places.items():
        doc_id = doc_id_of(root, file)
        before = state.documents.get(doc_id)
        try:
            (size, stamp, sha256), refusal = _fingerprint(path, before, settings), None
        except (UnreadableFile, OSError) as error:
            size, stamp, sha256 = 0, None, None
            refusal = f"it cannot be opened: {error.strerror}" if isinstance(error, OSError) else str(error)
        document = Document(
            doc_id=doc_id,
            root=root,
            file=file,
            status="failed",
            reason=refusal or UNREAD,
            sha256=sha256,
            stamp=stamp,
            flagged=overlay(flags, before.flagged if before else renamed.get(sha256 or "", CaseFields())),
            listed=listed.get(path, before.listed if before else CaseFields()),
        )
        sources.append(Source(document, path, before, seen=True, size=size, refusal=refusal))
    return sources, gone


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
    # A copy can keep the size and the modification time, but not the change time.
    stamp = f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"
    known = before.sha256 if before and before.stamp == stamp else None
    return status.st_size, stamp, known or file_sha256(path)
