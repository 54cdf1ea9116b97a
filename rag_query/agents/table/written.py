"""The plan language as an LLM writes it, in JSON, and its validation against the table."""

from typing import Literal

from pydantic import BaseModel, Field

from rag_query.agents.table.bounds import limits_in, split_rows
from rag_query.agents.table.entries import read_measure
from rag_query.agents.table.evaluation import Result, evaluate, group_rows, picked_rows
from rag_query.agents.table.plans import Filter, FilterKind, Operation, Pick, PickKind, Plan, Selection
from rag_query.agents.table.printed import printed_sheet
from rag_query.agents.table.sheets import Column, Rows
from rag_query.analysis.operations import Condition
from rag_store.language.dates import DateOrder
from rag_store.language.text import words
from rag_store.records import PlacedTable


class InvalidPlan(Exception):
    """What an LLM wrote cannot be used. The message says why, and is sent back to it."""


# A test on the cells of one column, or of one row if the roles are swapped.
class RowTest(BaseModel):
    line: str
    op: Literal["is", "is not", "contains", "lacks", "<", "<=", ">", ">=", "empty", "filled"]
    value: str | None = None


class WrittenPick(BaseModel):
    kind: PickKind
    by: str | None = None
    place: int | None = None


class WrittenPlan(BaseModel):
    source: int
    of: str
    among: list[str] = Field(default_factory=list)
    tests: list[RowTest] = Field(default_factory=list)
    pick: WrittenPick | None = None
    operation: Literal["value", "count", "distinct", "sum", "mean", "median", "spread"]


def plan_of(written: WrittenPlan, table: PlacedTable, date_order: DateOrder | None) -> tuple[Plan, Result]:
    """Return the plan over the whole table, with its result. Raise InvalidPlan if it does not fit, or gives nothing."""
    across, down = "rc" if written.of.startswith("r") else "cr"
    sheet = printed_sheet(table, date_order, is_swapped=across == "r")

    def column_named(name: str) -> Column:
        return sheet.columns[_number_of(name, across, len(sheet.columns))]

    column = column_named(written.of)
    among = frozenset(_number_of(name, down, sheet.height) for name in written.among)
    filters = [Filter("either", column, among, 0)] if among else []
    filters += [_filter(test, column_named(test.line), date_order) for test in written.tests]
    rows = tuple(sorted((among or frozenset(sheet.body)).intersection(*(test.rows for test in filters))))
    selection, pick = Selection(sheet, tuple(filters), rows), None
    if written.pick:
        key = (
            column_named(written.pick.by or written.of)
            if written.pick.kind in ("highest", "lowest", "largest_sum")
            else None
        )
        pick = Pick(written.pick.kind, key, max(1, written.pick.place or 1))
        rows = _picked(pick, column, rows)
    operation: Operation = written.operation
    if operation in ("sum", "mean", "median") and len(rows) == 1:
        operation = "value"
    plan = Plan(operation, selection, None if operation == "count" else column, rows, pick)
    if (result := evaluate(plan)) is None:
        raise InvalidPlan(_why_empty(written, rows))
    return plan, result


def _number_of(name: str, letter: str, count: int) -> int:
    """Return the number in a name such as c2. Raise InvalidPlan if the table has no such row or column."""
    if name[:1] != letter or not name[1:].isdecimal() or int(name[1:]) >= count:
        raise InvalidPlan(f"{name!r} is not one of {letter}0 to {letter}{count - 1}")
    return int(name[1:])


def _filter(test: RowTest, column: Column, date_order: DateOrder | None) -> Filter:
    everything = frozenset(range(len(column.entries)))
    if test.op in ("<", "<=", ">", ">="):
        number, unit = read_measure(test.value or "", date_order)
        condition = Condition(test.op, number or 0, unit, (0, 0))
        if number is None or not (limits := limits_in(condition, column)):
            raise InvalidPlan(f"{test.line} cannot be compared with {test.value!r}; list the rows in `among`")
        return Filter("bound", column, split_rows(column, test.op, limits)[0], 0, condition=condition, limits=limits)
    wanted = " ".join(words(test.value or ""))
    texts = [" ".join(words(text)) for text in column.texts]
    if test.op in ("empty", "filled"):
        matching = {row for row, entry in enumerate(column.entries) if not entry or entry.is_blank}
    else:
        matching = {
            row
            for row, text in enumerate(texts)
            if (text == wanted if test.op in ("is", "is not") else f" {wanted} " in f" {text} ")
        }
    is_negated = test.op in ("is not", "lacks", "filled")
    kind: FilterKind = "not" if is_negated else "is"
    return Filter(kind, column, everything - matching if is_negated else frozenset(matching), 0)


def _picked(pick: Pick, column: Column, rows: Rows) -> Rows:
    if pick.kind in ("commonest", "rarest", "largest_sum"):
        return group_rows(pick, column, rows)
    return rows if len(rows) == pick.place == 1 else picked_rows(pick, rows)


def _why_empty(written: WrittenPlan, rows: Rows) -> str:
    if not rows:
        return "a plan leaves no row: none passes its tests, or its pick has no numbers or no single winner"
    return f"the chosen cells of {written.of} are empty, or are not numbers in one unit"
