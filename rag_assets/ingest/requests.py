"""What people have asked of the next batch. Each request is a file in the workspace, and so outlives a restart."""

import hashlib
from contextlib import suppress
from pathlib import Path
from typing import Literal

from pydantic import ValidationError

from rag_store.files.atomic import write_file
from rag_store.records import Record
from rag_store.team_records import Person
from rag_store.workspace import Workspace


class Request(Record):
    """A request about the document with the doc_id `name`. One to remove may name a source folder's path instead."""

    action: Literal["remove", "purge", "put_back", "retry"]
    name: str
    by: Person | None = None


def leave_request(workspace: Workspace, request: Request) -> None:
    """Store the request, in place of an earlier one about the same thing."""
    write_file(_path(workspace, request), request.model_dump_json())


def open_requests(workspace: Workspace) -> list[Request]:
    requests = []
    for path in sorted(workspace.requests.glob("*.json")):
        with suppress(FileNotFoundError, ValidationError):  # a batch has just done it, or it is damaged
            requests.append(Request.model_validate_json(path.read_bytes()))
    return requests


def close_request(workspace: Workspace, request: Request) -> None:
    """Delete a request that is done, unless a later one has taken its place."""
    if request in open_requests(workspace):
        _path(workspace, request).unlink(missing_ok=True)


def _path(workspace: Workspace, request: Request) -> Path:
    return workspace.requests / f"{hashlib.sha256(request.name.encode()).hexdigest()[:16]}.json"
