"""A plan as SQL on the catalog's cells. DuckDB does all the arithmetic."""

from collections.abc import Sequence
from datetime import date

from rag_query.agents.table.planner import Plan
from rag_query.agents.table.readings import DATE, ReadCell
from rag_query.agents.table.request import Condition
from rag_store.language.units import to_base
from rag_store.records import Cell, PlacedTable

_AGGREGATES = {"count": "count(*)", "sum": "sum({})", "mean": "avg({})"}
Part = tuple[PlacedTable, list[Cell]]


def compile_plans(plans: Sequence[Plan], *, by_document: bool = False) -> str | None:
    """One operation over the cells of one plan or of several. None if the units cannot be compared.

    Gives `value`, and in `cells` the [row, col] of each cell used; over several tables, `tables` says whose each is.
    """
    request, cells = plans[0].request, [cell for plan in plans for cell in plan.cells]
    operation, measure = request.operation, _measure(cells)
    if operation != "lookup" and len({(cell.table_id, cell.row, cell.col) for cell in cells}) < len(cells):
        return None  # two values from within one cell
    if cells[0].base_unit == DATE and operation in ("sum", "mean", "ratio"):
        return None
    source = f"FROM cells WHERE {_where([(plan.table, plan.cells) for plan in plans])}"
    listed = "list([row, col] ORDER BY table_id, row, col) AS cells"
    listed += ", list(table_id ORDER BY table_id, row, col) AS tables" if len(plans) > 1 else ""
    if operation in ("difference", "ratio"):
        first, second = (
            f"max({measure}) FILTER ({_where([(plan.table, [cell])])})" for plan in plans for cell in plan.cells
        )
        value = f"abs({first} - {second})" if operation == "difference" else f"{first} / nullif({second}, 0)"
        return f"SELECT {value} AS value, {listed} {source}"
    if request.condition:
        if not (test := _test(request.condition, cells)):
            return None
        source += f" AND {test}"
    if operation == "count" and by_document and len(plans) > 1:
        return f"SELECT count(DISTINCT doc_id) AS value, {listed} {source}"
    if operation in _AGGREGATES:
        return f"SELECT {_AGGREGATES[operation].format(measure)} AS value, {listed} {source}"
    source += {
        "max": f" QUALIFY rank() OVER (ORDER BY {measure} DESC) = 1",
        "min": f" QUALIFY rank() OVER (ORDER BY {measure}) = 1",
    }.get(operation, "")
    if shown := list(plans[0].shown.values()):
        return (
            "SELECT shown.text AS value, [[shown.row, shown.col], [picked.row, picked.col]] AS cells "
            f"FROM (SELECT * {source}) picked JOIN (FROM cells WHERE {_where([(plans[0].table, shown)])}) shown "
            "USING (record) ORDER BY shown.row"
        )
    whose = ", [table_id] AS tables, file" if len(plans) > 1 else ""
    order = f"ORDER BY {'file, ' * (len(plans) > 1)}row, col{' LIMIT 1' * (operation == 'first')}"
    return f"SELECT text AS value, [[row, col]] AS cells{whose} {source} {order}"


def is_in_one_unit(cells: list[Cell]) -> bool:
    return len({cell.unit for cell in cells} - {None}) <= 1


def _measure(cells: list[Cell], *, in_base_units: bool = False) -> str:
    """The catalog's number, and for each cell that has none there, what its text was read as."""
    column = "base_number" if in_base_units or not is_in_one_unit(cells) else "number"
    read = {
        (cell.table_id, cell.row, cell.col): _number(value, cell.base_unit)
        for cell in cells
        if isinstance(cell, ReadCell) and (value := getattr(cell, column)) is not None
    }
    if not read:
        return column
    is_mixed = len({cell.table_id for cell in cells}) > 1
    cases = " ".join(
        f"WHEN {f'table_id = {_literal(table_id)} AND ' * is_mixed}[row, col] = [{row}, {col}] THEN {value}"
        for (table_id, row, col), value in read.items()
    )
    return f"CASE {cases} {f'ELSE {column} ' * (len(read) < len(cells))}END"


def _number(number: float, base_unit: str | None) -> str:
    return f"DATE '{date.fromordinal(int(number))}'" if base_unit == DATE else repr(number)


def _test(condition: Condition, cells: list[Cell]) -> str | None:
    bound, number = condition.bound, condition.bound.number or 0
    units = {cell.base_unit for cell in cells}
    if not bound.unit:
        is_comparable = is_in_one_unit(cells) and DATE not in units
        return f"{_measure(cells)} {condition.comparator} {number!r}" if is_comparable else None
    number, unit = (number, bound.unit) if bound.unit in (DATE, *"$€£") else to_base(number, bound.unit)
    measure = _measure(cells, in_base_units=True)
    return f"{measure} {condition.comparator} {_number(number, unit)}" if units == {unit} else None


def _where(parts: list[Part]) -> str:
    tests = [f"table_id = {_literal(table.table_id)} AND {_selection(cells, table)}" for table, cells in parts]
    return tests[0] if len(tests) == 1 else f"({' OR '.join(f'({test})' for test in tests)})"


def _selection(cells: list[Cell], table: PlacedTable) -> str:
    """By as few labels as pick out exactly these cells, which a reader can check; else by position."""
    wanted = {(cell.row, cell.col) for cell in cells}
    body, tests = [cell for cell in table.cells if cell.role == "data"], ["role = 'data'"]
    if all(cell.number is not None and not isinstance(cell, ReadCell) for cell in cells):
        body = [cell for cell in body if cell.number is not None and not isinstance(cell, ReadCell)]
        tests.append("number IS NOT NULL")
    # The parts of one cell have labels of their own, which the catalog does not know.
    is_as_stored = len({(cell.row, cell.col) for cell in body}) == len(body)
    for name in ("col_label", "band", "row_label"):
        labels = list(dict.fromkeys(getattr(cell, name) for cell in cells))
        narrowed = [cell for cell in body if getattr(cell, name) in labels]
        if None not in labels and len(narrowed) < len(body):
            body, literals = narrowed, ", ".join(map(_literal, labels))
            tests.append(f"{name} IN ({literals})" if len(labels) > 1 else f"{name} = {literals}")
    if is_as_stored and {(cell.row, cell.col) for cell in body} == wanted:
        return " AND ".join(tests)
    return f"[row, col] IN ({', '.join(f'[{row}, {col}]' for row, col in sorted(wanted))})"


def _literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"
