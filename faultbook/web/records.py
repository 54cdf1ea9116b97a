"""The pages of case records: the review queue, one record's review, its brief, and the register of recommendations."""

from dataclasses import dataclass
from typing import Annotated, Literal, get_args

from fastapi import APIRouter, Query, Request, Response
from pydantic import BaseModel

from faultbook.web.evidence import Evidence, evidence_for
from faultbook.web.rendering import OpenLibrary, Snapshot, download, paged, render
from rag_query.answers import Citation
from rag_query.cases.case import case_named
from rag_query.cases.export.formats import brief_exporter_for, register_exporter_for
from rag_query.cases.findings import LIST_KINDS, Finding, findings_of
from rag_query.cases.record import FIELD_NAMES, CaseRecord, records_of, review_queue, summaries
from rag_query.filters import Filters
from rag_store.case_records import Progress
from rag_store.catalog.reader import Catalog
from rag_store.records import FactKind, PlacedFact

router = APIRouter(prefix="/cases")


@dataclass(frozen=True)
class FieldView:
    """A field of a record as a reviewer sees it: its facts, or else its plain `value`, and where they stand."""

    field: str
    name: str
    value: str
    facts: list[tuple[PlacedFact, Finding]]
    evidence: list[Evidence]

    @property
    def is_list(self) -> bool:
        return self.field in LIST_KINDS

    @property
    def has_quotes(self) -> bool:
        return self.field in get_args(FactKind) and self.field != "kind"


def field_views(record: CaseRecord, catalog: Catalog, *, with_evidence: bool) -> list[FieldView]:
    views = []
    for field, name in FIELD_NAMES.items():
        facts = [(fact, finding) for fact in record.facts_of(field) for finding in findings_of([fact], catalog)]
        value = str(getattr(record, field, None) or "")
        citations = [citation for _, finding in facts for citation in finding.citations]
        evidence = evidence_for(citations or _opening(record, value, catalog), catalog) if with_evidence else []
        views.append(FieldView(field, name, value, facts, evidence))
    return views


def _opening(record: CaseRecord, value: str, catalog: Catalog) -> list[Citation]:
    """Return the start of the report as the source of a value that has no quote, since reports state their case there."""
    query = "SELECT chunk_id, pages[1] AS page, locator FROM chunks WHERE doc_id = ? ORDER BY ordinal LIMIT 1"
    rows = catalog.rows(query, [record.doc_id]) if value else []
    return [Citation(file=record.file, doc_id=record.doc_id, quote=value, **row) for row in rows]


@router.get("/review")
def review(request: Request, catalog: Snapshot, case: str = "", page: int = 1) -> Response:
    """Render one case's record for review or, without a `case`, the queue."""
    queue = review_queue(catalog)
    if not case:
        return render(
            request, "cases/queue.html", result=paged(queue, page), total=len(summaries(catalog)), problem=None
        )
    [record] = records_of([case_named(case, catalog)], catalog)
    keys = [summary.case_key for summary in queue]
    place = keys.index(record.case_key) + 1 if record.case_key in keys else 0
    others = [summary for summary in queue[place:] + queue[:place] if summary.case_key != record.case_key]
    views = field_views(record, catalog, with_evidence=True)
    return render(request, "cases/review.html", record=record, views=views, others=others)


@router.get("/review/passages")
def passages(library: OpenLibrary, case: str, q: str) -> list[Citation]:
    """Return the sentences of a case that best match some words, for a reviewer to pick a source from."""
    return library.sentences(q, Filters(doc_ids=case_named(case, library.snapshot()).doc_ids))


@router.get("/brief.{suffix}")
def brief(library: OpenLibrary, suffix: Literal["docx", "pdf", "md"], case: str) -> Response:
    return download(f"brief.{suffix}", brief_exporter_for(f"brief.{suffix}")(library.brief(case)))


class Selection(BaseModel):
    """The query parameters of the register."""

    status: Progress | Literal[""] = ""
    owner: str = ""
    page: int = 1


@router.get("/recommendations")
def register(request: Request, library: OpenLibrary, wanted: Annotated[Selection, Query()]) -> Response:
    found = library.recommendations(status=wanted.status or None, owner=wanted.owner or None)
    listed = paged(found.recommendations, wanted.page)
    return render(
        request,
        "cases/register.html",
        result=listed,
        notes=found.notes,
        wanted=wanted,
        statuses=get_args(Progress),
        problem=None,
    )


@router.get("/recommendations.xlsx")
def register_file(library: OpenLibrary, wanted: Annotated[Selection, Query()]) -> Response:
    found = library.recommendations(status=wanted.status or None, owner=wanted.owner or None)
    return download("recommendations.xlsx", register_exporter_for("recommendations.xlsx")(found))
