"""Plans that set two values against each other: differences, ratios, changes and shares."""

from collections.abc import Iterator

from rag_query.agents.table.plans import Operation, Plan, Selection
from rag_query.agents.table.sheets import Column, Rows


def pair_plans(selection: Selection, columns: list[Column], hints: frozenset[str]) -> Iterator[Plan]:
    """Yield the operations that the question hints at, on the selection's two sides and on its share of the whole."""
    sheet, rows = selection.sheet, selection.rows
    if sides := _sides(selection):
        first, second = sides
        is_counted = len(rows) > 2 and any(test.kind == "either" for test in selection.filters)
        for column in [*columns, *[None] * is_counted]:
            is_amount = column is None or column.kind in ("number", "text")
            if not is_amount and len(first) + len(second) > 2:
                continue
            if hints & {"difference", "percent_change"} or (len(rows) == 2 and len(selection.mentions) > 1):
                yield Plan("difference", selection, column, first, others=second)
            for operation in _directed(hints) if is_amount else ():
                yield Plan(operation, selection, column, first, others=second)
                yield Plan(operation, selection, column, second, others=first)
        if {"mean", "difference"} <= hints and len(rows) == 2 and sheet.columns[0].kind in ("year", "date"):
            yield from _changes_of_means(selection, columns)
    if "percent" in hints and selection.filters and 0 < len(rows) < len(sheet.body) and not sheet.totals & set(rows):
        below = [row for row in sorted(sheet.totals) if row > rows[-1]]
        wholes = dict.fromkeys([(below[0],), (below[-1],)] if below else [sheet.body])
        for column in columns[:2]:
            yield from (
                Plan("share", selection, column, rows, others=whole) for whole in wholes if column.kind == "number"
            )
        yield Plan("share", selection, None, rows, others=sheet.body)


def _changes_of_means(selection: Selection, columns: list[Column]) -> Iterator[Plan]:
    """Yield the change between two periods' averages, each of a row and its neighbour."""
    for step in (1, -1):
        first, second = ((row, row + step) for row in selection.rows)
        if {*first, *second} <= set(selection.sheet.body):
            for column in columns:
                yield Plan("mean_change", selection, column, first, others=second)
                yield Plan("mean_change", selection, column, second, others=first)


def _directed(hints: frozenset[str]) -> list[Operation]:
    operations: list[Operation] = []
    if "difference" in hints:
        operations.append("change")
    if hints & {"ratio", "percent"}:
        operations.append("ratio")
    if "percent" in hints:
        operations.append("share")
    if "percent_change" in hints or {"percent", "difference"} <= hints:
        operations += ["percent_change", "percent_fall"]
    return operations


def _sides(selection: Selection) -> tuple[Rows, Rows] | None:
    """Return the rows of each of two mentions, or else the first and the last row."""
    for test in selection.filters:
        if test.kind == "either":
            sides = [tuple(row for row in selection.rows if row in mention.rows) for mention in test.mentions]
            return (sides[0], sides[1]) if len(sides) == 2 and all(sides) else None
    is_series = len(selection.rows) == 2 or (
        all(test.kind == "is" for test in selection.filters) and len(selection.filters) < 2
    )
    return (selection.rows[:1], selection.rows[-1:]) if len(selection.rows) > 1 and is_series else None
