"""What a plan gives, worked out in Python so that many plans can be ranked before one is compiled."""

import re
from collections import Counter
from statistics import fmean, median

from rag_query.agents.table.entries import YEAR
from rag_query.agents.table.plans import PAIRED, Pick, Plan
from rag_query.agents.table.sheets import Column, Rows

Result = float | tuple[str, ...]


def pick_keys(pick: Pick, rows: Rows) -> dict[int, float]:
    """Return the number by which a pick orders each row."""
    numbers = pick.key.numbers(rows) if pick.key else {}
    if pick.minus is None:
        return numbers
    others = pick.minus.numbers(rows)
    return {row: round(number - others[row], 9) for row, number in numbers.items() if row in others}


def picked_rows(pick: Pick, rows: Rows) -> Rows:
    """Return the rows that a pick leaves. Rows that tie are all kept."""
    if pick.kind in ("first", "last"):
        ordered = rows if pick.kind == "first" else rows[::-1]
        return ordered[: pick.place] if pick.is_top else ordered[pick.place - 1 : pick.place]
    keys = pick_keys(pick, rows)
    ranked = sorted(keys.values(), reverse=pick.kind == "highest")
    if len(ranked) < 2 or pick.place > len(ranked):
        return ()
    wanted = set(ranked[: pick.place]) if pick.is_top else {ranked[pick.place - 1]}
    return tuple(row for row, number in keys.items() if number in wanted)


def group_rows(pick: Pick, column: Column, rows: Rows) -> Rows:
    """Return the rows of the one text that is commonest or rarest, or whose rows have the largest sum."""
    weights = pick.key.numbers(rows) if pick.key else dict.fromkeys(rows, 1.0)
    totals: dict[str, float] = {}
    for row, weight in weights.items():
        if (entry := column.entries[row]) and not entry.is_blank:
            totals[entry.text] = totals.get(entry.text, 0) + weight
    if not 1 < len(totals) < len(weights):
        return ()
    best = (min if pick.kind == "rarest" else max)(totals.values())
    winners = [text for text, total in totals.items() if total == best]
    return tuple(row for row in weights if column.texts[row] == winners[0]) if len(winners) == 1 else ()


def evaluate(plan: Plan, wants_year: bool = False) -> Result | None:
    """Return a number, or the texts of the cells that answer, or None if the plan does not apply to its rows."""
    operation, column, rows = plan.operation, plan.column, plan.rows
    if operation in PAIRED:
        return _of_pair(plan)
    if column is None:
        return float(len(rows))
    if operation in ("value", "list", "rising", "falling", "tally", "distinct"):
        texts = [shown_text(plan, row, wants_year) for row in rows if column.texts[row]]
        if operation == "tally":
            return tuple(f"{text}: {count}" for text, count in Counter(texts).most_common()) or None
        distinct = tuple(dict.fromkeys(texts))
        return (float(len(distinct)) if operation == "distinct" else distinct) if distinct else None
    numbers = list(column.amounts(rows).values())
    if len(numbers) < 2:
        return None
    if operation == "spread":
        return max(numbers) - min(numbers)
    return sum(numbers) if operation == "sum" else fmean(numbers) if operation == "mean" else median(numbers)


def _of_pair(plan: Plan) -> float | None:
    first, second = float(len(plan.rows)), float(len(plan.others))
    if plan.column:
        numbers = plan.column.amounts((*plan.rows, *plan.others))
        sides = [[numbers[row] for row in rows if row in numbers] for rows in (plan.rows, plan.others)]
        if not all(sides):
            return None
        first, second = (fmean(side) if plan.operation == "mean_change" else sum(side) for side in sides)
    if plan.operation in ("difference", "change", "mean_change"):
        return abs(first - second) if plan.operation == "difference" else first - second
    if not second:
        return None
    if plan.operation in ("ratio", "share"):
        return first / second * (100 if plan.operation == "share" else 1)
    return 100 * (first - second) / second * (1 if plan.operation == "percent_change" else -1)


def shown_text(plan: Plan, row: int, wants_year: bool) -> str:
    """Return a cell's text. A heading loses the levels that its rivals share, and a date all but a wanted year."""
    assert plan.column is not None
    text = plan.column.texts[row]
    if (
        wants_year
        and len(years := YEAR.findall(text)) == 1
        and (plan.column.kind == "date" or plan.column.role == "heading")
    ):
        return str(years[0])
    if plan.column.role != "heading":
        return text
    rivals = [levels for other in plan.selection.rows[:20] if (levels := plan.column.texts[other].split(" / "))]
    own = [level for level in text.split(" / ") if not all(level in levels for levels in rivals)]
    return re.sub(r"(?<=\w) \([^()]{1,8}\)$", "", " ".join(own)) or text
