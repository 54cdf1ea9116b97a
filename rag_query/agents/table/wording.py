"""A plan's result in words."""

from typing import Any

from rag_query.agents.table.compile import is_in_one_unit
from rag_query.agents.table.matching import tokens
from rag_query.agents.table.planner import Plan
from rag_store.records import Cell
from rag_store.units import to_base

_NAMES = {"max": "Highest", "min": "Lowest", "sum": "Sum", "mean": "Mean", "count": "Count", "first": "First"}


def with_unit(cell: Cell) -> str:
    text = cell.text
    if cell.number is not None and cell.row_label and text.startswith(f"{cell.row_label} "):
        text = text.removeprefix(f"{cell.row_label} ")
    is_bare = text[-1:].isdigit() and not text.startswith(tuple("$€£"))
    return f"{text} {cell.unit}" if cell.unit and is_bare else text


def describe(cell: Cell) -> str:
    labels = ", ".join(filter(None, [cell.band, cell.row_label if cell.role == "data" else None, cell.col_label]))
    return f"{labels}: {with_unit(cell)}" if labels else with_unit(cell)


def word_result(plan: Plan, rows: list[dict[str, Any]], used: list[Cell]) -> tuple[str, str]:
    """The short value, and a sentence."""
    request, where = plan.request, plan.table.label or f"the table under “{plan.table.locator}”"
    if request.operation in ("count", "sum", "mean", "difference", "ratio"):
        value = _computed(plan, rows[0]["value"])
        parts = "; ".join(map(describe, used)) if 0 < len(used) <= 4 else f"{len(used)} cells"
        return value, f"{_NAMES.get(request.operation, request.operation.capitalize())} in {where}: {value} ({parts})."
    wants_names = request.which is not None and request.operation != "lookup"
    value = ", ".join(dict.fromkeys(_name(cell, plan) if wants_names else with_unit(cell) for cell in used))
    lead = f"{_NAMES[request.operation]} in" if request.operation in _NAMES else "In"
    return value, f"{lead} {where}: {'; '.join(map(describe, used))}."


def _computed(plan: Plan, number: float) -> str:
    operation, unit = plan.request.operation, plan.cells[0].unit
    if operation in ("count", "ratio") or unit is None:
        return _figure(number)
    if not is_in_one_unit(plan.cells):  # the SQL worked in base units; the first cell's unit reads better
        zero, one = to_base(0, unit)[0], to_base(1, unit)[0]
        offsets = {"difference": 0, "sum": len(plan.cells)}.get(operation, 1)
        number = (number - offsets * zero) / (one - zero)
    return f"{_figure(number)} {unit}"


def _figure(number: float) -> str:
    """Ten digits hide binary noise; a quotient that fills them is cut to five."""
    text = f"{number:.10g}"
    return f"{number:.5g}" if len(text.partition(".")[2]) > 6 else text


def _name(cell: Cell, plan: Plan) -> str:
    """What tells this value from the others in its series: another cell of its record, its row or its column."""
    asked = set(tokens(plan.request.which or ""))
    record = [other for other in plan.table.cells if other.record == cell.record and other is not cell and other.text]
    named = [
        other
        for other in record
        if asked & set(tokens((other.col_label or "").split(" / ")[-1])) and other not in plan.cells
    ]
    if len({other.record for other in plan.cells}) == 1:
        levels = [(other.col_label or "").split(" / ") for other in plan.cells]
        return " ".join(
            level for level in (cell.col_label or "").split(" / ") if not all(level in each for each in levels)
        )
    if named and named[0].role == "data":
        return with_unit(named[0])
    band = cell.band if len({other.band for other in plan.cells}) > 1 else None
    column = cell.col_label if len({other.col_label for other in plan.cells}) > 1 else None
    return ", ".join(filter(None, [band, cell.row_label, column]))
