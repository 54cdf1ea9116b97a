"""A plan's result in words."""

import re

from rag_query.agents.table.entries import CURRENCIES, Entry
from rag_query.agents.table.evaluation import Result, shown_text
from rag_query.agents.table.plans import PAIRED, Plan
from rag_query.agents.table.sheets import Column, Sheet
from rag_query.analysis.operations import DATE

Place = tuple[Column, int]

MOST_DESCRIBED = 12
_NAMES = {
    "distinct": "Count of distinct values",
    "spread": "Highest less lowest",
    "mean_change": "Change of the mean",
    "percent_change": "Percentage change",
    "percent_fall": "Percentage fall",
    "largest_sum": "Largest sum",
    "commonest": "Most frequent",
    "rarest": "Least frequent",
}


def with_unit(entry: Entry) -> str:
    """Return the entry's text with the unit that its header gives, and an accountant's brackets as a minus."""
    text, cell = entry.text, entry.cell
    if cell.number is not None and cell.row_label and text.startswith(f"{cell.row_label} "):
        text = text.removeprefix(f"{cell.row_label} ")
    if entry.number is not None and entry.number < 0 and re.fullmatch(r"[$€£ ]*\([$€£ ]*[\d.,]+ ?%?\) ?%?", text):
        text = "-" + re.sub(r"[() ]", "", text)
    unit = (
        entry.unit
        if re.fullmatch(r"[-−]?[\d.,]+", text)
        else cell.unit
        if text[-1:].isdigit() and text == cell.text
        else None
    )
    return f"{text} {unit}" if unit and unit not in (DATE, *CURRENCIES) else text


def describe(sheet: Sheet, place: Place) -> str:
    """Return a cell with the labels that it stands under."""
    column, row = place
    if not (entry := column.entries[row]):
        return ""
    cell = entry.cell
    if sheet.view == "transposed":
        labels = [column.label, sheet.columns[0].texts[row] * (column.role == "field")]
    elif cell.role == "data":
        label = column.label if sheet.view in ("upright", "joined") else cell.col_label
        labels = [
            sheet.columns[0].texts[row] * (sheet.view == "across"),
            cell.band or "",
            cell.row_label or "",
            label or "",
        ]
    else:
        labels = [column.label]
    named = ", ".join(filter(None, labels))
    return f"{named}: {with_unit(entry)}" if named else with_unit(entry)


def word_value(plan: Plan, result: Result, wants_year: bool) -> str:
    """Return the short answer."""
    if not isinstance(result, tuple):
        return _computed(plan, result)
    if plan.operation == "tally" or plan.column is None:
        return ", ".join(result)
    entries = [(entry, shown_text(plan, row, wants_year)) for row in plan.rows if (entry := plan.column.entries[row])]
    is_name = plan.column.role != "field"
    return ", ".join(
        dict.fromkeys(text if is_name or text != entry.text else with_unit(entry) for entry, text in entries)
    )


def word_sentence(plan: Plan, result: Result, value: str, places: list[Place], where: str) -> str:
    sheet = plan.selection.sheet
    parts = "; ".join(describe(sheet, place) for place in places[:MOST_DESCRIBED]) + "; …" * (
        len(places) > MOST_DESCRIBED
    )
    if sheet.view == "across":
        return f"{value} ({parts}). {where}." if parts else f"{value}. {where}."
    if not isinstance(result, tuple) or plan.operation == "tally":
        name = _NAMES.get(plan.operation, plan.operation.capitalize())
        return f"{name} in {where}: {value} ({parts if 0 < len(places) <= 4 else f'{len(places)} cells'})."
    if plan.pick is None or plan.pick.place > 1 or plan.pick.minus:
        return f"In {where}: {parts}."
    return f"{_NAMES.get(plan.pick.kind, plan.pick.kind.capitalize())} in {where}: {parts}."


def left_out(plan: Plan) -> list[str]:
    """Return a note on the ranges and remarks in a column of numbers, which might have changed the result."""
    selection = plan.selection
    columns = [plan.pick.key] if plan.pick else []
    columns += [plan.column] if plan.operation in ("sum", "mean", "median", "spread") else []
    places = [(column, row) for column in columns if column for row in selection.rows]
    places += [(test.column, row) for test in selection.filters if test.condition for row in selection.sheet.body]
    skipped = [
        describe(selection.sheet, (column, row))
        for column, row in dict.fromkeys(places)
        if column.measures[row][0] is None and re.search(r"\d", column.texts[row])
    ]
    return [f"Left out, as not one number: {'; '.join(skipped[:6])}."] if skipped else []


def _computed(plan: Plan, number: float) -> str:
    if plan.operation in ("share", "percent_change", "percent_fall"):
        return f"{format_number(number)} %"
    is_plain = plan.column is None or plan.operation in ("distinct", "ratio")
    unit = (
        None
        if is_plain or not plan.column
        else plan.column.unit_of(plan.rows + plan.others * (plan.operation in PAIRED))
    )
    if unit in CURRENCIES:
        return f"{'-' * (number < 0)}{unit}{format_number(abs(number))}"
    return f"{format_number(number)} {'days' if unit == DATE else unit}" if unit else format_number(number)


def format_number(number: float) -> str:
    """Return the number without binary noise. A quotient is cut to five digits, or two decimals if that is more."""
    text = (
        f"{float(f'{number:.11g}') + 0:.12f}".rstrip("0").rstrip(".")
        if abs(number) < 1000
        else f"{number:.6f}".rstrip("0").rstrip(".")
    )
    if len(text.partition(".")[2]) < (7 if abs(number) < 1000 else 5):
        return text
    return f"{number:.5g}" if abs(number) < 1000 else f"{number:.2f}"
