"""A document's stored files. Paths come from the catalog, and never from the request."""

from pathlib import Path, PurePosixPath

from fastapi import APIRouter, HTTPException, Response
from fastapi.responses import FileResponse

from faultbook.web.pdf_pages import picture
from faultbook.web.rendering import InPath, Snapshot
from rag_store.catalog.reader import Catalog
from rag_store.records import Document, versions_of
from rag_store.workspace.versions import VersionFiles

router = APIRouter(prefix="/library/documents/{doc_id}")


def _original(catalog: Catalog, document: Document) -> Path:
    files = VersionFiles(catalog.workspace, document.version) if document.version else None
    if not files or not any(files.folder.glob("original.*")):
        raise HTTPException(404, "No copy of this file is stored.")
    return files.original


def _stored(catalog: Catalog, paths: list[str | None]) -> Path:
    if not paths or not paths[0] or not (path := catalog.workspace.home / paths[0]).is_file():
        raise HTTPException(404, "There is no such file.")
    return path


@router.get("/original")
def original(catalog: Snapshot, document: InPath) -> Response:
    path = _original(catalog, document)
    return FileResponse(
        path,
        filename=PurePosixPath(document.file).name,
        content_disposition_type="inline" if path.suffix == ".pdf" else "attachment",
    )


@router.get("/pages/{number}.png")
def page(catalog: Snapshot, document: InPath, number: int) -> Response:
    if document.page_basis != "physical" or not 1 <= number <= (document.pages or 0):
        raise HTTPException(404, "There is no such page.")
    return Response(picture(_original(catalog, document), number), media_type="image/png")


@router.get("/tables/{ordinal}.csv")
def table(catalog: Snapshot, document: InPath, ordinal: int) -> Response:
    path = _stored(catalog, [one.csv for one in catalog.tables(versions_of([document])) if one.ordinal == ordinal])
    return FileResponse(path, media_type="text/csv", filename=f"{PurePosixPath(document.file).stem} {path.name}")


@router.get("/figures/{ordinal}.png")
def figure(catalog: Snapshot, document: InPath, ordinal: int) -> Response:
    return FileResponse(
        _stored(catalog, [one.png for one in catalog.figures(versions_of([document])) if one.ordinal == ordinal])
    )
