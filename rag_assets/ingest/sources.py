"""The documents as their files stand now, before any of them is read."""

import os
import stat
from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path

from rag_assets.commit.history import UNREAD
from rag_assets.commit.state import LibraryState, source_path
from rag_assets.ingest.roots import doc_id_of, locate
from rag_assets.ingest.scan import Scan
from rag_store.errors import UnreadableFile
from rag_store.files.checksums import file_sha256
from rag_store.language.case_keys import merge_case_fields
from rag_store.records import CaseFields, Document
from rag_store.settings import Settings
from rag_store.team_records import client_key


@dataclass(frozen=True)
class Source:
    """A document and its file, as a batch finds them.

    `before` is its committed row. `seen` is false for a document that lies outside this batch's paths. `refusal` says
    why the file cannot be read.
    """

    document: Document
    path: Path
    before: Document | None
    seen: bool
    size: int = 0
    refusal: str | None = None

    @property
    def client(self) -> str | None:
        """The client that a person has given the file, by a correction, a flag or a sheet."""
        return (self.before and self.before.corrected_client) or self.document.given_client

    @property
    def is_read(self) -> bool:
        """Whether the file was already a document that answers, with the bytes that it has now."""
        return bool(self.before and self.before.version and self.before.sha256 == self.document.sha256)


def sources_of(
    state: LibraryState, scanned: Scan, flags: CaseFields, sheet_fields: dict[Path, CaseFields], settings: Settings
) -> tuple[list[Source], list[Document]]:
    """Return a source for every file on disk that the library will have, and the documents whose files are gone.

    `flags` are the case fields given on the command line, and `sheet_fields` those from cases.csv, by file.
    """
    seen = [
        _scanned_source(path, place, state, sheet_fields, settings)
        for path in scanned.files
        if (place := locate(path, state.roots))
    ]
    seen_ids, seen_hashes = (
        {source.document.doc_id for source in seen},
        {source.document.sha256 for source in seen} - {None},
    )
    new_hashes = {source.document.sha256 for source in seen if not source.before} - {None}
    unseen, gone = [], []
    for document in (document for document in state.on_disk if document.doc_id not in seen_ids):
        path = source_path(document, state.roots)
        # Outside the folders that were listed, a missing file is gone only if its bytes have turned up in them.
        has_moved = document.sha256 in seen_hashes and not scanned.is_unlisted(path)
        is_held = scanned.is_emptied(path) and document.status != "removed" and document.sha256 not in new_hashes
        if (has_moved or scanned.would_have_seen(path)) and not is_held and not os.path.lexists(path):
            gone.append(document)
        else:
            unseen.append(Source(document, path, document, seen=False))

    return _with_flags(unseen, seen, list(state.documents.values()), gone, flags), gone


def _with_flags(
    unseen: list[Source], seen: list[Source], known: list[Document], gone: list[Document], flags: CaseFields
) -> list[Source]:
    """Return the sources with their flags: the new `flags` for those that were seen, over the ones that they had.

    Flags stay with the path through an edit, and follow the bytes through renames and copies, but not to a copy that
    was given another client.
    """
    copies, newly_flagged, gone_ids = defaultdict(list), defaultdict(list), {document.doc_id for document in gone}
    for document in (document for document in known if document.sha256):
        copies[document.sha256].append(document)
    for document in (source.document for source in seen if source.document.sha256):
        newly_flagged[document.sha256].append(flags.client_id or document.listed.client_id)

    def with_flags(source: Source) -> Source:
        own, sha256 = source.before.flagged if source.before else CaseFields(), source.document.sha256
        corrected = source.before and source.before.corrected_client
        client = (source.seen and flags.client_id) or corrected or own.client_id or source.document.listed.client_id

        def fits(other: str | None) -> bool:
            return not client or not other or client_key(client) == client_key(other)

        shared = [
            copy.flagged
            for copy in copies[sha256]
            if fits(copy.corrected_client or copy.given_client) or (copy.doc_id in gone_ids and not source.before)
        ]
        new = [flags] if source.seen or any(map(fits, newly_flagged[sha256])) else []
        is_edited = not source.before or source.before.sha256 != sha256
        fields = merge_case_fields(*new, *(shared if shared and is_edited else [own, *shared]))
        return replace(source, document=source.document.model_copy(update={"flagged": fields}))

    return [with_flags(source) for source in (*unseen, *seen)]


def with_rebuilds(sources: list[Source], state: LibraryState, *, force: bool) -> list[Source]:
    """Return the sources with their counts of forced rebuilds, which follow the file's hash.

    With `force`, the count rises for the files that this batch has seen.
    """
    counts: dict[str | None, int] = defaultdict(int)
    for document in state.documents.values():
        counts[document.sha256] = max(counts[document.sha256], document.rebuilds)
    forced = {source.document.sha256 for source in sources if force and source.seen} & counts.keys()

    def with_count(document: Document) -> Document:
        return document.model_copy(update={"rebuilds": counts[document.sha256] + (document.sha256 in forced)})

    return [replace(source, document=with_count(source.document)) if source.seen else source for source in sources]


def _scanned_source(
    path: Path, location: tuple[str, str], state: LibraryState, sheet_fields: dict[Path, CaseFields], settings: Settings
) -> Source:
    """Return the source for a scanned file. `location` is its root's name and its path below that root."""
    doc_id = doc_id_of(*location)
    before = state.documents.get(doc_id)
    try:
        (size, stamp, sha256), refusal = _fingerprint(path, before, settings), None
    except (UnreadableFile, OSError) as error:
        size, stamp, sha256 = 0, None, None
        refusal = f"it cannot be opened: {error.strerror}" if isinstance(error, OSError) else str(error)
    document = Document(
        doc_id=doc_id,
        root=location[0],
        file=location[1],
        status="failed",
        reason=refusal or UNREAD,
        sha256=sha256,
        stamp=stamp,
        listed=sheet_fields.get(path, before.listed if before else CaseFields()),
    )
    return Source(document, path, before, seen=True, size=size, refusal=refusal)


def stamp_of(status: os.stat_result) -> str:
    """Return a file's size, mtime and ctime as one string. The ctime reveals a copy that kept the other two."""
    return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"


def size_refusal(size: int, settings: Settings) -> str | None:
    """Return why a file of this many bytes is not read, or None if it is within the limit."""
    if size / 1e6 <= settings.max_file_mb:
        return None
    return f"it is {size / 1e6:,.1f} MB, over the limit of {settings.max_file_mb:g} (the setting max_file_mb)"


def _fingerprint(path: Path, before: Document | None, settings: Settings) -> tuple[int, str, str]:
    """Return the file's size in bytes, stamp and SHA-256. The hash in `before` is reused if the stamp is the same.

    Raise UnreadableFile if it is empty, too large or not a regular file.
    """
    status = path.stat()
    if not stat.S_ISREG(status.st_mode):
        raise UnreadableFile("it is not a regular file")
    if not status.st_size:
        raise UnreadableFile("the file is empty")
    if refusal := size_refusal(status.st_size, settings):
        raise UnreadableFile(refusal)
    stamp = stamp_of(status)
    known_hash = before.sha256 if before and before.stamp == stamp else None
    return status.st_size, stamp, known_hash or file_sha256(path)
