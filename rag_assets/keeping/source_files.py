"""Writing into a source folder: an upload, a replacement, or a cases.csv. No file that was there is lost."""

import csv
import hashlib
import io
import shutil
from datetime import datetime
from pathlib import Path
from typing import IO

from rag_assets.ingest.roots import slug_of
from rag_assets.pipeline.metadata.sheet import SHEET_NAME
from rag_store.files.atomic import replacing, write_file
from rag_store.files.checksums import file_sha256
from rag_store.team_records import client_key

REPLACED_FOLDER = ".replaced"  # hidden, so that no batch reads it


def client_folder(client: str) -> Path:
    """Return the folder for a client's uploads, below the watched one. No name in it can clash with another client's."""
    return Path("uploads", f"{slug_of(client)}-{hashlib.sha256(client_key(client).encode()).hexdigest()[:6]}")


def give_client(folder: Path, client: str) -> None:
    """Write the rule that gives the folder's files their client. It lies with them, and so outlives the workspace."""
    if not (sheet := folder / SHEET_NAME).exists():
        text = io.StringIO()
        csv.writer(text).writerows([["file", "client"], ["./", client]])
        write_file(sheet, text.getvalue())


def save_new(content: IO[bytes], target: Path) -> None:
    """Save a file under a name that is free. Raise FileExistsError if another file has it.

    The same bytes may be sent twice, as they are after a broken connection.
    """
    try:
        target.open("xb").close()  # claims the name, or fails; not every share has hard links
    except FileExistsError:
        content.seek(0)
        if target.stat().st_size and file_sha256(target) != hashlib.file_digest(content, "sha256").hexdigest():  # type: ignore[call-overload]
            raise
    try:
        _write(content, target)
    finally:
        if not target.stat().st_size:
            target.unlink()


def save_over(content: IO[bytes], target: Path) -> None:
    """Save a file in place of another, of which a dated copy is kept in a hidden folder beside it."""
    if target.exists():
        kept = target.parent / REPLACED_FOLDER / f"{datetime.now():%Y-%m-%d %H.%M.%S.%f}" / target.name
        kept.parent.mkdir(parents=True)
        shutil.copy2(target, kept)
    _write(content, target)


def _write(content: IO[bytes], target: Path) -> None:
    with replacing(target) as scratch, scratch.open("wb") as file:
        content.seek(0)
        shutil.copyfileobj(content, file)
