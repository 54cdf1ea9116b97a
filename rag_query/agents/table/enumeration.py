"""Every plan worth ranking for one question and one table."""

import re
from collections.abc import Iterator

from rag_query.agents.table.evaluation import Result, evaluate, group_rows, picked_rows
from rag_query.agents.table.filters import find_selections
from rag_query.agents.table.matching import Matcher
from rag_query.agents.table.mentions import find_mentions
from rag_query.agents.table.obligations import Obligations
from rag_query.agents.table.pairs import pair_plans
from rag_query.agents.table.plans import Operation, Pick, PickKind, Plan, Selection
from rag_query.agents.table.sheets import Column, Rows, Sheet, Source
from rag_query.agents.table.wording import ORDINALS, word_key

MOST_SHOWN = 7
MOST_MEASURED = 4
MOST_LISTED = 12
MOST_WIDE_SELECTIONS = 7
_TOP = re.compile(
    r"(?i)\b(?:top|first|last|bottom|best|worst) (\d\d?|two|three|four|five|six|ten)\b|\b(\d|two|three|four|five) \w+est\b"
)


def enumerate_plans(source: Source, matcher: Matcher) -> list[tuple[Plan, Result]]:
    """Return the plans that apply and that use all of the question's binding parts, each with its result."""
    obligations, question = Obligations(matcher, source), matcher.question
    wants_year = asks_for_year(question.text)
    plans = [
        plan for sheet in source.sheets for plan in _Enumerator(sheet, matcher).plans() if obligations.are_met(plan)
    ]
    results = [(plan, evaluate(plan, wants_year)) for plan in plans]
    return [
        (plan, result)
        for plan, result in results
        if result is not None and (not isinstance(result, tuple) or len(result) <= MOST_LISTED)
    ]


def asks_for_year(text: str) -> bool:
    return bool(re.search(r"(?i)\b(?:which|what)(?: \w+)? years?\b", text))


def _compared(selection: Selection) -> list[Column]:
    return [test.column for test in selection.filters if test.kind == "either"]


