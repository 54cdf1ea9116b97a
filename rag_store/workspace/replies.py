"""An LLM's replies, kept in the workspace so that an equal request is sent only once."""

import hashlib
import json
import shutil
from contextlib import suppress
from pathlib import Path

from rag_store.files.atomic import write_file
from rag_store.workspace.folder import Workspace


def stored_reply(workspace: Workspace, request: object) -> str | None:
    """Return the reply that was kept for this request, or None."""
    with suppress(FileNotFoundError, UnicodeDecodeError):
        return _path(workspace, request).read_text("utf-8")
    return None


def store_reply(workspace: Workspace, request: object, reply: str) -> None:
    """Keep a request's reply, if the workspace exists and may be written to. A reader need not have that right."""
    with suppress(OSError):
        workspace.replies.mkdir(exist_ok=True)
        write_file(_path(workspace, request), reply)


def forget_replies(workspace: Workspace) -> None:
    """Delete all kept replies. They quote the reports, and so must not outlive a document that is deleted."""
    shutil.rmtree(workspace.replies, ignore_errors=True)


def _path(workspace: Workspace, request: object) -> Path:
    key = workspace.audience + json.dumps(request)
    return workspace.replies / f"{hashlib.sha256(key.encode()).hexdigest()}.json"
