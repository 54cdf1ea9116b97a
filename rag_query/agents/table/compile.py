"""A plan as SQL on the catalog's cells. DuckDB applies the bounds, ranks the rows and does the arithmetic."""

from rag_query.agents.table.cell_sql import Tables, bound_test, cells_at, measure, where
from rag_query.agents.table.entries import unit_scale
from rag_query.agents.table.plans import PAIRED, TEXTUAL, Filter, Plan, Selection
from rag_query.agents.table.sheets import Column, Rows

_AGGREGATES = {
    "count": "count(*)",
    "distinct": "count(DISTINCT text)",
    "sum": "sum({0})",
    "mean": "avg({0})",
    "median": "median({0})",
    "spread": "max({0}) - min({0})",
}
_OF_TWO = {
    "difference": "abs({0} - {1})",
    "change": "{0} - {1}",
    "mean_change": "{0} - {1}",
    "ratio": "{0} / {1}",
    "share": "100 * {0} / {1}",
    "percent_change": "100 * ({0} - {1}) / {1}",
    "percent_fall": "100 * ({1} - {0}) / {1}",
}
_ORDER = "ORDER BY file, table_id, row, col"


def compile_plan(plan: Plan, tables: Tables) -> str:
    """Return a query that gives `value`, and in `cells` the [row, col] of each cell used.

    Where an aggregate is over several tables, `tables` says whose each cell is.
    """
    if plan.operation in PAIRED:
        return _of_two(plan, tables)
    if (
        plan.pick
        and (plan.operation not in TEXTUAL or not _is_ranked(plan))
        and plan.pick.kind not in ("commonest", "rarest")
    ):
        plan = resolved(plan)
    subject = subject_of(plan)
    rows, source = _source(plan, subject, tables)
    if plan.operation in _AGGREGATES:
        value = _AGGREGATES[plan.operation].format(_amount(subject, rows))
        return f"SELECT {value} AS value, {_listed(subject, rows)} {source}"
    if plan.operation == "tally":
        return f"SELECT text || ': ' || count(*) AS value, {_listed(subject, rows)} {source} GROUP BY text ORDER BY count(*) DESC, min(row)"
    if plan.pick and not plan.pick.key:
        order = " DESC" * (plan.pick.kind == "commonest")
        return f"SELECT text AS value, {_listed(subject, rows)} {source} GROUP BY text ORDER BY count(*){order} LIMIT 1"
    order = _ORDER
    if plan.pick:
        key = measure(subject, subject.numbers(rows), in_base_units=len(subject.units) > 1)
        ranking = f"ORDER BY {key}{' DESC' * (plan.pick.kind == 'highest')}"
        source += f" QUALIFY rank() OVER ({ranking}) {'<=' if plan.pick.is_top else '='} {plan.pick.place}"
        order = ranking if plan.operation in ("rising", "falling") else order
    return _shown(plan, subject, rows, source, order, tables)


def resolved(plan: Plan) -> Plan:
    """Return the plan with its filters and its pick replaced by the rows that they leave."""
    return plan._replace(selection=Selection(plan.selection.sheet, (), plan.rows), pick=None)


def subject_of(plan: Plan) -> Column:
    """Return the column whose cells the query selects, tests and ranks."""
    if plan.pick and plan.pick.key and _is_ranked(plan):
        return plan.pick.key
    bounded = [test.column for test in _bounds(plan)]
    if plan.column:
        return bounded[0] if bounded and plan.operation in ("value", "list") and not plan.pick else plan.column
    sheet, rows = plan.selection.sheet, plan.rows + plan.others
    columns = [*bounded, *(test.column for test in plan.selection.filters), sheet.name_column, *sheet.columns]
    whole = (column for column in columns if len({id(cell) for cell in cells_at(column, rows)}) == len(set(rows)))
    return next(whole, columns[0])


def _is_ranked(plan: Plan) -> bool:
    return plan.pick is not None and plan.pick.kind in ("highest", "lowest") and plan.pick.minus is None


def _bounds(plan: Plan) -> list[Filter]:
    return [
        test for test in plan.selection.filters if test.kind == "bound" and test.condition and not test.condition.always
    ]


