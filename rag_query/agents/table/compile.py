"""A plan as SQL on the catalog's cells. DuckDB does all the arithmetic."""

from rag_query.agents.table.planner import Plan
from rag_store.records import Cell
from rag_store.units import to_base

_AGGREGATES = {"count": "count(*)", "sum": "sum({})", "mean": "avg({})"}


def compile_plan(plan: Plan) -> str | None:
    """Gives `value`, and in `cells` the [row, col] of each cell used. None if the units cannot be compared."""
    operation, cells = plan.request.operation, plan.cells
    measure = "number" if is_in_one_unit(cells) else "base_number"
    source = f"FROM cells WHERE table_id = {_literal(plan.table.table_id)}"
    if operation in ("difference", "ratio"):
        first, second = (f"max({measure}) FILTER ({_selection([cell], plan)})" for cell in cells)
        value = f"abs({first} - {second})" if operation == "difference" else f"{first} / nullif({second}, 0)"
        return f"SELECT {value} AS value, list([row, col]) AS cells {source} AND {_selection(cells, plan)}"
    source += f" AND {_selection(cells, plan)}"
    if condition := plan.request.condition:
        bound = condition.bound
        if bound.unit:
            number, base_unit = to_base(bound.number or 0, bound.unit)
            if base_unit != cells[0].base_unit:
                return None
            source += f" AND base_number {condition.comparator} {number!r}"
        elif measure == "number":
            source += f" AND number {condition.comparator} {bound.number!r}"
        else:
            return None
    if operation in _AGGREGATES:
        return f"SELECT {_AGGREGATES[operation].format(measure)} AS value, list([row, col] ORDER BY row, col) AS cells {source}"
    ending = {
        "max": f"QUALIFY rank() OVER (ORDER BY {measure} DESC) = 1 ORDER BY row, col",
        "min": f"QUALIFY rank() OVER (ORDER BY {measure}) = 1 ORDER BY row, col",
        "first": "ORDER BY row, col LIMIT 1",
    }
    return f"SELECT text AS value, [[row, col]] AS cells {source} {ending.get(operation, 'ORDER BY row, col')}"


def is_in_one_unit(cells: list[Cell]) -> bool:
    return len({cell.unit for cell in cells}) == 1


def _selection(cells: list[Cell], plan: Plan) -> str:
    """By as few labels as pick out exactly these cells, which a reader can check; else by position."""
    wanted = {(cell.row, cell.col) for cell in cells}
    body = [cell for cell in plan.table.cells if cell.role == "data" and cell.number is not None]
    tests = ["role = 'data'", "number IS NOT NULL"]
    if any(cell.number is None for cell in cells):
        body, tests = [cell for cell in plan.table.cells if cell.role == "data"], tests[:1]
    for name in ("col_label", "band", "row_label"):
        labels = list(dict.fromkeys(getattr(cell, name) for cell in cells))
        narrowed = [cell for cell in body if getattr(cell, name) in labels]
        if None not in labels and len(narrowed) < len(body):
            body = narrowed
            tests.append(
                f"{name} IN ({', '.join(map(_literal, labels))})"
                if len(labels) > 1
                else f"{name} = {_literal(labels[0])}"
            )
    if {(cell.row, cell.col) for cell in body} == wanted:
        return " AND ".join(tests)
    return f"[row, col] IN ({', '.join(f'[{row}, {col}]' for row, col in sorted(wanted))})"


def _literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"
