"""A plan as an answer: its SQL is run and must agree, and its cells must be on their pages."""

from collections.abc import Iterable
from functools import cache
from math import isclose
from typing import Any

from rag_query.agents.table.cell_sql import Tables, cells_at
from rag_query.agents.table.compile import compile_plan, resolved, subject_of
from rag_query.agents.table.evaluation import Result
from rag_query.agents.table.phrasing import Place, left_out, word_sentence, word_value
from rag_query.agents.table.plans import Plan
from rag_query.answers import Answer, Citation
from rag_store.catalog.reader import Catalog
from rag_store.language.quotes import is_on_page
from rag_store.records import Cell, PlacedTable

MAX_CITED = 12


def answer_of(
    plan: Plan, result: Result, tables: Tables, catalog: Catalog, *, searched: int = 1, wants_year: bool = False
) -> Answer | None:
    """Return the plan's answer, or None if the catalog does not bear it out. `searched` counts documents."""
    # Merged cells and ties can make SQL count or rank otherwise; the rows are then given to it.
    queries = (compile_plan(form, tables) for form in (plan, resolved(plan)))
    sql = next((query for query in queries if agrees(plan, result, catalog.rows(query))), None)
    places = used_places(plan)
    # A count of none rests on all the cells that failed the test.
    resting = places or [(subject_of(plan), row) for row in plan.selection.sheet.body]
    cited = list({id(cell): cell for column, row in resting for cell in cells_at(column, [row])}.values())[:MAX_CITED]
    if sql is None or not cited or not _are_on_their_pages(cited, catalog):
        return None
    value = word_value(plan, result, wants_year)
    own = [tables[table_id] for table_id in dict.fromkeys(cell.table_id for cell in cited)]
    where = " and ".join(table.label or f"the table under “{table.locator}”" for table in own)
    if (sheet := plan.selection.sheet).view == "across":
        where = f"{len({entry.cell.version for entry in sheet.columns[0].filled})} of the {searched} documents searched have such a value in a table"
        places = [(sheet.columns[1], row) for row in dict.fromkeys(row for _, row in places)]
    return Answer(
        agent="table",
        status="answered",
        answer=word_sentence(plan, result, value, places, where),
        value=value,
        citations=[_cite(cell, tables[cell.table_id], catalog) for cell in cited],
        sql=sql,
        notes=left_out(plan),
    )


def agrees(plan: Plan, result: Result, rows: list[dict[str, Any]]) -> bool:
    """Return whether the rows that the SQL gave hold the result that the plan was ranked by."""
    values = [row["value"] for row in rows]
    if not isinstance(result, tuple):
        return (
            len(values) == 1 and values[0] is not None and isclose(float(values[0]), result, rel_tol=1e-7, abs_tol=1e-7)
        )
    if plan.operation == "tally" or plan.column is None:
        return set(values) == set(result)
    return set(values) == {cell.text for cell in cells_at(plan.column, plan.rows)}


def used_places(plan: Plan) -> list[Place]:
    """Return the cells that give the value, each followed by those by which its row was picked or tested."""
    columns = [plan.column or subject_of(plan)]
    if plan.operation in ("value", "list", "rising", "falling"):
        columns += [column for column in (plan.pick.key, plan.pick.minus) if column] if plan.pick else []
        columns += [test.column for test in plan.selection.filters if test.kind == "bound"]
    is_numeric = plan.column is not None and plan.operation not in (
        "value",
        "list",
        "rising",
        "falling",
        "tally",
        "distinct",
    )
    rows = [row for row in plan.rows + plan.others if not is_numeric or columns[0].measures[row][0] is not None]
    return list(dict.fromkeys((column, row) for row in rows for column in columns if column.entries[row]))


def name_of(table: PlacedTable) -> str:
    """Return the table in words that a user could choose it by."""
    page = f", page {table.pages[0]}" if table.pages else ""
    return f"“{(table.caption or table.locator)[:80]}” in {table.file}{page}"


def _are_on_their_pages(cells: Iterable[Cell], catalog: Catalog) -> bool:
    page_text = cache(catalog.page_text)
    return all(cell.correction or _is_printed(cell.text, page_text(cell.version, cell.page)) for cell in cells)


def _is_printed(text: str, page_text: str) -> bool:
    return is_on_page(text, page_text) if any(character.isalnum() for character in text) else text in page_text


def _cite(cell: Cell, table: PlacedTable, catalog: Catalog) -> Citation:
    return Citation(
        file=table.file,
        doc_id=table.doc_id,
        page=cell.page,
        locator=cell.address or table.label or table.locator,
        quote=cell.text if cell.printed is None else cell.printed,
        table_id=table.table_id,
        row=cell.row,
        col=cell.col,
        chunk_id=catalog.chunk_of_row(table.table_id, cell.row)
        or catalog.chunk_of_row(table.table_id, table.header_rows),
    )
