"""From a request and a table to a plan: which cells, what to do with them, and how well that fits the question."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from rag_query.agents.table.matching import FILLER, UNMATCHED_COST, Match, Matcher, Places, tokens
from rag_query.agents.table.readings import DATE
from rag_query.agents.table.request import Condition, Operation, Request
from rag_query.agents.table.selection import Selector
from rag_query.analysis.expectation import expectation_of
from rag_query.analysis.thesaurus import contradicts
from rag_store.language.negation import has_exclusion
from rag_store.language.quantities import Quantity
from rag_store.language.units import parse_unit
from rag_store.records import Cell, PlacedTable

# What it costs to leave a word of the question unexplained, by where else it is found.
OTHER_LABEL_COST = 1.2
UNKNOWN_COST = 0.8
VERB_COST = 0.35
NEARBY_COST = 0.2
MOST_FOR_NEARBY = 0.6  # a long description of the report is no worse than a short one
NAMED_ROWS_GAIN = 0.3
_COUNTS = re.compile(r"(?i)\b(?:number|no\.|count|quantity|qty|size|dimension|frequency)")
_BETTER_WHEN_LOWER = re.compile(r"(?i)error|loss|false|\b(?:r?mse|mae|f[pn]s?)\b|wear|time|deviation")


@dataclass(frozen=True)
class Plan:
    """`fit` is the share of the question that the plan accounts for, and `gain` the weight of those words.

    `shown` has, by record, the cell to give in place of the one that the operation picks.
    """

    request: Request
    table: PlacedTable
    cells: list[Cell]
    fit: float
    gain: float
    shown: dict[int | None, Cell] = field(default_factory=dict)


def plan_for(selector: Selector, nearby: Callable[[], frozenset[str]]) -> Plan | None:
    """`nearby` gives the words of the text around the table and of its document's main subjects."""
    request, matcher = selector.request, selector.matcher
    if not (chosen := selector.select()):
        return None
    explained = frozenset().union(*(match.explained for match in chosen))
    if selector.table.kind == "form" or request.operation in ("count", "next", "previous"):
        explained |= frozenset().union(*(match.by_own_text for match in chosen))  # "What grade?" "Grade 2"
    if request.operation not in ("lookup", "difference", "ratio"):
        explained |= selector.by_corner
    known = explained | selector.by_caption
    if not _names_what_is_asked(selector, chosen, known) or _is_of_something_else(selector, chosen, known):
        return None
    gain = matcher.weight(selector.by_caption) * 0.8 + selector.gain(explained) + 0.7 * bool(request.cue)
    gain -= UNMATCHED_COST * min(match.unmatched + match.unsaid for match in chosen)
    gain += NAMED_ROWS_GAIN * bool(request.operation != "lookup" and selector.noun & explained)
    lacking = _cost_of_the_rest(selector, known, nearby())
    plan = Plan(
        _oriented(request, chosen),
        selector.table,
        [one.cell for one in chosen],
        gain / (gain + lacking),
        gain - lacking,
    )
    if request.operation in ("next", "previous"):
        return _beside(plan)
    return _showing(plan, matcher) if request.shown else plan


def _names_what_is_asked(selector: Selector, chosen: list[Match], known: Places) -> bool:
    request, matcher, wanted = selector.request, selector.matcher, selector.wanted
    if not matcher.places(request.owed) <= known:
        return False
    asked = frozenset(
        place
        for place in matcher.places(request.counted or request.which or wanted.head)
        if matcher.tokens[place] not in FILLER
    )
    if request.shown or request.operation in ("count", "next", "previous"):
        return True
    holds_counts = all(not one.cell.unit and _COUNTS.search(one.cell.col_label or "") for one in chosen)
    if request.which is not None and request.operation != "lookup":
        return not request.measured or holds_counts or bool(matcher.places(request.measured) & known)
    if parse_unit(wanted.head) and all(match.cell.unit for match in chosen):
        return True  # "how many hours" is answered by a cell in hours
    own = frozenset().union(*(_own_labels(match, selector) for match in chosen))
    is_pinned = all(match.column.places and match.row.places and not match.unsaid for match in chosen)
    is_pinned |= holds_counts and all(match.row.places and not match.row.rest for match in chosen)
    if wanted.kind == "number" and is_pinned and all(match.cell.unit in (None, *"$€£") for match in chosen):
        return True  # a count whose row and column are both named need not say what it counts
    if wanted.adjective and not all(match.cell.unit for match in chosen):
        return bool(matcher.places(wanted.adjective) & own)  # a bare number is no age unless its label says so
    if not asked or asked <= own:
        return True
    if request.operation in ("sum", "difference") and wanted.kind == "number":
        return True
    # Asked for the shaft voltage, "voltage" may do, but "supply voltage" is another thing.
    is_partly_said = any(match.unmatched for match in chosen)
    return bool(asked & own) and not (is_partly_said and any(map(matcher.is_particular, asked - known)))