class _Enumerator:
    def __init__(self, sheet: Sheet, matcher: Matcher) -> None:
        self.sheet, self.matcher, self.hints = sheet, matcher, matcher.question.named
        self.columns = sorted(
            (column for column in sheet.columns if column.filled), key=lambda column: -self._naming(column)
        )
        self.is_plain = sheet.view in ("upright", "joined", "across")
        numeric = [column for column in self.columns if column.kind != "text" and column.role == "field"]
        if sheet.view == "unpivoted":
            numeric = sheet.columns[-1:]
        self.measured = numeric[: MOST_MEASURED if self.is_plain else 3]
        dated = [column for column in sheet.columns if column.kind in ("date", "year")][:1]
        self.keys = list(dict.fromkeys(self.measured + dated))
        if self.is_plain:
            texts = [column for column in sheet.columns if column.kind == "text" and column.filled]
            self.names = list(
                dict.fromkeys([*self.columns[:2], sheet.name_column, sheet.columns[0], *dated, *texts[1:2]])
            )
        else:
            self.names = sheet.columns[:-1] if sheet.view == "unpivoted" else sheet.columns[:1]
        self.shown = list(dict.fromkeys(self.names + self.columns))[:MOST_SHOWN]

    def _naming(self, column: Column) -> float:
        """Return how well the question names a column, to keep the search small."""
        match = self.matcher.match(column.label)
        units = {condition.unit for condition in self.matcher.question.operations.conditions}
        own = sum(strength**2 for strength in match.own_meant) / max(1, len(match.words))
        return (
            own
            + float(match.spelled.sum()) / 2
            + float(match.meant.max(initial=0)) / 2
            + bool(units & column.units) / 2
        )

    def plans(self) -> Iterator[Plan]:
        if not self.columns:
            return
        mentions = find_mentions(self.sheet, self.matcher)
        tested = self.columns if self.sheet.view != "unpivoted" else self.sheet.columns[::-1]
        wide = 0
        for selection in find_selections(self.sheet, mentions, tested, self.matcher):
            wide += len(selection.rows) > 1
            if len(selection.rows) < 2:
                yield from self._narrow(selection)
            elif wide <= MOST_WIDE_SELECTIONS or len(selection.rows) == 2:
                yield from self._wide(selection)
            else:
                yield Plan("count", selection, None, selection.rows)
            if self.sheet.view != "unpivoted":
                columns = (self.keys if self.is_plain else self.measured) + self._partly_numeric(selection)
                yield from pair_plans(selection, columns, self.hints)

    def _partly_numeric(self, selection: Selection) -> list[Column]:
        """Return the columns of mixed values, as in a form, that hold a number in each of a few chosen rows."""
        if not (selection.filters and self.is_plain and 1 < len(selection.rows) < 4):
            return []
        mixed = [column for column in self.columns[:MOST_SHOWN] if column.kind == "text"]
        return [column for column in mixed if len(column.numbers(selection.rows)) == len(selection.rows)]

    def _narrow(self, selection: Selection) -> Iterator[Plan]:
        is_lookup = all(test.kind == "is" for test in selection.filters)
        if self.is_plain or not is_lookup:
            yield Plan("count", selection, None, selection.rows)
            columns = self.shown if self.is_plain else list(dict.fromkeys(self.names + self.measured))
            yield from (Plan("value", selection, column, selection.rows) for column in columns if selection.rows)

    def _wide(self, selection: Selection) -> Iterator[Plan]:
        rows, hints = selection.rows, self.hints
        yield Plan("count", selection, None, rows)
        for column in self.names if self.sheet.view == "unpivoted" else dict.fromkeys(self.names + self.measured[:2]):
            yield Plan("list" if len({column.texts[row] for row in rows}) > 1 else "value", selection, column, rows)
        for column in dict.fromkeys(self.names[:4] + _compared(selection)) if self.is_plain else ():
            yield from self._grouped(selection, column)
        wanted: dict[Operation, bool] = {"sum": True, "mean": "mean" in hints, "median": "median" in hints}
        wanted["spread"] = "difference" in hints and len(rows) > 2
        operations = [operation for operation, is_wanted in wanted.items() if is_wanted]
        for column in self.measured + self._partly_numeric(selection):
            allowed = (
                operations if column.kind in ("number", "text") else [name for name in operations if name == "spread"]
            )
            yield from (Plan(operation, selection, column, rows) for operation in allowed)
        for pick in self._picks(rows):
            if picked := picked_rows(pick, rows):
                yield from self._picked(selection, pick, picked)
        for key in self.keys[:2] if "order" in hints and len(rows) <= MOST_LISTED else ():
            ordered = tuple(sorted(numbers := key.numbers(rows), key=numbers.__getitem__))
            name = self.sheet.name_column
            yield Plan("rising", selection, name, ordered, Pick("lowest", key, len(ordered), True))
            yield Plan(
                "falling",
                selection,
                name,
                tuple(sorted(numbers, key=lambda row: -numbers[row])),
                Pick("highest", key, len(ordered), True),
            )

    def _grouped(self, selection: Selection, column: Column) -> Iterator[Plan]:
        rows = selection.rows
        if len({column.texts[row] for row in rows}) == len(rows):
            return
        yield Plan("distinct", selection, column, rows)
        if "each" in self.hints:
            yield Plan("tally", selection, column, rows)
        picks = [Pick("commonest"), Pick("rarest")]
        picks += [
            Pick("largest_sum", key) for key in self.measured[:1] if key.kind == "number" and column.kind == "text"
        ]
        for pick in picks if self.hints & {"extreme", "highest", "lowest"} else ():
            if picked := group_rows(pick, column, rows):
                yield Plan("value", selection, column, picked, pick)

    def _picks(self, rows: Rows) -> Iterator[Pick]:
        question = self.matcher.question
        places = [(1, False)]
        places += [
            (int(word_key(word)), False)
            for word in question.words
            if word in ORDINALS[2:] or word in ("2nd", "3rd", "4th", "5th")
        ][:1]
        if top := _TOP.search(question.text):
            places.append((int(word_key((top[1] or top[2]).lower())), True))
        ends: tuple[PickKind, ...] = ("first", "last")
        extremes: tuple[PickKind, ...] = ("highest", "lowest")
        is_hinted = bool(self.hints & {"extreme", "highest", "lowest"})
        for place, is_top in places:
            if place < len(rows) + (not is_top):
                yield from (Pick(kind, None, place, is_top) for kind in ends if self.sheet.view != "unpivoted")
                keys = self.keys if is_hinted and place == 1 else self.keys[:2] if is_hinted else self.keys[:1]
                yield from (Pick(kind, key, place, is_top) for kind in extremes for key in keys)
        pair = [column for column in self.measured if column.kind == "number"][:2]
        if is_hinted and "difference" in self.hints and len(pair) == 2 and pair[0].units == pair[1].units:
            earlier, later = sorted(pair, key=self.sheet.columns.index)
            yield from (Pick(kind, later, minus=earlier) for kind in extremes)

    def _picked(self, selection: Selection, pick: Pick, picked: Rows) -> Iterator[Plan]:
        own = [pick.key] if pick.key and not pick.minus else self.measured[:2]
        for column in dict.fromkeys(
            self.names[:5] + own + _compared(selection) + ([] if self.is_plain else self.measured[:2])
        ):
            yield Plan("list" if pick.is_top else "value", selection, column, picked, pick)
        for column in self.measured[:2] if pick.is_top else ():
            yield Plan("mean" if "mean" in self.hints else "sum", selection, column, picked, pick)
