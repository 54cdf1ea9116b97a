"""From a request and a table to a plan: which cells, and what to do with them."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations

from rag_query.agents.table.matching import Match, Matcher, tokens
from rag_query.agents.table.request import Request
from rag_store.records import Cell, PlacedTable

TIE = 0.02
_ROW_NOUNS = frozenset(tokens("rows entries readings measurements results items records samples tests values"))


@dataclass(frozen=True)
class Plan:
    """`fit` is the share of the question that the plan accounts for."""

    request: Request
    table: PlacedTable
    cells: list[Cell]
    fit: float


def plan_for(request: Request, table: PlacedTable, matcher: Matcher) -> Plan | None:
    matches = matcher.matches(table)
    planners = {"lookup": _lookup, "count": _count, "difference": _pair, "ratio": _pair}
    chosen = planners.get(request.operation, _series)(request, matches, matcher) if matches else []
    if not chosen:
        return None
    explained = frozenset().union(*(match.explained for match in chosen))
    if request.operation != "lookup":
        # The noun that is counted or asked for names the rows, and is accounted for by any label that has it.
        explained |= frozenset().union(*(match.by_column for match in matches if match.cell.role == "label"))
        explained |= frozenset().union(*(match.by_own_text for match in chosen))
        nouns = tokens(f"{request.which or ''} {request.counted}")[-1:]
        explained |= {place for place, token in enumerate(matcher.tokens) if token in nouns or token in _ROW_NOUNS}
    fit = matcher.fit(explained, table) - 0.06 * min(match.unmatched for match in chosen)
    return Plan(request, table, [match.cell for match in chosen], fit)


def _best(matches: list[Match], score: Callable[[Match], float]) -> list[Match]:
    top = max(map(score, matches), default=0.0)
    return [match for match in matches if score(match) >= top - TIE]


def _lookup(request: Request, matches: list[Match], matcher: Matcher) -> list[Match]:
    """The cell that the question leads to and does not itself quote."""
    unsaid = [
        match
        for match in matches
        if matcher.weight(match.by_own_text - match.explained) < 1 or len(match.cell.text.split()) > 3
    ]
    unsaid = [
        match for match in unsaid if match.by_row and not (match.cell.role == "label" and not match.cell.col_label)
    ]
    best = _best(unsaid, matcher.score)
    if len(best) > 1 and len({match.cell.record for match in best}) == 1 and not best[0].by_column:
        best = [match for match in best if match.cell.role == "data"]
    if not best or matcher.weight(best[0].explained) < 1:
        return []
    # Several cells are several look-ups only if the question names each; else it has not said which.
    if len({match.explained for match in best}) == len(best) <= 4:
        return best
    return best[:1] if len({match.cell.text for match in best}) == 1 else []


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
    # The value in a column beside another's maximum is a look-up that this planner does not make.
    return best if len(best) > 1 and is_one_series and len({match.cell.base_unit for match in best}) == 1 else []


def _count(request: Request, matches: list[Match], matcher: Matcher) -> list[Match]:
    """One cell for each record that counts. A condition is left to the SQL."""
    if request.condition:
        return _series(request, matches, matcher)
    records = len({match.cell.record for match in matches})
    noun = matcher.label(request.counted)[0]
    keyed = [match for match in matches if match.by_own_text - noun]
    best = _best(keyed, lambda match: matcher.weight(match.by_own_text | match.by_column))
    if best and len({match.cell.record for match in best}) < records:
        # "How many samples are in recording 7" asks for a cell of one row, and not for the number of rows.
        return [] if len(best) == 1 else list({match.cell.record: match for match in best}.values())
    data = [match for match in matches if match.cell.role == "data"]
    if any(
        noun
        and noun <= match.explained
        and match.cell.number is not None
        and len(tokens(request.counted)) > 0
        and not set(tokens(request.counted)) & _ROW_NOUNS
        and match.cell.unit is None
        for match in data
    ):
        return []
    best = _best(data, lambda match: matcher.weight(match.explained))
    return list({match.cell.record: match for match in reversed(best)}.values())[::-1]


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
            matcher.weight(match.explained) - 0.03 * match.unmatched for match in pair
        )

    pairs.sort(key=score, reverse=True)
    if not pairs or (len(pairs) > 1 and score(pairs[0]) - score(pairs[1]) < TIE):
        return []
    a, b = pairs[0]
    return [a, b] if min(a.explained - b.explained, default=99) < min(b.explained - a.explained, default=99) else [b, a]
