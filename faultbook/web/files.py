"""The routes that serve a document's stored files. Paths come from the catalog, and never from the request."""

from pathlib import Path, PurePosixPath

from fastapi import APIRouter, HTTPException, Response
from fastapi.responses import FileResponse

from faultbook.web.pdf_pages import page_png
from faultbook.web.rendering import DocumentInPath, Snapshot
from rag_store.catalog.reader import Catalog
from rag_store.records import Document, versions_of
from rag_store.workspace.seals import whole
from rag_store.workspace.versions import VersionFiles

router = APIRouter(prefix="/library/documents/{doc_id}")


def _stored_files(catalog: Catalog, document: Document) -> VersionFiles:
    """Return the files of the document's version, or raise a 404 if it has no stored copy."""
    if not document.version:
        raise HTTPException(404, "No copy of this file is stored.")
    return VersionFiles(catalog.workspace, document.version)


def _stored_path(catalog: Catalog, document: Document, paths: list[str | None]) -> Path:
    """Return the full path of the first of these workspace paths, or raise a 404 if there is no such file."""
    if not paths or not paths[0]:
        raise HTTPException(404, "There is no such file.")
    return whole(_stored_files(catalog, document), catalog.workspace.home / paths[0])


@router.get("/original")
def original(catalog: Snapshot, document: DocumentInPath) -> Response:
    """Return the stored copy of the source file: a PDF to view, any other format to download."""
    files = _stored_files(catalog, document)
    path = whole(files, files.original)
    return FileResponse(
        path,
        filename=PurePosixPath(document.file).name,
        content_disposition_type="inline" if path.suffix == ".pdf" else "attachment",
    )


@router.get("/pages/{number}.png")
def page(catalog: Snapshot, document: DocumentInPath, number: int) -> Response:
    """Return a page of a PDF or of a picture file as a PNG."""
    if document.page_basis != "physical" or not 1 <= number <= (document.pages or 0):
        raise HTTPException(404, "There is no such page.")
    files = _stored_files(catalog, document)
    return Response(page_png(whole(files, files.readable), number), media_type="image/png")


@router.get("/tables/{ordinal}.csv")
def table(catalog: Snapshot, document: DocumentInPath, ordinal: int) -> Response:
    """Return a table's CSV file."""
    tables = [table for table in catalog.tables(versions_of([document])) if table.ordinal == ordinal]
    path = _stored_path(catalog, document, [table.csv for table in tables])
    # A table without a label still has its place in the count, which so differs from the printed numbers.
    name = tables[0].label or f"unlabelled table {ordinal}"
    return FileResponse(path, media_type="text/csv", filename=f"{PurePosixPath(document.file).stem} {name}.csv")


@router.get("/figures/{ordinal}.png")
def figure(catalog: Snapshot, document: DocumentInPath, ordinal: int) -> Response:
    """Return a figure's PNG file."""
    return FileResponse(
        _stored_path(
            catalog,
            document,
            [candidate.png for candidate in catalog.figures(versions_of([document])) if candidate.ordinal == ordinal],
        )
    )
