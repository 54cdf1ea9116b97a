"""Uploads into the watched folder, and replacements of a document's file, which `up` adds. The sensor does the rest."""

import re
import tempfile
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO, Annotated

from fastapi import APIRouter, Depends, HTTPException, Request
from fastapi.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect

from faultbook.web.rendering import FolderSurvey, OpenLibrary
from rag_assets.commit.state import source_path
from rag_assets.corrections.signing import clean_text
from rag_assets.keeping.concerns import plain_reason
from rag_assets.keeping.lookout import catalog_if_any
from rag_assets.keeping.source_files import client_folder, give_client, save_new, save_over
from rag_assets.pipeline.metadata.sheet import SHEET_NAME
from rag_assets.pipeline.reading.formats import SUFFIXES
from rag_query.filters import one_document
from rag_query.library import Library
from rag_store.errors import NotAllowed
from rag_store.files.names import printable
from rag_store.records import Document, Record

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


@dataclass(frozen=True)
class Target:
    """Where an upload goes: in place of a `document`'s file, or else into the folder of its `client`, if it has one."""

    path: Path
    client: str | None = None
    document: Document | None = None


def _target(request: Request, library: OpenLibrary, name: str, client: str = "", doc: str = "") -> Target:
    """Return where a file of this name goes, refusing an unsafe name or an unsupported type."""
    if re.search(r"[\x00-\x1f\x7f/\\:]|^(?:\.|~\$)", name) or len(name.encode()) > MAX_NAME_BYTES:
        raise HTTPException(400, f"A name has at most {MAX_NAME_BYTES} bytes, no folder, no colon and no leading dot.")
    if (suffix := Path(name).suffix.lower()) not in SUFFIXES:
        raise HTTPException(415, f"Only these types are read: {', '.join(sorted(SUFFIXES))}.")
    if name.lower() == SHEET_NAME:
        raise HTTPException(415, f"{SHEET_NAME} lists the cases and is no report; put it in the folder, or rename it.")
    if doc:
        return _in_place_of(one_document(doc, library.documents()), suffix, library)
    owner = _client_of(library, client)
    return Target(request.app.state.uploads.folder / (client_folder(owner) if owner else "") / name, owner)


def _in_place_of(document: Document, suffix: str, library: Library) -> Target:
    if document.attached_to:
        raise HTTPException(400, "An attachment is replaced with the file that holds it.")
    if suffix != (own := PurePosixPath(document.file).suffix.lower()):
        raise HTTPException(415, f"Only a {own} file can take its place. Upload this one, and remove the other.")
    if not (path := source_path(document, library.snapshot().roots)).parent.is_dir():
        raise HTTPException(409, "Its folder is missing.")
    return Target(path, document=document)


def _client_of(library: Library, named: str) -> str | None:
    """Return the client that an upload is for. Behind a wall it must be one of one's own, and need not be named if alone."""
    grants = library.grants
    client = clean_text(named) or (grants.clients[0] if len(grants.clients) == 1 else None)
    if not grants.all_clients and not (client and grants.admits_client(client)):
        raise NotAllowed("Choose one of your own clients for the file.")
    return client


Destination = Annotated[Target, Depends(_target)]


@router.put("", status_code=201)
async def upload(request: Request, library: OpenLibrary, target: Destination, replace: bool = False) -> UploadState:
    """Saves the body under this name in the watched folder, in a client's folder there, or in place of `doc`'s file.

    Another file of that name gives way only with `replace`. A copy of what is replaced is kept.
    """
    limit = library.workspace.settings.max_file_mb
    too_large = HTTPException(413, f"It is over the limit of {limit:g} MB.")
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
            await run_in_threadpool(_save, received, target, library, replace=replace)
    except FileExistsError:
        raise HTTPException(409, "The folder already has another file of this name.") from None
    except OSError as error:
        raise HTTPException(507, f"It cannot be saved: {error.strerror}.") from error
    except ClientDisconnect:
        raise HTTPException(400, "The connection broke, and nothing was saved.") from None
    request.app.state.lookout.forget()
    return UploadState()


def _save(content: IO[bytes], target: Target, library: Library, *, replace: bool) -> None:
    if target.client:
        give_client(target.path.parent, target.client)
    shown = target.document or _document_at(target.path, library)
    # Behind a wall, a file that was given to another client since must not be written over.
    if target.document or (replace and (shown or library.grants.all_clients)):
        save_over(content, target.path)
        library.audit("replaced", target.path.name, [shown.doc_id] if shown else [])
    else:
        save_new(content, target.path)
        library.audit("uploaded", f"{target.path.name}, for {target.client or 'no client'}")


@router.get("")
def state(library: OpenLibrary, target: Destination, survey: FolderSurvey) -> UploadState:
    """Says whether the uploaded file of this name has been read yet, and with what result."""
    if not target.path.is_file():
        raise HTTPException(404, "The folder has no such file.")
    if any(entry.path == printable(target.path) for entry in survey.pending):
        return UploadState()
    if (document := _document_at(target.path, library)) is None or document.status == "removed":
        return UploadState(status="removed", reason="It was removed from the library. An admin can put it back.")
    return UploadState(status=document.status, doc_id=document.doc_id, reason=plain_reason(document) or None)


def _document_at(path: Path, library: Library) -> Document | None:
    if catalog := catalog_if_any(library):
        rows = (*catalog.documents, *catalog.removed)
        return next(
            (row for row in rows if row.file.endswith(path.name) and source_path(row, catalog.roots) == path), None
        )
    return None
