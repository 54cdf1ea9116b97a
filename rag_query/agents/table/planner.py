"""From a request and a table to a plan: which cells, and what to do with them."""

import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations

from rag_query.agents.table.matching import FILLER, MAX_KEY_WORDS, UNMATCHED_COST, Match, Matcher, tokens
from rag_query.agents.table.request import Request
from rag_query.analysis.expectation import Expectation
from rag_store.dates import find_dates
from rag_store.records import Cell, PlacedTable
from rag_store.units import parse_unit

TIE = 0.02
_ROW_NOUNS = frozenset(tokens("rows entries readings measurements results items records samples tests values"))


@dataclass(frozen=True)
class Plan:
    """`fit` is the share of the question that the plan accounts for."""

    request: Request
    table: PlacedTable
    cells: list[Cell]
    fit: float


def plan_for(request: Request, wanted: Expectation, table: PlacedTable, matcher: Matcher) -> Plan | None:
    matches = matcher.matches(table)
    planners = {"lookup": _lookup, "count": _count, "difference": _pair, "ratio": _pair}
    chosen = planners.get(request.operation, _series)(request, matches, matcher) if matches else []
    if not chosen:
        return None
    explained = frozenset().union(*(match.explained for match in chosen))
    if table.kind == "form":
        explained |= chosen[0].by_own_text  # "What grade of oil?" is answered by "Grade 2"
    asked = matcher.label(request.counted or request.which or wanted.head)[0]
    asked = frozenset(place for place in asked if matcher.tokens[place] not in FILLER)
    unmatched = min(match.unmatched for match in chosen)
    lacking = asked - explained - matcher.by_caption(table)
    if request.operation == "count" or (request.which is not None and request.operation != "lookup"):
        if (
            request.operation == "count"
            and not request.condition
            and lacking == asked
            and not _names_rows(asked, matches, matcher)
        ):
            return None
        explained |= asked.union(*(match.by_own_text for match in chosen if match.cell.role == "data"))
    elif not all(_is_of_the_kind(match.cell, wanted) for match in chosen):
        return None
    elif parse_unit(wanted.head) and all(match.cell.unit for match in chosen):
        explained |= matcher.label(wanted.head)[0]  # "how many hours" is answered by a cell in hours
    elif asked and not asked & _own_labels(chosen[0], table, matcher):
        return None  # the noun that is asked for occurs only in another cell of the row
    elif lacking and (lacking == asked or (unmatched and any(map(matcher.is_particular, lacking)))):
        return None  # asked for the shaft voltage, "voltage" may do, but "supply voltage" is another thing
    return Plan(
        request, table, [match.cell for match in chosen], matcher.fit(explained, table) - UNMATCHED_COST / 2 * unmatched
    )


def _own_labels(match: Match, table: PlacedTable, matcher: Matcher) -> frozenset[int]:
    row_label = match.cell.row_label if match.cell.role == "data" else None
    labels = (matcher.label(label)[0] for label in (match.cell.col_label, row_label, match.cell.band))
    return matcher.by_caption(table).union(match.by_own_text, *labels)


def _names_rows(asked: frozenset[int], matches: list[Match], matcher: Matcher) -> bool:
    """What is counted must be what the rows are: by their header, their labels, or a word such as "readings"."""
    labels = frozenset().union(
        *(match.by_column | match.by_own_text for match in matches if match.cell.role == "label")
    )
    return any(place in labels or matcher.tokens[place] in _ROW_NOUNS for place in asked)


def _is_of_the_kind(cell: Cell, wanted: Expectation) -> bool:
    if wanted.kind == "name":
        return not any(c.isdigit() for c in cell.text) and len(cell.text.split()) <= MAX_KEY_WORDS
    if wanted.kind == "anything":
        return len(cell.text.split()) <= MAX_KEY_WORDS
    if find_dates(cell.text):
        return wanted.kind in ("time", "year")
    if cell.number is None:
        return any(c.isdigit() for c in cell.text) and len(cell.text.split()) <= 8
    return not (wanted.dimensions and cell.base_unit) or cell.base_unit in wanted.dimensions


def _best(matches: list[Match], score: Callable[[Match], float]) -> list[Match]:
    top = max(map(score, matches), default=0.0)
    return [match for match in matches if score(match) >= top - TIE]


def _lookup(request: Request, matches: list[Match], matcher: Matcher) -> list[Match]:
    """The cell that the question leads to and does not itself quote."""
    unsaid = [match for match in matches if match.by_row and not _is_quoted(match, matcher)]
    unsaid = [match for match in unsaid if match.cell.role == "data" or match.by_column or not match.by_own_text]
    best = _best([match for match in unsaid if match.cell.role == "data" or match.cell.col_label], matcher.score)
    if not best or matcher.weight(best[0].explained) < 1 or _is_row_number(best[0], matcher):
        return []
    # Several cells are several look-ups only if the question names each; else it has not said which.
    if len({match.explained for match in best}) == len(best) <= 4:
        return best
    return best[:1] if len({match.cell.text for match in best}) == 1 else []


