"""Sheets: the rows and typed columns on which plans work."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from rag_query.agents.table.entries import Entry, unit_scale
from rag_query.analysis.operations import DATE
from rag_store.language.totals import SUMMARY_LABEL

View = Literal["upright", "transposed", "unpivoted", "joined", "across", "printed"]

Rows = tuple[int, ...]


@dataclass(eq=False)
class Column:
    """A `band` holds the titles over groups of rows, and a `heading` the column labels of a transposed table."""

    label: str
    entries: list[Entry | None]
    role: Literal["field", "band", "heading"] = "field"

    @cached_property
    def texts(self) -> list[str]:
        return [entry.text if entry else "" for entry in self.entries]

    @cached_property
    def filled(self) -> list[Entry]:
        return [entry for entry in self.entries if entry and not entry.is_blank]

    @cached_property
    def units(self) -> set[str]:
        return {entry.unit for entry in self.filled if entry.unit}

    @cached_property
    def kind(self) -> Literal["text", "number", "year", "date"]:
        numbered = [entry for entry in self.filled if entry.number is not None]
        if not numbered or len(numbered) < len(self.filled) / 2:
            return "text"
        if 2 * sum(entry.unit == DATE for entry in numbered) >= len(numbered):
            return "date"
        is_years = all(not entry.unit and entry.number in range(1600, 2100) for entry in numbered[:30])
        return "year" if is_years and "," not in numbered[0].text else "number"

    @cached_property
    def measures(self) -> list[tuple[float | None, str | None]]:
        """Each row's number and unit, in base units if the column has several units."""
        if len(self.units) > 1 or DATE in self.units:
            pairs = [entry.in_base_units() if entry else (None, None) for entry in self.entries]
            return [pair if self.kind != "date" or pair[1] == DATE else (None, None) for pair in pairs]
        unit = next(iter(self.units), None)
        return [(entry.number if entry else None, unit) for entry in self.entries]

    def numbers(self, rows: Iterable[int]) -> dict[int, float]:
        """Return the rows' numbers, or nothing if their units cannot be compared."""
        measures = self.measures
        numbers = {row: number for row in rows if (number := measures[row][0]) is not None}
        is_mixed = len(self.units) > 1 and len({measures[row][1] for row in numbers} - {None}) > 1
        return {} if is_mixed else numbers

    def unit_of(self, rows: Iterable[int]) -> str | None:
        """Return the unit of the first of these rows that has one."""
        units = (entry.unit for row in rows if (entry := self.entries[row]) and entry.number is not None)
        return next(filter(None, units), None)

    def amounts(self, rows: Rows) -> dict[int, float]:
        """Return the rows' numbers in the first one's unit, or nothing if they cannot all be put in it."""
        numbers = self.numbers(rows)
        if len(self.units) < 2 or not numbers:
            return numbers
        zero, step = unit_scale(self.unit_of(numbers))
        return {row: (number - zero) / step if self.measures[row][1] else number for row, number in numbers.items()}

    @cached_property
    def trend(self) -> int:
        """1 if the numbers never fall down the column, -1 if they never rise, else 0."""
        numbers = [number for number, _ in self.measures if number is not None]
        ordered = sorted(numbers)
        return 0 if len(numbers) < 2 else 1 if numbers == ordered else -1 if numbers == ordered[::-1] else 0

    @cached_property
    def rows_by_text(self) -> dict[str, list[int]]:
        rows: dict[str, list[int]] = {}
        for row, text in enumerate(self.texts):
            if text:
                rows.setdefault(text, []).append(row)
        return rows


@dataclass(eq=False)
class Sheet:
    """The rows `aside` are of another kind than the rest, and take part only where a question names them."""

    view: View
    columns: list[Column]
    aside: frozenset[int] = frozenset()

    @property
    def height(self) -> int:
        return len(self.columns[0].entries)

    @cached_property
    def name_column(self) -> Column:
        """The first column of words, which usually says what each row is about."""
        named = (column for column in self.columns if column.kind == "text" and column.role != "band" and column.filled)
        return next(named, self.columns[0])

    @cached_property
    def totals(self) -> frozenset[int]:
        """The rows that sum up others, and so take no part in an aggregate."""
        naming = [column for column in self.columns[:2] if column.role != "band"]
        rows = {row for column in naming for row, text in enumerate(column.texts) if SUMMARY_LABEL.fullmatch(text)}
        return frozenset(rows if 2 * len(rows) <= self.height and self.height > 2 else ())

    @cached_property
    def body(self) -> Rows:
        return tuple(row for row in range(self.height) if row not in self.totals and row not in self.aside)

    @cached_property
    def series(self) -> list[Column]:
        """The largest set of columns that hold numbers in one unit."""
        numeric = [column for column in self.columns[1:] if column.kind == "number" and len(column.units) < 2]
        units = Counter(tuple(column.units) for column in numeric).most_common(1)
        return [column for column in numeric if tuple(column.units) == units[0][0]]


@dataclass(eq=False)
class Source:
    """One table's sheets, with its `caption` and the text `nearby`, which may account for words of a question."""

    sheets: list[Sheet]
    caption: str
    nearby: str
