"""The tests on rows that a question may mean, and the selections that they combine into."""

import re
from collections.abc import Iterator
from itertools import combinations

from rag_query.agents.table.bounds import bound_filters
from rag_query.agents.table.matching import Matcher
from rag_query.agents.table.mentions import Mention
from rag_query.agents.table.plans import Filter, FilterKind, Selection
from rag_query.agents.table.sheets import Column, Sheet
from rag_query.agents.table.wording import Question

MOST_SELECTIONS = 22
MOST_PAIRS = 6
MOST_ANCHORS = 2
_OF_THE_LIST = re.compile(r"(?i)\b(?:list(?:ed)?|above|below|table|chart|row)\b")


def find_selections(sheet: Sheet, mentions: list[Mention], columns: list[Column], matcher: Matcher) -> list[Selection]:
    """Return all rows, and the selections of up to three filters that use the most of the question.

    `columns` are the sheet's columns, best named first.
    """
    question = matcher.question
    named = [column for column in columns[:3] if matcher.match(column.label).mask]
    filters = [Filter("is", mention.column, mention.rows, mention.mask, (mention,)) for mention in mentions]
    filters += [*_unions(mentions, question), *bound_filters(sheet, columns, matcher)]
    filters += [test for anchor in mentions[:MOST_ANCHORS] for test in _relatives(sheet, anchor, named, question)]
    filters += _column_tests(sheet, named, matcher)
    excluded = tuple(_exclusions(sheet, mentions, question))
    groups: list[tuple[Filter, ...]] = [(test,) for test in filters]
    groups += [pair for pair in combinations(filters, 2) if _can_combine(*pair)]
    groups += [
        (*pair, test)
        for pair in sorted((group for group in groups if len(group) == 2), key=lambda pair: -_promise(pair))[:6]
        for test in filters[filters.index(pair[1]) + 1 :]
        if all(_can_combine(other, test) for other in pair) and pair[0].rows & pair[1].rows & test.rows
    ]
    groups = [group for group in groups if not any(test.mask & out.mask for test in group for out in excluded)]
    singles = [group for group in groups if len(group) == 1]
    ranked = sorted(groups, key=lambda group: -_promise(group))
    kept = dict.fromkeys([(), *singles[:3], *ranked[:MOST_SELECTIONS]])
    return [_selection(sheet, (*group, *excluded)) for group in kept]


def _promise(filters: tuple[Filter, ...]) -> float:
    """Return how much of the question the filters account for, to keep the search small."""
    named = sum(min(mention.promise, 2) for test in filters for mention in test.mentions)
    return named + sum(1.5 if test.condition else 0 if test.mentions else 1 for test in filters) - 0.7 * len(filters)


def _can_combine(first: Filter, second: Filter) -> bool:
    if first.mask & second.mask or (first.condition and first.condition is second.condition):
        return False
    if first.column is second.column and first.kind == second.kind == "is":
        return bool(first.rows & second.rows) and not (first.rows <= second.rows or second.rows <= first.rows)
    has_plain = any(test.kind == "is" or test.condition for test in (first, second))
    return has_plain and (bool(first.rows & second.rows) or bool(first.condition or second.condition))


def _selection(sheet: Sheet, filters: tuple[Filter, ...]) -> Selection:
    if not filters:
        return Selection(sheet, (), sheet.body)
    rows = frozenset.intersection(*(test.rows for test in filters))
    is_asked_for = any(
        test.kind in ("is", "either") and mention.rows <= sheet.totals for test in filters for mention in test.mentions
    )
    mask = 0
    for test in filters:
        mask |= test.mask
    return Selection(sheet, filters, tuple(sorted(rows if is_asked_for else rows - sheet.totals)), mask)


def _unions(mentions: list[Mention], question: Question) -> Iterator[Filter]:
    """Yield two or three mentions in one column, in the question's order, and the rows from one to another."""

    def are_apart(first: Mention, second: Mention) -> bool:
        has_own_words = first.mask & ~second.mask and second.mask & ~first.mask
        return first.column is second.column and bool(has_own_words) and not first.rows & second.rows

    def union(group: tuple[Mention, ...]) -> Filter:
        shared, mask = group[0].mask & group[1].mask, 0
        for mention in group:
            mask |= mention.mask
        ordered = tuple(sorted(group, key=lambda mention: mention.mask & ~shared))
        return Filter("either", group[0].column, frozenset().union(*(mention.rows for mention in group)), mask, ordered)

    pairs = [pair for pair in combinations(mentions, 2) if are_apart(*pair)]
    for pair in sorted(pairs, key=lambda pair: -pair[0].promise - pair[1].promise)[:MOST_PAIRS]:
        yield (both := union(pair))
        rows = frozenset(range(min(both.rows), max(both.rows) + 1))
        if rows != both.rows and re.search(r"(?i)\b(?:to|through|thru|until|between)\b|\d-\d", question.text):
            yield Filter("span", both.column, rows, both.mask, both.mentions)
    triples = [group for group in combinations(mentions, 3) if all(pair in pairs for pair in combinations(group, 2))]
    yield from map(union, triples[:2])


