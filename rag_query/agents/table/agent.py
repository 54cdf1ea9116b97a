"""Choosing the table and the plan, running the SQL, and citing the cells."""

from collections.abc import Iterable
from functools import cache, partial

from rag_query.agents.table.across import asks_about_cases, joined, may_span_documents, parts_of
from rag_query.agents.table.candidates import MOST_TABLES, Surroundings, candidate_tables
from rag_query.agents.table.compile import compile_plans
from rag_query.agents.table.matching import Matcher, tokens
from rag_query.agents.table.phrasing import left_out, word_across, word_result
from rag_query.agents.table.planner import Plan, plan_for
from rag_query.agents.table.request import Request, requests_of
from rag_query.agents.table.selection import Selector
from rag_query.analysis import Query
from rag_query.analysis.expectation import Expectation, expectation_of
from rag_query.answers import Answer, Citation
from rag_query.retrieval.hybrid import Scored
from rag_query.toolkit import Toolkit
from rag_store.language.quotes import is_on_page
from rag_store.records import Cell, PlacedTable

MIN_FIT = 0.55
MIN_FIT_ACROSS = 0.6
EQUAL_GAIN = 0.03
LIKELY_DOCUMENT_GAIN = 0.3
MAX_CITED = 12
MOST_TABLES_ACROSS = 2000


def answer_table(query: Query, found: list[Scored], kit: Toolkit) -> tuple[Answer, float] | None:
    """The answer, and the share of the question that its table accounts for."""
    requests = requests_of(query.focus)
    if not requests or (query.sections and "Table" not in query.sections):
        return None
    spanning = [request for request in requests if may_span_documents(request, query)]
    tables = candidate_tables(query, found, kit, MOST_TABLES_ACROSS if spanning else MOST_TABLES)
    plans = [plan for plan in plans_for(requests, tables, query, kit) if plan.fit >= MIN_FIT]
    for request in spanning if asks_about_cases(query) or len({plan.table.doc_id for plan in plans}) != 1 else []:
        parts = plans_for(parts_of(request), tables, query, kit, Expectation("anything"))
        parts = joined(request, [plan for plan in parts if plan.fit >= MIN_FIT_ACROSS], query)
        if parts and (answer := _run(parts, query, kit)):
            return answer, min(plan.fit for plan in parts)
    best = [plan for plan in plans if _merit(plan, query) >= _merit(plans[0], query) - EQUAL_GAIN]
    results = [(plan, answer) for plan in _plainest(best, query) if (answer := _run([plan], query, kit))]
    if not results:
        return None
    plan, answer = results[0]
    rivals = {other.table.table_id: other.table for other, result in results if result.value != answer.value}
    if rivals.keys() - {plan.table.table_id}:
        names = " or ".join(map(_name, list(({plan.table.table_id: plan.table} | rivals).values())[:4]))
        return Answer(agent="table", status="ambiguous", answer=f"Several tables fit. Do you mean {names}?"), plan.fit
    return answer, plan.fit


def plans_for(
    requests: list[Request], tables: list[PlacedTable], query: Query, kit: Toolkit, wanted: Expectation | None = None
) -> list[Plan]:
    """Best first."""
    wanted = wanted or expectation_of(query.focus)
    words_near = Surroundings(tables, query, kit).words_near
    plans = []
    for request in requests:
        matcher = Matcher(request.subject, query.background)
        for table in tables:
            if plan := plan_for(Selector(request, wanted, table, matcher), partial(words_near, table)):
                plans.append(plan)
    return sorted(plans, key=lambda plan: -_merit(plan, query))


def _merit(plan: Plan, query: Query) -> float:
    """A value that is there to be read beats one that must be worked out from the same words."""
    is_likely = any(document.doc_id == plan.table.doc_id for document in query.likely)
    return plan.gain + LIKELY_DOCUMENT_GAIN * is_likely - 0.2 * (plan.request.operation == "count")


def _plainest(plans: list[Plan], query: Query) -> list[Plan]:
    """Between "Steel results" and "Coated steel results", a question about steel means the first."""
    extras = {
        plan.table.table_id: {token for token in tokens(plan.table.caption or "") if not token[0].isdigit()}
        - set(tokens(query.focus))
        for plan in plans
    }
    return [
        plan
        for plan in plans
        if not any(
            other.table.caption
            and other.table.doc_id == plan.table.doc_id
            and extras[other.table.table_id] < extras[plan.table.table_id]
            for other in plans
        )
    ]


def _run(plans: list[Plan], query: Query, kit: Toolkit) -> Answer | None:
    sql = compile_plans(plans, by_document=asks_about_cases(query))
    rows = kit.catalog.rows(sql) if sql else []
    if not rows or rows[0]["value"] is None:
        return None
    tables = {plan.table.table_id: plan.table for plan in plans}
    cells = [cell for plan in plans for cell in (*plan.cells, *plan.shown.values())]
    places = [
        (table_id, *place)
        for row in rows
        for table_id, place in zip(
            row.get("tables") or [*tables] * len(row["cells"] or []), row["cells"] or [], strict=False
        )
    ]
    used = [cell for place in places for cell in cells if (cell.table_id, cell.row, cell.col) == place]
    # A count of none rests on all the cells that failed the test.
    cited = (used or cells)[:MAX_CITED]
    if not _are_on_their_pages(cited, kit):
        return None
    value, sentence = word_result(plans[0], rows, used) if len(plans) == 1 else word_across(plans, rows, used, query)
    citations = [_cite(cell, tables[cell.table_id], kit) for cell in cited]
    return Answer(
        agent="table",
        status="answered",
        answer=sentence,
        value=value,
        citations=citations,
        sql=sql,
        notes=left_out(plans),
    )


def _are_on_their_pages(cells: Iterable[Cell], kit: Toolkit) -> bool:
    page_text = cache(kit.catalog.page_text)
    return all(cell.correction or is_on_page(cell.text, page_text(cell.version, cell.page)) for cell in cells)


def _cite(cell: Cell, table: PlacedTable, kit: Toolkit) -> Citation:
    return Citation(
        file=table.file,
        doc_id=table.doc_id,
        page=cell.page,
        locator=table.label or table.locator,
        quote=cell.text if cell.printed is None else cell.printed,
        table_id=table.table_id,
        row=cell.row,
        col=cell.col,
        chunk_id=kit.catalog.chunk_of_row(table.table_id, cell.row),
    )


def _name(table: PlacedTable) -> str:
    page = f", page {table.pages[0]}" if table.pages else ""
    return f"“{(table.caption or table.locator)[:80]}” in {table.file}{page}"
