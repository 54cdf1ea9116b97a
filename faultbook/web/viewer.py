"""The viewer for any page of a document, and the page that leads from a table's cells to their places."""

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import RedirectResponse

from faultbook.web.documents import table_link, text_link
from faultbook.web.evidence import Highlight, boxes_of, page_file
from faultbook.web.pdf_pages import size_and_boxes
from faultbook.web.rendering import DocumentInPath, Snapshot, paged, render
from rag_store.catalog.reader import Catalog
from rag_store.records import Document, PlacedTable, versions_of

router = APIRouter(prefix="/library/documents/{doc_id}")

CELLS_PER_PAGE = 200


@router.get("/viewer")
def viewer(
    request: Request,
    catalog: Snapshot,
    document: DocumentInPath,
    page: int | None = None,
    table: int | None = None,
    row: int | None = None,
    col: int | None = None,
) -> Response:
    """Render a page, with the `table` of that ordinal marked, or only its cell at `row` and `col`.

    A format without pages to draw leads to the same place in its text or tables.
    """
    if not document.version or document.page_basis != "physical":
        return RedirectResponse(table_link(document, table) if table else text_link(document, catalog, page), 303)
    cells = _table(catalog, document, table).cells if table else []
    cells = [cell for cell in cells if row in (None, cell.row) and col in (None, cell.col)]
    number = min(max(1, page or next((cell.page for cell in cells if cell.page), 1)), document.pages or 1)
    size, _ = size_and_boxes(page_file(catalog.live[document.version], catalog), number, [])
    boxes = boxes_of([cell for cell in cells if cell.page == number])
    return render(
        request,
        "document/viewer.html",
        document=document,
        number=number,
        size=size,
        highlights=[Highlight(boxes)] if boxes else [],
        doubts=[check.detail for check in document.concerns if number in check.pages],
    )


@router.get("/tables/{ordinal}/cells")
def cells(request: Request, catalog: Snapshot, document: DocumentInPath, ordinal: int, page: int = 1) -> Response:
    """Render what was read of each cell of a table."""
    table = _table(catalog, document, ordinal)
    listed = paged(table.cells, page, CELLS_PER_PAGE)
    return render(request, "document/cells.html", document=document, table=table, listed=listed)


def _table(catalog: Catalog, document: Document, ordinal: int) -> PlacedTable:
    for table in catalog.tables(versions_of([document])):
        if table.ordinal == ordinal:
            return table
    raise HTTPException(404, "There is no such table.")
