"""The plan language: filters select rows, a pick narrows them, and an operation gives the value."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from rag_query.agents.table.mentions import Mention
from rag_query.agents.table.sheets import Column, Rows, Sheet
from rag_query.analysis.operations import Condition

FilterKind = Literal[
    "is", "either", "not", "except", "span", "bound", "bound_on_all", "bound_on_any", "after", "before", "next",
    "previous", "with_next", "with_previous", "same", "more", "less", "above_column", "below_column", "filled", "empty",
]  # fmt: skip
PickKind = Literal["first", "last", "highest", "lowest", "commonest", "rarest", "largest_sum"]
Operation = Literal[
    "value", "list", "rising", "falling", "tally", "count", "distinct", "sum", "mean", "median", "spread",
    "difference", "change", "mean_change", "ratio", "percent_change", "percent_fall", "share",
]  # fmt: skip

TEXTUAL = frozenset(["value", "list", "rising", "falling", "tally"])
PAIRED = frozenset(["difference", "change", "mean_change", "ratio", "percent_change", "percent_fall", "share"])


@dataclass(eq=False)
class Filter:
    """The rows that pass one test on `column`. `mask` has a bit for each word of the question that it uses up.

    A bound's `limits` are in the column's own measure. `other` is a column to compare with, or to order by.
    """

    kind: FilterKind
    column: Column
    rows: frozenset[int]
    mask: int
    mentions: tuple[Mention, ...] = ()
    condition: Condition | None = None
    limits: tuple[float, float] = (0, 0)
    other: Column | None = None


@dataclass(eq=False)
class Selection:
    """The rows that pass all of the filters."""

    sheet: Sheet
    filters: tuple[Filter, ...]
    rows: Rows
    mask: int = 0
    mentions: tuple[Mention, ...] = field(init=False)

    def __post_init__(self) -> None:
        self.mentions = tuple(mention for test in self.filters for mention in test.mentions)


class Pick(NamedTuple):
    """The row in the `place`-th place, or with `is_top` all rows up to it, ordered by `key` less `minus`."""

    kind: PickKind
    key: Column | None = None
    place: int = 1
    is_top: bool = False
    minus: Column | None = None


class Plan(NamedTuple):
    """An operation on `column` in `rows`, and for an operation on two values also in `others`.

    Without a column the rows are counted. An operand of several rows is their sum.
    """

    operation: Operation
    selection: Selection
    column: Column | None
    rows: Rows
    pick: Pick | None = None
    others: Rows = ()