def _own_labels(match: Match, selector: Selector) -> Places:
    """Not those of the other cells in its row."""
    row_label = match.cell.row_label if match.cell.role == "data" else None
    labels = (selector.matcher.label(label).places for label in (row_label, match.cell.band))
    return selector.by_caption.union(match.column.places, match.by_own_text, *labels)


def _is_of_something_else(selector: Selector, chosen: list[Match], known: Places) -> bool:
    """Whether the question has a number or a side that these cells do not: tooth 11 of ten, or the inner ring."""
    matcher, table = selector.matcher, selector.table
    for place, token in enumerate(matcher.tokens):
        is_open = place not in known and token[0].isdigit() and token not in matcher.background
        if is_open and place - 1 in known - selector.by_caption:
            return True
    # All that "the voltage on the shaft" shares with "Supply voltage" is the noun.
    is_only_the_noun = matcher.weight(known) < 1.5 and all(match.unmatched >= 0.5 for match in chosen)
    if is_only_the_noun and any(map(matcher.is_particular, set(range(len(matcher.tokens))) - known)):
        return True
    said = " ".join(
        [
            table.caption or table.locator,
            *(f"{one.cell.row_label} {one.cell.col_label} {one.cell.band}" for one in chosen),
        ]
    )
    is_denied = has_exclusion(selector.request.subject) and not has_exclusion(f"{said} {chosen[0].cell.text}")
    return bool(is_denied) or contradicts(matcher.tokens, tokens(said))


def _cost_of_the_rest(selector: Selector, known: Places, nearby: frozenset[str]) -> float:
    matcher, request = selector.matcher, selector.request
    naming = matcher.places(request.counted or request.which)
    elsewhere = frozenset().union(
        *(said.places for one in selector.matches for said in (one.column, one.row) if said.rest < 0.5)
    )
    verbs = set(tokens(" ".join(re.findall(r"\b[a-z]{2,}(?:ed|ing|ly)\b", request.subject))))
    said = {matcher.tokens[place] for place in known} | FILLER
    costs = {}
    for place, token in enumerate(matcher.tokens):
        if token in said:
            continue
        cost = NEARBY_COST if token in nearby else VERB_COST if token in verbs or place in naming else UNKNOWN_COST
        if (place in elsewhere and place not in naming) or (token[0].isdigit() and token not in nearby):
            cost = OTHER_LABEL_COST
        costs[token] = min(cost, matcher.background.get(token, cost))
    slight = sum(cost for cost in costs.values() if cost <= 0.25)
    return sum(costs.values()) - max(0.0, slight - MOST_FOR_NEARBY)


def _oriented(request: Request, chosen: list[Match]) -> Request:
    """The oldest has the smallest date, and the best has the smallest error."""
    cell = chosen[0].cell
    is_turned = (cell.base_unit == DATE and request.cue in ("oldest", "longest", "youngest", "shortest")) or (
        request.cue in ("best", "worst") and _BETTER_WHEN_LOWER.search(cell.col_label or "")
    )
    turned: Operation = "min" if request.operation == "max" else "max"
    return replace(request, operation=turned) if is_turned else request


def _showing(plan: Plan, matcher: Matcher) -> Plan | None:
    asked = plan.request.shown
    selector = Selector(Request("lookup", asked), expectation_of(asked), plan.table, Matcher(asked, matcher.background))
    shown = {cell.record: match.cell for cell in plan.cells if (match := selector.in_record(cell.record))}
    is_whole = len(shown) == len(plan.cells) and len({cell.col for cell in shown.values()}) == 1
    return (
        replace(plan, shown=shown, gain=plan.gain + 1)
        if is_whole and shown[plan.cells[0].record] not in plan.cells
        else None
    )


def _beside(plan: Plan) -> Plan | None:
    """The entry after or before the quoted one is the earliest or latest past its time, whatever the rows' order."""
    [anchor], cells = plan.cells, plan.table.cells
    times = [cell for cell in cells if cell.base_unit in (DATE, "s") and cell.number is not None]
    own = next((cell for cell in times if cell.record == anchor.record), None)
    shown = {cell.record: cell for cell in cells if cell.col == anchor.col and cell.role == anchor.role}
    times = [cell for cell in times if own and cell.col == own.col and cell.record in shown]
    if not own or len(times) < len(shown):
        return None
    is_next = plan.request.operation == "next"
    condition = Condition(">" if is_next else "<", Quantity(own.number, own.unit or DATE))
    request = replace(plan.request, operation="min" if is_next else "max", condition=condition)
    return replace(plan, request=request, cells=times, shown=shown)
