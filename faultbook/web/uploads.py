"""Uploads into the watched folder, which `up` adds to the web page. The sensor does the rest."""

import csv
import hashlib
import io
import re
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from fastapi import APIRouter, HTTPException, Request
from fastapi.concurrency import run_in_threadpool

from faultbook.web.rendering import OpenLibrary
from rag_assets.commit.history import UNREAD
from rag_assets.commit.state import LibraryState, source_path
from rag_assets.corrections.signing import clean_text
from rag_assets.ingest.roots import slug_of
from rag_assets.ingest.sources import stamp_of
from rag_assets.pipeline.metadata.sheet import SHEET_NAME
from rag_assets.pipeline.reading.formats import SUFFIXES
from rag_query.library import Library
from rag_store.errors import NotAllowed
from rag_store.files.atomic import replacing, write_file
from rag_store.records import Record
from rag_store.team_records import client_key

MAX_NAME_BYTES = 200

router = APIRouter(prefix="/api/uploads")


@dataclass(frozen=True)
class Uploads:
    """The folder that uploads are saved in, and the file suffixes that the page's file chooser accepts."""

    folder: Path
    accept: str = ",".join(sorted(SUFFIXES))


class UploadState(Record):
    """The progress of an uploaded file. `status` is "waiting" until it is read, and then the document's status."""

    status: str = "waiting"
    doc_id: str | None = None
    reason: str | None = None


def _client_of(library: Library, named: str) -> str | None:
    """Return the client that an upload is for. Behind a wall it must be one of one's own, and need not be named if alone."""
    grants = library.grants
    client = clean_text(named) or (grants.clients[0] if len(grants.clients) == 1 else None)
    if not grants.all_clients and not (client and grants.admits_client(client)):
        raise NotAllowed("Choose one of your own clients for the file.")
    return client


def _client_folder(client: str) -> Path:
    """Return the folder for a client's uploads, below the watched one. No name in it can clash with another client's."""
    return Path("uploads", f"{slug_of(client)}-{hashlib.sha256(client_key(client).encode()).hexdigest()[:6]}")


def _give_client(folder: Path, client: str) -> None:
    """Write the rule that gives the folder's files their client. It lies with them, and so outlives the workspace."""
    if not (sheet := folder / SHEET_NAME).exists():
        text = io.StringIO()
        csv.writer(text).writerows([["file", "client"], ["./", client]])
        write_file(sheet, text.getvalue())


def _target_path(request: Request, name: str, client: str | None) -> Path:
    """Return the path that an upload of this name is saved at, refusing an unsafe name or an unsupported type."""
    if re.search(r"[\x00-\x1f\x7f/\\:]|^(?:\.|~\$)", name) or len(name.encode()) > MAX_NAME_BYTES:
        raise HTTPException(400, f"A name has at most {MAX_NAME_BYTES} bytes, no folder, no colon and no leading dot.")
    if Path(name).suffix.lower() not in SUFFIXES:
        raise HTTPException(415, f"Only these types are read: {', '.join(sorted(SUFFIXES))}.")
    if name.lower() == SHEET_NAME:
        raise HTTPException(415, f"{SHEET_NAME} lists the cases and is no report; put it in the folder, or rename it.")
    uploads: Uploads = request.app.state.uploads
    return uploads.folder / (_client_folder(client) if client else "") / name


@router.put("", status_code=201)
async def upload(request: Request, library: OpenLibrary, name: str, client: str = "") -> UploadState:
    """Saves the request's body under this name in the watched folder or, for a client, in a folder of that client's."""
    owner = _client_of(library, client)
    target, limit = _target_path(request, name, owner), library.workspace.settings.max_file_mb
    too_large = HTTPException(413, f"It is over the limit of {limit:g} MB (the setting max_file_mb).")
    if int(request.headers.get("content-length", 0)) > limit * 1e6:
        raise too_large
    try:
        with tempfile.TemporaryFile() as received:
            async for piece in request.stream():
                received.write(piece)
                if received.tell() > limit * 1e6:
                    raise too_large
            if not received.tell():
                raise HTTPException(400, "The file is empty.")
            if owner:
                await run_in_threadpool(_give_client, target.parent, owner)
            await run_in_threadpool(_save, received, target)
    except FileExistsError:
        raise HTTPException(
            409, "The folder already has a file of this name. Rename yours, or replace that one in the folder."
        ) from None
    except OSError as error:
        raise HTTPException(507, f"It cannot be saved: {error.strerror}.") from error
    await run_in_threadpool(library.audit, "uploaded", f"{name}, for {owner or 'no client'}")
    return UploadState()


def _save(received: IO[bytes], target: Path) -> None:
    """Copy the upload to the target. Raise FileExistsError rather than replace a file."""
    target.open("xb").close()  # claims the name, or fails; not every share has hard links
    try:
        with replacing(target) as scratch, scratch.open("wb") as file:
            received.seek(0)
            shutil.copyfileobj(received, file)
    except OSError:
        target.unlink(missing_ok=True)
        raise


@router.get("")
def state(request: Request, library: OpenLibrary, name: str, client: str = "") -> UploadState:
    """Says whether the uploaded file of this name has been read yet, and with what result."""
    if not (target := _target_path(request, name, _client_of(library, client))).is_file():
        raise HTTPException(404, "The folder has no such file.")
    committed, stamp = LibraryState.committed(library.workspace), stamp_of(target.stat())
    for document in committed.documents.values():
        if source_path(document, committed.roots) == target and document.stamp == stamp and document.reason != UNREAD:
            if document.status != "removed" and not library.grants.admits(document):
                raise HTTPException(404, "The folder has no such file.")
            reason = (
                "These bytes were taken out with `faultbook remove`."
                if document.status == "removed"
                else document.reason
            )
            return UploadState(status=document.status, doc_id=document.doc_id, reason=reason)
    return UploadState()
