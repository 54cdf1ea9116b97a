"""The pages of one document."""

from fastapi import APIRouter, Request, Response

from faultbook.web.evidence import table_view
from faultbook.web.records import field_views
from faultbook.web.rendering import PER_PAGE, DocumentInPath, Snapshot, paged, render
from rag_query.cases.case import whole_cases
from rag_query.cases.findings import findings_of
from rag_query.cases.record import records_of
from rag_query.correction_notes import subject_of
from rag_query.lineage import lineage_of
from rag_store.records import Passage, versions_of

router = APIRouter(prefix="/library/documents/{doc_id}")

TABLES_PER_PAGE = 20
# The pipeline's stages from left to right; those in one column need only the column before.
_STAGE_COLUMNS = [
    ["source_file"],
    ["parsed_document"],
    ["tables", "figures"],
    ["chunks"],
    ["case_facts"],
    ["indexed_chunks"],
]


@router.get("")
def chunks(request: Request, catalog: Snapshot, document: DocumentInPath, page: int = 1) -> Response:
    """Render a document's chunks beside its outline."""
    passages = catalog.chunks(versions_of([document]))
    return render(
        request, "document/chunks.html", document=document, outline=_outline(passages), listed=paged(passages, page)
    )


def _outline(passages: list[Passage]) -> list[tuple[int, str, int, int]]:
    """Return (depth, heading, page of the chunk list, chunk ordinal) for the first appearance of each heading."""
    seen: dict[str, tuple[int, str, int, int]] = {}
    for index, passage in enumerate(passages):
        inner_headings = [
            passage.text[span.start : span.end].strip() for span in passage.spans if span.kind == "heading"
        ]
        merged = [(max(0, len(passage.heading_path) - 1), heading) for heading in inner_headings]
        for depth, heading in [*enumerate(passage.heading_path), *merged]:
            seen.setdefault(heading, (min(depth, 3), heading, index // PER_PAGE + 1, passage.ordinal))
    return list(seen.values())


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
    """Render a document's history and the stages that made its version."""
    document_lineage = lineage_of(document.doc_id, catalog)
    return render(
        request,
        "document/lineage.html",
        document=document_lineage,
        columns=_STAGE_COLUMNS,
        stages={stage.stage: stage for stage in document_lineage.stages},
        dagster=str(catalog.workspace.settings.dagster_url).rstrip("/"),
    )
