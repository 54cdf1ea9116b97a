"""A plan's result in words."""

import re
from typing import Any

from rag_query.agents.table.across import asks_about_cases
from rag_query.agents.table.compile import is_in_one_unit
from rag_query.agents.table.matching import tokens
from rag_query.agents.table.planner import Plan
from rag_query.agents.table.readings import DATE, ReadCell
from rag_query.analysis import Query
from rag_store.language.units import to_base
from rag_store.records import Cell

_COMPUTED = ("count", "sum", "mean", "difference", "ratio")
_NAMES = {"max": "Highest", "min": "Lowest", "sum": "Sum", "mean": "Mean", "count": "Count", "first": "First"}


def with_unit(cell: Cell) -> str:
    text = cell.text
    if cell.number is not None and cell.row_label and text.startswith(f"{cell.row_label} "):
        text = text.removeprefix(f"{cell.row_label} ")
    is_bare = text[-1:].isdigit() and not text.startswith(tuple("$€£")) and not isinstance(cell, ReadCell)
    return f"{text} {cell.unit}" if cell.unit and is_bare else text


def describe(cell: Cell) -> str:
    labels = ", ".join(filter(None, [cell.band, cell.row_label if cell.role == "data" else None, cell.col_label]))
    return f"{labels}: {with_unit(cell)}" if labels else with_unit(cell)


def word_result(plan: Plan, rows: list[dict[str, Any]], used: list[Cell]) -> tuple[str, str]:
    """The short value, and a sentence."""
    request, where = plan.request, plan.table.label or f"the table under “{plan.table.locator}”"
    if request.operation in _COMPUTED:
        value = _computed(request.operation, plan.cells, rows[0]["value"])
        parts = "; ".join(map(describe, used)) if 0 < len(used) <= 4 else f"{len(used)} cells"
        return value, f"{_NAMES.get(request.operation, request.operation.capitalize())} in {where}: {value} ({parts})."
    if plan.shown:
        values = [with_unit(cell) for cell in used if cell in plan.shown.values()]
    elif request.which is not None and request.operation != "lookup":
        values = [_short_name(cell, plan) for cell in used]
    else:
        values = [with_unit(cell) for cell in used]
    lead = f"{_NAMES[request.operation]} in" if request.operation in _NAMES and not plan.shown else "In"
    return ", ".join(dict.fromkeys(values)), f"{lead} {where}: {'; '.join(map(describe, used))}."


def word_across(plans: list[Plan], rows: list[dict[str, Any]], used: list[Cell], query: Query) -> tuple[str, str]:
    """The same, for cells from several documents. The sentence says how many had such a value to compare."""
    request, cases = plans[0].request, {one.version: one.case_id or one.file for one in query.allowed}
    if request.operation in _COMPUTED:
        value = _computed(request.operation, [cell for plan in plans for cell in plan.cells], rows[0]["value"])
    elif request.which is not None or (asks_about_cases(query) and request.operation == "filter"):
        value = ", ".join(dict.fromkeys(cases[cell.version] for cell in used))
    else:
        value = ", ".join(dict.fromkeys(map(with_unit, used)))
    parts = "; ".join(f"{cases[cell.version]}, {describe(cell)}" for cell in used[:12])
    scope = f"{len(plans)} of the {len(query.allowed)} documents searched have such a value in a table"
    return value, f"{value} ({parts}{'; …' * (len(used) > 12)}). {scope}." if used else f"{value}. {scope}."


def left_out(plans: list[Plan]) -> list[str]:
    """A range or a remark in a column of numbers takes no part in the result, and might have changed it."""
    skipped = [
        cell
        for plan in plans
        if plan.request.operation not in ("lookup", "difference", "ratio") and plan.cells[0].number is not None
        if len(columns := {(cell.col, cell.band) for cell in plan.cells}) < len(plan.cells)
        for cell in plan.table.cells
        if cell.role == "data"
        and cell.number is None
        and (cell.col, cell.band) in columns
        and re.search(r"\d", cell.text)
    ]
    return [f"Left out, as not one number: {'; '.join(map(describe, skipped[:6]))}."] if skipped else []


def _computed(operation: str, cells: list[Cell], number: float) -> str:
    unit = "days" if cells[0].base_unit == DATE else next((cell.unit for cell in cells if cell.unit), None)
    if operation in ("count", "ratio") or unit is None:
        return _figure(number)
    if not is_in_one_unit(cells):  # the SQL worked in base units; the first cell's unit reads better
        zero, one = to_base(0, unit)[0], to_base(1, unit)[0]
        offsets = {"difference": 0, "sum": len(cells)}.get(operation, 1)
        number = (number - offsets * zero) / (one - zero)
    return f"{unit}{_figure(number)}" if unit in "$€£" else f"{_figure(number)} {unit}"


def _figure(number: float) -> str:
    """Ten digits hide binary noise; a quotient that fills them is cut to five."""
    text = f"{float(number):.10g}"
    return f"{float(number):.5g}" if len(text.partition(".")[2]) > 6 else text


def _short_name(cell: Cell, plan: Plan) -> str:
    """Without a closing remark in brackets, if the name tells the value from the others even so."""
    names = [_name(other, plan) for other in plan.cells]
    short = [re.sub(r"(?<=[\w)]) \([^()]*\)$", "", name) for name in names]
    return (short if len(set(short)) == len(set(names)) else names)[plan.cells.index(cell)]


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
    if named and (named[0].role == "data" or named[0].unit):
        return with_unit(named[0])
    is_repeated = sum(other.row_label == cell.row_label and other.col == cell.col for other in plan.cells) > 1
    band = cell.band if is_repeated else None
    column = cell.col_label if len({other.col_label for other in plan.cells}) > 1 else None
    return ", ".join(filter(None, [band, cell.row_label, column]))