def _source(plan: Plan, subject: Column, tables: Tables) -> tuple[Rows, str]:
    """Return the rows before any bound, and the FROM and WHERE that select the subject's cells within the bounds."""
    selection, sheet = plan.selection, plan.selection.sheet
    bounds = [test for test in _bounds(plan) if test.column is subject or _axis(subject, test.column, sheet.body)]
    rows = selection.rows
    if bounds:
        others = [test.rows for test in selection.filters if test not in bounds]
        rows = tuple(sorted({*sheet.body, *rows}.intersection(*others)))
    needs_numbers = (
        any(test.column is subject for test in bounds)
        or _is_ranked(plan)
        or plan.operation in ("sum", "mean", "median", "spread")
    )
    rows = tuple(subject.numbers(rows)) if needs_numbers else rows
    tests = [where(cells_at(subject, rows), tables)]
    for test in bounds:
        if test.column is subject:
            tests.append(bound_test(test, rows))
        else:
            axis, own = _axis(subject, test.column, sheet.body), cells_at(test.column, test.column.numbers(rows))
            tests.append(
                f"{axis} IN (SELECT {axis} FROM cells WHERE {where(own, tables)} AND {bound_test(test, rows)})"
            )
    return rows, f"FROM cells WHERE {' AND '.join(tests)}"


def _axis(first: Column, second: Column, rows: Rows) -> str | None:
    """Return the field of `cells` that pairs two columns' cells one to one, if there is one."""
    pairs = [(left.cell, right.cell) for row in rows if (left := first.entries[row]) and (right := second.entries[row])]
    for axis in ("row", "col"):
        is_paired = all(
            left.table_id == right.table_id and getattr(left, axis) == getattr(right, axis) for left, right in pairs
        )
        if is_paired and len({getattr(left, axis) for left, _ in pairs}) == len(pairs):
            return axis
    return None


def _shown(plan: Plan, subject: Column, rows: Rows, source: str, order: str, tables: Tables) -> str:
    assert plan.column is not None
    pairs = [
        (left.cell, right.cell)
        for row in rows
        if (left := subject.entries[row]) and (right := plan.column.entries[row])
    ]
    if all(left is right for left, right in pairs):
        return f"SELECT text AS value, [[row, col]] AS cells {source} {order}"
    if axis := _axis(subject, plan.column, rows):
        link = f"shown.{axis} = picked.{axis}"
    else:
        places = ", ".join(f"[{left.row}, {left.col}, {right.row}, {right.col}]" for left, right in pairs)
        link = f"[picked.row, picked.col, shown.row, shown.col] IN ({places})"
    return (
        "SELECT shown.text AS value, [[shown.row, shown.col], [picked.row, picked.col]] AS cells "
        f"FROM (SELECT row, col, row_number() OVER ({order}) AS place {source}) AS picked "
        f"JOIN (SELECT row, col, text FROM cells WHERE {where([right for _, right in pairs], tables)}) AS shown "
        f"ON {link} ORDER BY place"
    )


def _of_two(plan: Plan, tables: Tables) -> str:
    column, rows = subject_of(plan), (*plan.rows, *plan.others)
    rows = tuple(column.numbers(rows)) if plan.column else rows
    amount = _amount(column, rows)
    operands = []
    for side in (plan.rows, plan.others):
        cells = cells_at(column, [row for row in side if row in rows])
        function = "avg" if plan.operation == "mean_change" else "sum" if len(cells) > 1 else "max"
        operands.append(f"{f'{function}({amount})' if plan.column else 'count(*)'} FILTER ({where(cells, tables)})")
    value = _OF_TWO[plan.operation].format(*operands)
    return f"SELECT {value} AS value, {_listed(column, rows)} FROM cells WHERE {where(cells_at(column, rows), tables)}"


def _amount(column: Column, rows: Rows) -> str:
    """Return an expression for the rows' numbers in the first one's unit."""
    entries = {row: entry for row in column.numbers(rows) if (entry := column.entries[row])}
    if len({entry.unit for entry in entries.values()} - {None}) < 2:
        return measure(column, {row: entry.number or 0.0 for row, entry in entries.items()}, in_base_units=False)
    zero, step = unit_scale(column.unit_of(rows))
    return f"({measure(column, column.numbers(rows), in_base_units=True)}{f' - {zero!r}' * bool(zero)}) / {step!r}"


def _listed(column: Column, rows: Rows) -> str:
    is_mixed = len({cell.table_id for cell in cells_at(column, rows)}) > 1
    return f"list([row, col] {_ORDER}) AS cells" + f", list(table_id {_ORDER}) AS tables" * is_mixed
