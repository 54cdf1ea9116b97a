"""The pages of one document."""

from fastapi import APIRouter, Request, Response

from faultbook.web.evidence import table_view
from faultbook.web.passages import blocks_of, in_reading_order
from faultbook.web.records import field_views
from faultbook.web.rendering import PER_PAGE, DocumentInPath, Snapshot, paged, render
from rag_query.cases.case import whole_cases
from rag_query.cases.findings import findings_of
from rag_query.cases.record import records_of
from rag_query.correction_notes import subject_of
from rag_query.lineage import lineage_of
from rag_store.catalog.reader import Catalog
from rag_store.records import Document, Passage, versions_of

router = APIRouter(prefix="/library/documents/{doc_id}")

TABLES_PER_PAGE = 20
# The pipeline's stages from left to right, each with its name on the page and the tab that shows what it made.
# Those in one column need only the column before.
_STAGE_COLUMNS = [
    [("source_file", "Source file", "/original")],
    [("parsed_document", "Reading", "")],
    [("tables", "Tables and cells", "/tables"), ("figures", "Figures", "/figures")],
    [("chunks", "Chunks", "/chunks")],
    [("case_facts", "Case facts", "/facts")],
    [("indexed_chunks", "Index", "/chunks")],
]


@router.get("")
def text(request: Request, catalog: Snapshot, document: DocumentInPath, page: int = 1) -> Response:
    """Render a document's text in reading order, beside its outline."""
    stretches = in_reading_order(catalog.chunks(versions_of([document])))
    outline = [
        (_depth(block.locator, passage), block.locator, index // PER_PAGE + 1, f"{index}-{place}")
        for index, (passage, blocks) in enumerate(stretches)
        for place, block in enumerate(blocks)
        if block.kind == "heading"
    ]
    listed = paged(list(enumerate(stretches)), page)
    return render(request, "document/text.html", document=document, outline=outline, listed=listed)


def _depth(heading: str, passage: Passage) -> int:
    """Return how far to indent a heading. One of a section that was merged into the chunk is as deep as the chunk's own."""
    path = passage.heading_path
    return min(3, path.index(heading) if heading in path else max(0, len(path) - 1))


def text_link(document: Document, catalog: Catalog, page: int | None) -> str:
    """Return the link to where this page or slide begins in the document's text, or else to the text's start."""
    stretches = in_reading_order(catalog.chunks(versions_of([document])) if page else [])
    index = next(
        (index for index, (_, blocks) in enumerate(stretches) if any(block.page == page for block in blocks)), 0
    )
    return f"/library/documents/{document.doc_id}?page={index // PER_PAGE + 1}#stretch-{index}"


def table_link(document: Document, ordinal: int) -> str:
    return f"/library/documents/{document.doc_id}/tables?page={(ordinal - 1) // TABLES_PER_PAGE + 1}#table-{ordinal}"


@router.get("/chunks")
def chunks(request: Request, catalog: Snapshot, document: DocumentInPath, page: int = 1) -> Response:
    """Render the chunks that a document was cut into, which is what a search sees of it."""
    listed = paged(catalog.chunks(versions_of([document])), page)
    return render(request, "document/chunks.html", document=document, listed=listed, blocks_of=blocks_of)


@router.get("/facts")
def facts(request: Request, catalog: Snapshot, document: DocumentInPath) -> Response:
    """Render the record of a document's case, the modes that the document only mentions, and the case's corrections."""
    cases = whole_cases([document], catalog)
    record = next(iter(records_of(cases, catalog)), None)
    mentions = [fact for fact in catalog.facts(versions_of([document])) if fact.certainty == "mentioned"]
    doc_ids = {document.doc_id}.union(*(case.doc_ids for case in cases))
    return render(
        request,
        "document/facts.html",
        document=document,
        record=record,
        views=field_views(record, catalog, with_evidence=False) if record else [],
        mentioned=findings_of(mentions, catalog),
        corrections=[(entry, subject_of(entry)) for entry in catalog.corrections if entry.doc_id in doc_ids],
    )


@router.get("/tables")
def tables(request: Request, catalog: Snapshot, document: DocumentInPath, page: int = 1) -> Response:
    listed = paged(catalog.tables(versions_of([document])), page, TABLES_PER_PAGE)
    views = [table_view(table, set()) for table in listed.shown]
    return render(request, "document/tables.html", document=document, listed=listed, views=views)


@router.get("/figures")
def figures(request: Request, catalog: Snapshot, document: DocumentInPath, page: int = 1) -> Response:
    return render(
        request,
        "document/figures.html",
        document=document,
        listed=paged(catalog.figures(versions_of([document])), page),
    )


@router.get("/lineage")
def lineage(request: Request, catalog: Snapshot, document: DocumentInPath) -> Response:
    """Render a document's history, the stages that made its version, and those of an attempt that failed."""
    document_lineage = lineage_of(document.doc_id, catalog)
    return render(
        request,
        "document/lineage.html",
        document=document_lineage,
        columns=_STAGE_COLUMNS,
        dagster=str(catalog.workspace.settings.dagster_url).rstrip("/"),
    )
