"""Picking a table's cells for each kind of operation."""

import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

from rag_query.agents.table.matching import (
    CAPTION_WEIGHT,
    MAX_KEY_WORDS,
    UNMATCHED_COST,
    WRONG_LABEL,
    Match,
    Matcher,
    Places,
    tokens,
)
from rag_query.agents.table.readings import DATE
from rag_query.agents.table.request import Request
from rag_query.analysis.expectation import Expectation
from rag_store.records import Cell, PlacedTable

TIE = 0.02
ROW_NOUNS = frozenset(tokens("rows entries readings measurements results items records samples tests values"))
_SUMMING_UP = re.compile(r"(?i)(?:sub-?|grand )?totals?\b|(?:average|mean|all|overall)(?: \w+)?$")


def best_of(matches: list[Match], score: Callable[[Match], float]) -> list[Match]:
    scores = [score(match) for match in matches]
    return [match for match, own in zip(matches, scores, strict=True) if own >= max(scores) - TIE]


def is_of_the_kind(cell: Cell, wanted: Expectation) -> bool:
    if wanted.kind == "name":
        return not re.search(r"\d", cell.text) and cell.text[0].isupper() and len(re.findall(r"\b[a-z]", cell.text)) < 4
    if wanted.is_open:
        return len(cell.text.split()) <= MAX_KEY_WORDS
    if cell.base_unit == DATE:
        return wanted.kind in ("time", "year")
    if cell.number is None:
        return any(c.isdigit() for c in cell.text) and len(cell.text.split()) <= 8
    return not (wanted.dimensions and cell.base_unit) or cell.base_unit in wanted.dimensions


