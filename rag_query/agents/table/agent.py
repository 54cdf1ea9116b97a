"""Choosing the table and the plan, running the SQL, and citing the cells."""

from rag_query.agents.table.compile import compile_plan
from rag_query.agents.table.matching import Matcher
from rag_query.agents.table.planner import Plan, plan_for
from rag_query.agents.table.request import requests_of
from rag_query.agents.table.wording import word_result
from rag_query.analysis import Query
from rag_query.analysis.expectation import expectation_of
from rag_query.answers import Answer, Citation
from rag_query.citations import is_on_page
from rag_query.retrieval import Scored
from rag_query.toolkit import Toolkit
from rag_store.records import Cell, PlacedTable

MIN_FIT = 0.6
EQUAL_FIT = 0.02
WHOLE_DOCUMENTS = 4  # up to this many have all their tables tried, beyond the retrieved ones
MAX_CITED = 12


def answer_table(query: Query, found: list[Scored], kit: Toolkit) -> tuple[Answer, float] | None:
    """The answer, and the share of the question that its table accounts for."""
    plans = plans_for(query, found, kit)
    results = [
        (plan, answer)
        for plan in plans
        if plan.fit >= max(MIN_FIT, plans[0].fit - EQUAL_FIT) and (answer := _run(plan, kit))
    ]
    if not results:
        return None
    plan, answer = results[0]
    rivals = {
        other.table.table_id: other.table
        for other, result in results
        if result.value != answer.value and other.table is not plan.table
    }
    if rivals:
        names = " or ".join(_name(table) for table in [plan.table, *rivals.values()][:4])
        return Answer(agent="table", status="ambiguous", answer=f"Several tables fit. Do you mean {names}?"), plan.fit
    return answer, plan.fit


def plans_for(query: Query, found: list[Scored], kit: Toolkit) -> list[Plan]:
    versions = {document.version for document in query.answering if document.version}
    retrieved = {
        one.passage.table_id: one.passage.version
        for one in found
        if one.passage.table_id and one.passage.version in versions
    }
    if query.sections and "Table" not in query.sections:
        return []
    if len(versions) <= WHOLE_DOCUMENTS:
        tables = kit.catalog.tables(versions)
    else:
        tables = [table for table in kit.catalog.tables(set(retrieved.values())) if table.table_id in retrieved]
    plans, wanted = [], expectation_of(query.focus)
    for request in requests_of(query.focus):
        matcher = Matcher(request.subject, query.background)
        plans += [plan for table in tables if (plan := plan_for(request, wanted, table, matcher))]
    return sorted(plans, key=lambda plan: -plan.fit)


def _run(plan: Plan, kit: Toolkit) -> Answer | None:
    sql = compile_plan(plan)
    rows = kit.catalog.rows(sql) if sql else []
    if not rows or rows[0]["value"] is None:
        return None
    by_place = {(cell.row, cell.col): cell for cell in plan.cells}
    used = [by_place[row, col] for result in rows for row, col in result["cells"] or []]
    # A count of none rests on all the cells that failed the test.
    citations = [_cite(cell, plan.table, kit) for cell in (used or plan.cells)[:MAX_CITED]]
    pages = {
        page: kit.catalog.page_text(plan.table.version, page) for page in {citation.page for citation in citations}
    }
    if not all(is_on_page(citation.quote, pages[citation.page]) for citation in citations):
        return None
    value, sentence = word_result(plan, rows, used)
    return Answer(agent="table", status="answered", answer=sentence, value=value, citations=citations, sql=sql)


def _cite(cell: Cell, table: PlacedTable, kit: Toolkit) -> Citation:
    return Citation(
        file=table.file,
        doc_id=table.doc_id,
        page=cell.page,
        locator=table.label or table.locator,
        quote=cell.text,
        table_id=table.table_id,
        row=cell.row,
        col=cell.col,
        chunk_id=kit.catalog.chunk_of_row(table.table_id, cell.row),
    )


def _name(table: PlacedTable) -> str:
    return f"“{(table.caption or table.locator)[:80]}” in {table.file}" + (
        f", page {table.pages[0]}" if table.pages else ""
    )
