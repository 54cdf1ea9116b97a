"""A question's conditions as filters on the columns that they can be compared with."""

from collections.abc import Iterator
from datetime import date

from rag_query.agents.table.entries import CURRENCIES
from rag_query.agents.table.matching import Matcher
from rag_query.agents.table.plans import Filter
from rag_query.agents.table.sheets import Column, Sheet
from rag_query.analysis.operations import DATE, Comparator, Condition
from rag_store.language.units import to_base

MOST_BOUNDED_COLUMNS = 4


def bound_filters(sheet: Sheet, columns: list[Column], matcher: Matcher) -> Iterator[Filter]:
    """Yield each condition on each of the first few columns that it fits, and on a whole series of columns."""
    for condition in matcher.question.operations.conditions:
        mask = matcher.question.mask(condition.span)
        fitting = [(column, limits) for column in columns[:40] if (limits := limits_in(condition, column, matcher))]
        for column, limits in fitting[:MOST_BOUNDED_COLUMNS]:
            rows, failing = split_rows(column, condition.comparator, limits)
            if condition.always:
                names = sheet.name_column.texts
                failed = {names[row] for row in failing}
                rows = frozenset(row for row in rows if names[row] not in failed)
            yield Filter("bound", column, rows, mask, condition=condition, limits=limits)
        series = [(column, limits) for column, limits in fitting if column in sheet.series]
        if len(series) == len(sheet.series) > 1 and sheet.view == "upright":
            splits = [split_rows(column, condition.comparator, limits) for column, limits in series]
            passing, failing = (frozenset().union(*side) for side in zip(*splits, strict=True))
            column, limits = series[0]
            yield Filter("bound_on_all", column, passing - failing, mask, condition=condition, limits=limits)
            if not condition.always:
                yield Filter("bound_on_any", column, passing, mask, condition=condition, limits=limits)


def passes(number: float, comparator: Comparator, limits: tuple[float, float]) -> bool:
    low, high = limits
    match comparator:
        case "<":
            return number < low
        case "<=":
            return number <= high
        case ">":
            return number > high
        case ">=":
            return number >= low
        case _:
            return (low <= number <= high) == (comparator == "between")


def split_rows(
    column: Column, comparator: Comparator, limits: tuple[float, float]
) -> tuple[frozenset[int], frozenset[int]]:
    """Return the rows that pass and those that fail. A row without a number does neither."""
    numbers = column.numbers(range(len(column.entries)))
    passing = frozenset(row for row, number in numbers.items() if passes(number, comparator, limits))
    return passing, frozenset(numbers.keys() - passing)


def limits_in(condition: Condition, column: Column, matcher: Matcher | None = None) -> tuple[float, float] | None:
    """Return the condition's two ends in the column's measure, or None if they are of different kinds."""
    numbers = column.numbers(range(len(column.entries)))
    if column.kind == "text" or not numbers:
        return None
    low, high = condition.number, condition.number if condition.high is None else condition.high
    is_year = not condition.unit and low in range(1600, 2100) and high in range(1600, 2100)
    if column.kind == "date":
        if is_year:
            return date(int(low), 1, 1).toordinal(), date(int(high), 12, 31).toordinal()
        return (low, high) if condition.unit == DATE else None
    if condition.unit == DATE or (column.kind == "year" and not is_year):
        return None
    scale = condition.scale / _scale_of(column, condition, max(map(abs, numbers.values())), matcher)
    low, high, unit = low * scale, high * scale, next(filter(None, (column.measures[row][1] for row in numbers)), None)
    if not condition.unit or not unit or condition.unit == unit:
        return (low, high) if condition.unit or len(column.units) < 2 or unit in column.units else None
    if condition.unit in CURRENCIES or unit in (DATE, *CURRENCIES):
        return None
    (low, base), (high, _) = to_base(low, condition.unit), to_base(high, condition.unit)
    if len(column.units) > 1:
        return (low, high) if base == unit else None
    (zero, own), (step, _) = to_base(0, unit), to_base(1, unit)
    return (_tidy((low - zero) / (step - zero)), _tidy((high - zero) / (step - zero))) if base == own else None


def _scale_of(column: Column, condition: Condition, largest: float, matcher: Matcher | None) -> float:
    """Return the thousands or millions in which a column is given, where a condition speaks of such amounts."""
    if not matcher or condition.scale == 1 or largest * 20 > abs(condition.number) * condition.scale:
        return 1.0
    stated = {*matcher.match(column.label).words, *matcher.vocabulary.caption.by_key, *matcher.vocabulary.nearby}
    return 1e3 if stated & {"thousand", "thousands", "000", "0"} and largest > 1000 else condition.scale


def _tidy(number: float) -> float:
    return float(f"{number:.9g}")