def _is_row_number(match: Match, matcher: Matcher) -> bool:
    """A row's serial number is the last cell left when the question quotes all the others, and answers nothing."""
    is_asked_for = match.by_column or matcher.label(match.cell.row_label)[0]
    return not is_asked_for and match.cell.text.isdigit() and len(match.cell.text) < 4


def _is_quoted(match: Match, matcher: Matcher) -> bool:
    own = matcher.weight(match.by_own_text - match.explained)
    return own > 0 if match.cell.role == "label" else own > len(tokens(match.cell.text)) / 2


def _series(request: Request, matches: list[Match], matcher: Matcher) -> list[Match]:
    """Values that the question describes equally well: a column, a row, or a column within a band."""
    values = [
        match for match in matches if match.cell.number is not None and (match.cell.role == "data" or match.by_column)
    ]
    asked = matcher.label(request.which)[0] if request.which else frozenset()

    def score(match: Match) -> float:
        is_the_name = match.cell.role == "label" and bool(asked & match.by_column)
        return (
            matcher.weight(match.explained)
            - 5 * is_the_name
            - 0.03 * matcher.label(match.cell.col_label)[1] * bool(match.by_column)
        )

    best = _best(values, score)
    if request.operation in ("sum", "mean") and len(best) > 1 and len({match.explained for match in best}) == len(best):
        return best
    best = [
        match
        for match in best
        if not re.match(r"(?i)(?:sub-?|grand )?totals?\b|(?:average|mean|all)$", match.cell.row_label or "")
    ]
    columns = {match.cell.col_label for match in best}
    is_one_series = (
        len(columns) == 1 or len({match.cell.record for match in best}) == 1 or all(match.by_column for match in best)
    )
    return best if len(best) > 1 and is_one_series and len({match.cell.base_unit for match in best}) == 1 else []


def _count(request: Request, matches: list[Match], matcher: Matcher) -> list[Match]:
    """One cell for each record that counts. A condition is left to the SQL."""
    if request.condition:
        series = _series(request, matches, matcher)
        return series if len({match.cell.record for match in series}) in (1, len(series)) else []
    data = [match for match in matches if match.cell.role == "data"]
    noun = frozenset() if set(tokens(request.counted)) & _ROW_NOUNS else matcher.label(request.counted)[0]
    # "How many false alarms" asks for a cell, where a column or a row of numbers goes by that name.
    is_a_label = noun and any(noun <= match.explained and match.cell.number is not None for match in data)
    if is_a_label or not any(match.cell.col_label for match in data):
        return []
    # Of the words that cells hold, the one that picks the fewest rows is the criterion; the others describe the table.
    holders: dict[int, list[Match]] = defaultdict(list)
    for match in matches:
        for place in match.by_own_text - matcher.label(request.counted)[0]:
            holders[place].append(match)
    criteria = [found for place, found in holders.items() if matcher.is_particular(place)]
    best = (
        _best(min(criteria, key=len), lambda match: matcher.weight(match.by_column))
        if criteria
        else _best(data, lambda match: matcher.weight(match.explained))
    )
    by_record = {match.cell.record: match for match in reversed(best)}
    return [] if criteria and len(by_record) == 1 else list(by_record.values())[::-1]


def _pair(_: Request, matches: list[Match], matcher: Matcher) -> list[Match]:
    """Two values in one row or one column that between them account for the most, in the question's order."""
    values = sorted(
        (match for match in matches if match.cell.number is not None and match.cell.role == "data"),
        key=lambda match: -matcher.score(match),
    )[:24]
    pairs = [
        (a, b)
        for a, b in combinations(values, 2)
        if (a.cell.row_label, a.cell.band) == (b.cell.row_label, b.cell.band) or a.cell.col_label == b.cell.col_label
        if a.explained != b.explained and a.cell.base_unit == b.cell.base_unit
    ]

    def score(pair: tuple[Match, Match]) -> float:
        return 2 * matcher.weight(pair[0].explained | pair[1].explained) + sum(
            matcher.weight(match.explained) - 2 * UNMATCHED_COST * match.unmatched for match in pair
        )

    pairs.sort(key=score, reverse=True)
    if not pairs or (len(pairs) > 1 and score(pairs[0]) - score(pairs[1]) < TIE):
        return []
    a, b = pairs[0]
    return [a, b] if min(a.explained - b.explained, default=99) < min(b.explained - a.explained, default=99) else [b, a]
