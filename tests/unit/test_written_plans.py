"""Plans as an LLM writes them: validated, run over the whole table, and borne out by their SQL."""

import pytest

from rag_query.agents.table.answer import agrees
from rag_query.agents.table.cell_sql import measure
from rag_query.agents.table.entries import Entry, read_measure
from rag_query.agents.table.phrasing import word_value
from rag_query.agents.table.printed import printed_lines
from rag_query.agents.table.sheets import Column
from rag_query.agents.table.written import InvalidPlan, WrittenPlan, plan_of


def written(of, operation="value", tests=(), **fields):
    tests = [dict(zip(("line", "op", "value"), test, strict=False)) for test in tests]
    return WrittenPlan(source=1, of=of, operation=operation, tests=tests, **fields)


def test_a_column_that_mixes_dates_and_numbers_still_has_sql(tables):
    column = Column(
        "", [Entry(cell, cell.text, *read_measure(cell.text, None)) for cell in tables["tests"].cells[7:12:4]]
    )
    assert "DATE" not in measure(column, {0: 2.0, 1: 737486.0}, in_base_units=False)
    assert "DATE '2020-03-02'" in measure(column, {1: 737486.0}, in_base_units=False)


def test_a_table_is_shown_with_a_name_for_each_row_and_column(tables):
    assert printed_lines(tables["costs"])[:2] == ["r0 | c0: Test | c1: Cost ($)", "r1 | T2 | 640"]


@pytest.mark.parametrize(
    ("table", "plan", "value"),
    [
        ("tests", written("c1", among=["r2"]), "7.1 mm/s"),
        ("tests", written("c0", pick={"kind": "highest", "by": "c2", "place": 2}), "T4"),
        ("tests", written("c0", "count", [("c4", "is", "mineral")]), "3"),
        ("tests", written("c1", "mean", [("c4", "is not", "Synthetic"), ("c2", ">", "90")]), "1.85 mm/s"),
        ("tests", written("c0", tests=[("c5", "<", "1 June 2020")]), "T1"),
        ("tests", written("c4", pick={"kind": "commonest"}), "Mineral"),
        ("tests", written("c4", "distinct"), "2"),
        ("pins", written("c0", tests=[("c1", "<", "1 kN")]), "P2"),
        ("accounts", written("c1", "sum"), "$2000"),
        ("accounts", written("r3", "sum"), "2050"),
        ("accounts", written("r1", pick={"kind": "highest", "by": "r3"}), "2020"),
    ],
)
def test_a_plan_gives_the_value_that_its_sql_gives(tables, run_sql, table, plan, value):
    plan, result = plan_of(plan, tables[table], None)
    assert word_value(plan, result, False) == value
    assert agrees(plan, result, run_sql(plan))


@pytest.mark.parametrize(
    ("plan", "cause"),
    [
        (written("c9"), "'c9' is not one of c0 to c5"),
        (written("c1", among=["c2"]), "'c2' is not one of r0 to r5"),
        (written("c1", tests=[("c4", "is", "castor")]), "leaves no row"),
        (written("c0", tests=[("c1", ">", "3 kg")]), "cannot be compared"),
        (written("c4", "sum"), "not numbers"),
    ],
)
def test_a_plan_that_does_not_fit_is_refused_with_the_reason(tables, plan, cause):
    with pytest.raises(InvalidPlan, match=cause):
        plan_of(plan, tables["tests"], None)