def _exclusions(sheet: Sheet, mentions: list[Mention], question: Question) -> Iterator[Filter]:
    """Yield the filter that leaves out what each exclusion begins by naming, and what is listed with that."""
    for span in question.operations.exclusions:
        words = question.mask(span)
        opening = words & (words & -words) * 0b1111
        first = next(
            (m for m in mentions if m.mask & opening and not m.mask & ~words and len(m.rows) < sheet.height), None
        )
        first = first or next((m for m in mentions if m.mask & opening and len(m.rows) < sheet.height), None)
        if first is None:
            continue
        listed, mask = [first], first.mask & words
        for other in mentions:
            if (
                other.column is first.column
                and other.mask & words & ~mask
                and not other.is_partial
                and re.search(r" (?:and|or) ", question.text[span[0] : span[1]])
            ):
                listed, mask = [*listed, other], mask | other.mask & words
        rows = frozenset(range(sheet.height)).difference(*(mention.rows for mention in listed))
        yield Filter("except", first.column, rows, mask, tuple(listed))


def _relatives(sheet: Sheet, anchor: Mention, named: list[Column], question: Question) -> Iterator[Filter]:
    """Yield the rows that stand in some relation to the mentioned ones, where the question hints at it."""

    def related(
        kind: FilterKind, rows: list[int], column: Column = anchor.column, by: Column | None = None
    ) -> list[Filter]:
        return [Filter(kind, column, frozenset(rows), anchor.mask, (anchor,), other=by)] if rows else []

    hints, body, row = question.named, sheet.body, min(anchor.rows)
    if "not" in hints:
        yield from related("not", [other for other in body if other not in anchor.rows])
    dated = next((column for column in sheet.columns if column.kind in ("date", "year") and column.trend < 1), None)
    # Among dates that are out of order, "after" is in time unless the question speaks of the list.
    is_by_time = dated and dated.kind == "date" and not dated.trend and not _OF_THE_LIST.search(question.text)
    orders = [dated] if is_by_time else [None, dated]
    for by in dict.fromkeys(orders) if hints & {"after", "before"} else ():
        days = by.numbers(body) if by else {}
        order = sorted(days, key=days.__getitem__) if by else list(body)
        if places := [place for place, other in enumerate(order) if other in anchor.rows]:
            after, before = order[places[-1] + 1 :], order[: places[0]]
            yield from related("next", after[:1], by=by) + related("previous", before[-1:], by=by)
            yield from related("after", after, by=by) if "after" in hints and len(after) > 1 else ()
            yield from related("before", before, by=by) if "before" in hints and len(before) > 1 else ()
    if len(anchor.rows) > 1:
        return
    if hints & {"difference", "mean", "percent_change"} and (
        anchor.column.kind != "text" or sheet.view == "transposed"
    ):
        yield from related("with_next", [row, row + 1] * (row + 1 in body))
        yield from related("with_previous", [row - 1, row] * (row - 1 in body))
    for column in [column for column in named if column is not anchor.column][:2]:
        if "same" in hints and column.texts[row]:
            yield from related(
                "same", [other for other in column.rows_by_text[column.texts[row]] if other != row], column
            )
        if "than" in hints and row in (numbers := column.numbers(range(sheet.height))):
            yield from related("more", [other for other in numbers if numbers[other] > numbers[row]], column)
            yield from related("less", [other for other in numbers if numbers[other] < numbers[row]], column)


def _column_tests(sheet: Sheet, named: list[Column], matcher: Matcher) -> Iterator[Filter]:
    """Yield the rows in which a named column has a value or has none, or is above or below another."""
    for column in named[:2]:
        empty = frozenset(
            row for row, entry in enumerate(column.entries) if not entry or entry.is_blank or entry.number == 0
        )
        if 0 < len(empty) < sheet.height:
            yield Filter("filled", column, frozenset(range(sheet.height)) - empty, 0)
            if "not" in matcher.question.named:
                yield Filter("empty", column, empty, 0)
    numeric = [column for column in named if column.kind == "number"][:2]
    if len(numeric) == 1:
        numeric += [
            column
            for column in sheet.columns[1:]
            if column is not numeric[0] and column.units == numeric[0].units and column.kind == "number"
        ][:1]
    if "than" in matcher.question.named and len(numeric) == 2 and numeric[0].units == numeric[1].units:
        first, second = sorted(numeric, key=lambda column: matcher.match(column.label).mask or 1 << 60)
        left, right = first.numbers(sheet.body), second.numbers(sheet.body)
        both = left.keys() & right.keys()
        yield Filter("above_column", first, frozenset(row for row in both if left[row] > right[row]), 0, other=second)
        yield Filter("below_column", first, frozenset(row for row in both if left[row] < right[row]), 0, other=second)
