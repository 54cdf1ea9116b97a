"""The count of cases by the failure modes that they found, and the findings behind each count."""

from collections import Counter, defaultdict
from typing import Literal

from fastapi import APIRouter, Request, Response

from faultbook.web.rendering import Snapshot, paged, render
from rag_query.cases.case import cases_of
from rag_query.cases.findings import findings_of, missing_facts_notes
from rag_query.cases.record import records_of, summaries
from rag_store.case_records import CaseSummary
from rag_store.catalog.reader import Catalog
from rag_store.language.identifiers import id_key

router = APIRouter(prefix="/failures")

By = Literal["case", "client", "year"]


def _grouped(catalog: Catalog, by: By, *, reviewed: bool) -> dict[str, list[CaseSummary]]:
    """Return the failures' records by the name of their group. Spellings of one client's id make one group."""
    groups, clients = defaultdict(list), dict[str, str]()
    for record in sorted(summaries(catalog).values(), key=lambda record: record.client_id or ""):
        if record.is_failure and (record.review == "approved" or not reviewed):
            client = clients.setdefault(id_key(record.client_id or ""), record.client_id or "No client")
            year = str(record.incident_date.year) if record.incident_date else "No date"
            groups[{"case": record.name, "client": client, "year": year}[by]].append(record)
    return groups


@router.get("")
def overview(request: Request, catalog: Snapshot, by: By = "case", reviewed: bool = False, page: int = 1) -> Response:
    """Render how many cases found each failure mode, by case, client or year. `reviewed` counts only approved records."""
    groups = _grouped(catalog, by, reviewed=reviewed)
    records = [record for members in groups.values() for record in members]
    rows = [
        (name, members, Counter(mode for record in members for mode in record.modes).most_common())
        for name, members in sorted(groups.items())
    ]
    return render(
        request,
        "failures.html",
        by=by,
        reviewed=reviewed,
        records=records,
        notes=missing_facts_notes(cases_of(catalog.live.values()), catalog) if catalog.format < 3 else [],
        totals=Counter(mode for record in records for mode in record.modes).most_common(),
        listed=paged(rows, page),
    )


@router.get("/passages")
def passages(
    request: Request,
    catalog: Snapshot,
    mode: str,
    by: By = "case",
    group: str = "",
    reviewed: bool = False,
    page: int = 1,
) -> Response:
    """Render each case's finding of a failure mode, in one group or in all."""
    keys = {
        record.case_key
        for name, members in _grouped(catalog, by, reviewed=reviewed).items()
        for record in members
        if group in ("", name) and mode in record.modes
    }
    listed = paged([case for case in cases_of(catalog.live.values()) if case.key in keys], page)
    found = [
        (record, finding)
        for record in records_of(listed.shown, catalog)
        for finding in findings_of([fact for fact in record.facts_of("mode") if fact.value == mode], catalog)
    ]
    return render(request, "mentions.html", mode=mode, group=group, listed=listed, found=found)
