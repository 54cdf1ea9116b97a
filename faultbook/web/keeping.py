"""The pages and routes that remove, put back and try again, and that mend a cases.csv. `up` adds them."""

import io
import re
from pathlib import Path

from fastapi import APIRouter, HTTPException, Request, Response
from pydantic import BaseModel, ConfigDict, Field

from faultbook.web.rendering import DocumentInPath, FolderSurvey, OpenLibrary, Snapshot, paged, render
from rag_assets.commit.state import LibraryState
from rag_assets.ingest import requests
from rag_assets.ingest.removal import remove, what_goes
from rag_assets.keeping import concerns
from rag_assets.keeping.source_files import save_over
from rag_assets.keeping.survey import Survey
from rag_query.filters import one_document
from rag_query.library import Library
from rag_store.errors import UnreadableFile
from rag_store.files.encoding import decode
from rag_store.files.names import printable
from rag_store.records import Record
from rag_store.workspace.audit import audit_now, name_of

router = APIRouter()


class Removal(BaseModel):
    """What to remove."""

    model_config = ConfigDict(extra="forbid")

    name: str = Field(description="A document's doc_id or name, or a source folder's path.")
    purge: bool = Field(default=False, description="Erase every trace of it, with people's work on it.")


class Removed(Record):
    """The files that go. They are `done` at once unless a batch is under way, and then go with the next."""

    files: list[str]
    done: bool


class Dismissal(BaseModel):
    """Whether a concern is left as it is."""

    model_config = ConfigDict(extra="forbid")

    dismissed: bool = True


class SheetText(BaseModel):
    """All of a cases.csv."""

    model_config = ConfigDict(extra="forbid")

    text: str


@router.get("/library/remove", include_in_schema=False)
def confirmation(request: Request, catalog: Snapshot, name: str) -> Response:
    """Render what a removal would take away, and what would stay."""
    going = what_goes([name], LibraryState.of(catalog))
    doc_ids = {document.doc_id for document in going}
    return render(
        request,
        "keeping/remove.html",
        name=name,
        is_folder=any(root.path == name for root in catalog.roots),
        going=going,
        kept=[
            document
            for document in catalog.documents
            if any(row.duplicate_of == document.doc_id for row in going) and document not in going
        ],
        work=sum(entry.doc_id in doc_ids for entry in (*catalog.corrections, *catalog.reviews, *catalog.trackings)),
    )


@router.post("/api/removals")
def remove_document(request: Request, library: OpenLibrary, removal: Removal) -> Removed:
    """Takes a document, with its copies and attachments, or a source folder out of the library. The files stay."""
    workspace, state = library.workspace, LibraryState.of(library.snapshot())
    going = what_goes([removal.name], state, purge=removal.purge)
    with workspace.idle() as is_idle:
        if not is_idle:
            is_path = Path(removal.name).is_absolute()
            name = removal.name if is_path or not going else one_document(removal.name, going).doc_id
            action = "purge" if removal.purge else "remove"
            requests.leave_request(workspace, requests.Request(action=action, name=name, by=library.person))
    if is_idle:
        remove([removal.name], workspace.home, purge=removal.purge, by=library.person)
    request.app.state.lookout.forget()
    return Removed(files=[document.file for document in going], done=is_idle)


@router.get("/library/removed", include_in_schema=False)
def removed_page(request: Request, library: OpenLibrary, survey: FolderSurvey, page: int = 1) -> Response:
    listed, returning = paged(library.snapshot().removed, page), {entry.doc_id for entry in survey.pending}
    return render(request, "keeping/removed.html", listed=listed, returning=returning)


@router.delete("/api/removals/{doc_id}", status_code=202)
def put_back(request: Request, library: OpenLibrary, doc_id: str) -> requests.Request:
    """Has the next batch read a removed document again. Its corrections come back with it."""
    for document in library.snapshot().removed:
        if document.doc_id == doc_id:
            audit_now(library.workspace, name_of(library.person), "put_back", document.file, [doc_id])
            return _ask_of_batch(request, library, requests.Request(action="put_back", name=doc_id))
    raise HTTPException(404, "No such document has been removed.")


@router.post("/api/documents/{doc_id}/retry", status_code=202)
def retry(request: Request, library: OpenLibrary, document: DocumentInPath) -> requests.Request:
    """Has the next batch try a failed document again."""
    if any(other.name == document.doc_id for other in requests.open_requests(library.workspace)):
        raise HTTPException(409, "The next batch already has something to do with it.")
    return _ask_of_batch(request, library, requests.Request(action="retry", name=document.doc_id))


def _ask_of_batch(request: Request, library: Library, wanted: requests.Request) -> requests.Request:
    requests.leave_request(library.workspace, wanted)
    request.app.state.lookout.forget()
    return wanted


@router.post("/api/attention/{key}")
def dismiss(library: OpenLibrary, survey: FolderSurvey, key: str, given: Dismissal) -> concerns.Concern:
    """Leaves a concern as it is until its file changes, or lists it again."""
    return concerns.dismiss(library, key, undo=not given.dismissed, survey=survey)


@router.get("/library/sheets/{key}", include_in_schema=False)
def sheet_page(request: Request, survey: FolderSurvey, key: str) -> Response:
    """Render a cases.csv for editing, below its faulty lines."""
    path = _sheet(key, survey)
    lines = _text_of(path).splitlines()
    faults = [
        (
            problem.cause,
            lines[int(named[1]) - 1 : int(named[1])] if (named := re.match(r"line (\d+)", problem.cause)) else [],
        )
        for problem in survey.sheet_problems
        if problem.path == path
    ]
    return render(request, "keeping/sheet.html", key=key, name=printable(path), text="\n".join(lines), faults=faults)


@router.post("/api/sheets/{key}", status_code=204)
def save_sheet(request: Request, library: OpenLibrary, survey: FolderSurvey, key: str, given: SheetText) -> None:
    """Replaces a cases.csv. A copy of the old one is kept."""
    path = _sheet(key, survey)
    try:
        save_over(io.BytesIO(f"{given.text.rstrip()}\n".encode("utf-8-sig")), path)
    except OSError as error:
        raise HTTPException(507, f"It cannot be saved: {error.strerror}.") from error
    audit_now(library.workspace, name_of(library.person), "replaced", printable(path))
    request.app.state.lookout.forget()


def _sheet(key: str, survey: Survey) -> Path:
    for path in (*survey.sheets, *(problem.path for problem in survey.sheet_problems)):
        if concerns.sheet_key(path) == key:
            return path
    raise HTTPException(404, "There is no such sheet.")


def _text_of(path: Path) -> str:
    try:
        return decode(path.read_bytes())
    except (OSError, UnreadableFile) as error:
        raise HTTPException(400, f"{path.name} cannot be shown: {error}. Save it again as CSV.") from error