@dataclass(frozen=True)
class Selector:
    request: Request
    wanted: Expectation
    table: PlacedTable
    matcher: Matcher

    @cached_property
    def everything(self) -> list[Match]:
        return self.matcher.matches(self.table)

    @cached_property
    def matches(self) -> list[Match]:
        return [match for match in self.everything if match.unmatched < WRONG_LABEL]

    @cached_property
    def noun(self) -> Places:
        """What the question takes the rows, or the columns, to be: the "bearing" of "which bearing"."""
        return self.matcher.places(" ".join((self.request.which or self.request.counted).split()[-1:]))

    @cached_property
    def by_corner(self) -> Places:
        return self.matcher.label(self.table.column_names[0]).places

    @cached_property
    def by_caption(self) -> Places:
        return self.matcher.label((self.table.caption or self.table.locator).replace(" / ", " ")).places

    def gain(self, explained: Places) -> float:
        """A label gains little from a word that the caption has too, since that holds for every cell."""
        return self.matcher.weight(explained) - CAPTION_WEIGHT * self.matcher.weight(explained & self.by_caption)

    def score(self, match: Match) -> float:
        return self.gain(match.explained) - UNMATCHED_COST * match.unmatched

    def select(self) -> list[Match]:
        ways = {
            "lookup": self.lookup,
            "count": self.count,
            "difference": self.pair,
            "ratio": self.pair,
            "next": self.anchor,
            "previous": self.anchor,
        }
        return ways.get(self.request.operation, self.series)()

    def lookup(self) -> list[Match]:
        """The cell that the question leads to and does not itself quote."""
        is_one_row = len({match.cell.record for match in self.matches}) == 1
        led_to = [match for match in self.matches if (match.row.places or is_one_row) and not self._is_quoted(match)]
        best = self._decided([match for match in led_to if match.cell.role == "data" or match.cell.col_label])
        if not best or self.matcher.weight(best[0].explained) < 0.5 or self._is_row_number(best[0]):
            return []
        if (
            not best[0].column.places
            and best[0].row.rest >= 0.5
            and not self.matcher.places(self.wanted.head) & (best[0].explained | best[0].by_own_text)
        ):
            return []  # half of a field's name, and not the noun asked for
        # Several cells are several look-ups only if the question names each; else it has not said which.
        if len({match.explained for match in best}) == len(best) <= 4 and (
            len(best) == 1 or " and " in self.request.subject
        ):
            return best
        return best[:1] if len({match.cell.text for match in best}) == 1 else []

    def _decided(self, matches: list[Match]) -> list[Match]:
        """Of cells that the words fit equally, those of the kind asked for, and then the plainest."""
        best = best_of(matches, self.score)
        # A label with the very noun asked for outweighs our guess at its unit: a frequency may be in percent.
        head = self.matcher.places(" ".join(self.wanted.head.split()[-1:])) if self.wanted.dimensions else frozenset()
        best = [
            one for one in best if is_of_the_kind(one.cell, self.wanted) or (head & one.explained and one.cell.unit)
        ]
        return best_of(best, lambda match: -match.unsaid)

    def _is_row_number(self, match: Match) -> bool:
        """A row's serial number is the last cell left when the question quotes all the others, and answers nothing."""
        labels = match.column.places | self.matcher.label(match.cell.row_label).places
        is_asked_for = self.matcher.weight(labels) > 0.1 or (match.cell.role == "data" and labels)
        return not is_asked_for and match.cell.text.isdigit() and len(match.cell.text) < 4

    def _is_quoted(self, match: Match) -> bool:
        own = self.matcher.weight(match.by_own_text - match.explained)
        return own > 0 if match.cell.role == "label" else own > len(tokens(match.cell.text)) / 2

    def in_record(self, record: int | None) -> Match | None:
        """The one value of a record whose column the question names."""
        best = self._decided([match for match in self.matches if match.cell.record == record and match.column.places])
        return best[0] if len(best) == 1 else None

    def series(self) -> list[Match]:
        """Values that the question describes equally well: a column, a row, or a column within a band."""
        values = [
            one
            for one in self.everything
            if one.cell.number is not None and (one.cell.role == "data" or one.column.places)
        ]
        dates = [one for one in self.everything if one.cell.base_unit == DATE]
        bound = self.request.condition.bound if self.request.condition else None
        if re.search("recent|latest|newest|earliest", self.request.cue) or (bound and bound.unit == DATE):
            values = dates
        best = best_of(values, self._in_series)
        best = best_of(best, lambda match: -match.column.unsaid)
        if self.request.is_over_a_span and len(best) == 2:
            best = self._between(best[0], best[1])
        elif self.request.operation in ("sum", "mean") and len({match.explained for match in best}) == len(best) > 1:
            return best
        if len({match.cell.record for match in best}) > 1:
            best = [match for match in best if not _SUMMING_UP.match(match.cell.row_label or "")]
        else:
            best = [match for match in best if not _SUMMING_UP.match((match.cell.col_label or "").split(" / ")[-1])]
        is_a_line = 1 in (len({match.cell.col_label for match in best}), len({match.cell.record for match in best}))
        is_one_series = is_a_line or all(self._is_particular(match.column.places - self.noun) for match in best)
        if not is_a_line and self.request.which:
            is_one_series &= self.matcher.places(self.request.which) <= self.by_corner.union(
                *(one.explained for one in best)
            )
        are_told_apart = len({(match.cell.record, match.cell.col_label) for match in best}) == len(best) > 1
        # A value that is merged across a row's columns belongs to none of them.
        are_told_apart &= len({match.cell.record for match in best}) > 1 or all(one.cell.col_span == 1 for one in best)
        is_named = all(self._is_particular(match.explained) for match in best) or self._is_particular(self.by_caption)
        return best if are_told_apart and is_named and is_one_series and _share_a_unit(best) else []

    def _is_particular(self, places: Places) -> bool:
        return self.matcher.weight(places) >= 0.5

    def _in_series(self, match: Match) -> float:
        """The noun of "which bearing" is no reason to prefer the row "Other bearings", and rows said in full tie."""
        column, row, band = match.column, match.row, self.matcher.label(match.cell.band)
        own = (
            row.places
            - self.noun
            - band.places
            - column.places
            - (self.by_corner - self.matcher.label(match.cell.row_label).places)
        )
        by_row = 0.0 if self.matcher.weight(own) < 0.5 or row.rest >= 0.6 else 1 - row.rest
        by_column = self.gain(band.places | (column.places if column.rest < WRONG_LABEL else frozenset()))
        if self.noun & column.places:
            return by_row + by_column - 5 * (match.cell.role == "label")
        return by_row + by_column - UNMATCHED_COST * column.rest

    def _between(self, first: Match, last: Match) -> list[Match]:
        """ "From March to June" names the two ends of a series."""
        a, b = first.cell, last.cell
        return [
            Match(one.cell, first.column | last.column, first.row | last.row, frozenset())
            for one in self.everything
            if one.cell.number is not None and a.row <= one.cell.row <= b.row and a.col <= one.cell.col <= b.col
        ]

    def count(self) -> list[Match]:
        """One cell for each record that counts. A condition is left to the SQL."""
        matcher = self.matcher
        if self.request.condition:
            series = self.series()
            return series if len({match.cell.record for match in series}) in (1, len(series)) else []
        everything = self.everything
        data = [match for match in everything if match.cell.role == "data"]
        noun = (
            frozenset()
            if ROW_NOUNS.intersection(tokens(self.request.counted))
            else matcher.places(self.request.counted)
        )
        # "How many false alarms" asks for a cell, where a column or a row of numbers goes by that name.
        numbers = [match for match in data if match.cell.number is not None and match.cell.base_unit != DATE]
        is_a_label = noun - self.by_corner and any(noun <= match.explained for match in numbers)
        if is_a_label or self.table.kind == "form" or not any(match.cell.col_label for match in data):
            return []
        # Of the words that cells hold, the one that picks the fewest rows is the criterion; the others describe the table.
        holders: dict[int, list[Match]] = defaultdict(list)
        for match in everything:
            for place in match.by_own_text - matcher.places(self.request.counted):
                holders[place].append(match)
        criteria = [found for place, found in holders.items() if matcher.is_particular(place)]
        headed = self.by_caption.union(*(match.column.places for match in everything))
        if criteria and (self.noun & headed or self._rows_are_what_is_counted()):
            best = best_of(min(criteria, key=len), lambda match: matcher.weight(match.column.places))
        elif criteria or not self._rows_are_what_is_counted():
            return []
        else:
            best = [match for match in data if not _SUMMING_UP.match(match.cell.row_label or "")]
            best = best_of(
                best, lambda match: matcher.weight(match.column.places | matcher.label(match.cell.band).places)
            )
        by_record = {match.cell.record: match for match in reversed(best)}
        return [] if criteria and len(by_record) == 1 else list(by_record.values())[::-1]

    def _rows_are_what_is_counted(self) -> bool:
        """By a word such as "readings", by their header or labels or, if no column holds counts, by the caption."""
        labels = frozenset().union(*(match.by_own_text for match in self.everything if match.cell.role == "label"))
        holds_counts = any("number" in tokens(name) for name in self.table.column_names[1:])
        named = self.by_corner | labels | (frozenset() if holds_counts else self.by_caption)
        return bool(self.noun & named) or not ROW_NOUNS.isdisjoint(tokens(self.request.counted))

    def pair(self) -> list[Match]:
        """Two values in one row or one column that between them account for the most, in the question's order."""
        values = [
            one for one in self.matches if one.cell.number is not None and (one.cell.role == "data" or one.row.places)
        ]
        values = sorted(values, key=lambda match: -self.score(match))[:24]
        pairs = [
            (a, b)
            for a, b in combinations(values, 2)
            if (a.cell.row_label, a.cell.band) == (b.cell.row_label, b.cell.band)
            or a.cell.col_label == b.cell.col_label
            if a.explained != b.explained and _share_a_unit([a, b])
        ]

        def score(pair: tuple[Match, Match]) -> float:
            own = sum(self.score(match) - UNMATCHED_COST * (match.unmatched + match.unsaid) for match in pair)
            # Between "A", "B" and "A-B", a question with both letters compares the first two.
            is_nested = pair[0].explained < pair[1].explained or pair[1].explained < pair[0].explained
            return 2 * self.gain(pair[0].explained | pair[1].explained) + own - 1.5 * is_nested

        pairs.sort(key=score, reverse=True)
        if not pairs or (len(pairs) > 1 and score(pairs[0]) - score(pairs[1]) < TIE):
            return []
        a, b = pairs[0]
        return (
            [a, b]
            if min(a.explained - b.explained, default=99) < min(b.explained - a.explained, default=99)
            else [b, a]
        )

    def anchor(self) -> list[Match]:
        """The one entry that the question quotes, whose neighbour in time is wanted."""
        quoted = [match for match in self.everything if match.by_own_text and match.cell.number is None]
        best = best_of(quoted, lambda match: self.matcher.weight(match.by_own_text))
        return best if len(best) == 1 else []


def _share_a_unit(matches: list[Match]) -> bool:
    """A number without a unit, such as a zero or "3 million" under a header's unit, may stand among the others."""
    return len({match.cell.base_unit for match in matches} - {None}) <= 1
