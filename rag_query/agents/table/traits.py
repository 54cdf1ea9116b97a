"""The shape of a plan and of its result, as names for which the ranker has learned a vector."""

from rag_query.agents.table.evaluation import Result
from rag_query.agents.table.matching import Matcher
from rag_query.agents.table.plans import PAIRED, Filter, Plan, Selection
from rag_query.agents.table.sheets import Column

SELECTION_TRAITS = 8
PLAN_TRAITS = 6


def _size(count: int) -> str:
    return str(count) if count < 4 else "few" if count < 9 else "many"


def _magnitude(number: float) -> str:
    if number <= 0:
        return "negative" if number else "zero"
    return "small" if number < 1 else "one" if number == 1 else "mid" if number < 100 else "large"


def selection_traits(selection: Selection, matcher: Matcher) -> list[str]:
    """Return exactly SELECTION_TRAITS names, some of them empty."""
    sheet, filters = selection.sheet, selection.filters
    view = "upright" if sheet.view in ("joined", "across") else sheet.view
    is_whole = len(selection.rows) == len(sheet.body)
    is_needless = len(filters) > 1 and any(len(test.rows) == len(selection.rows) for test in filters)
    traits = [f"rows {_size(len(selection.rows))} {is_whole}", f"filters {len(filters)} {is_needless} {view}"]
    for test in filters[:3]:
        traits += [f"filter {test.kind} {len(test.mentions)} {test.other is not None}", _filter_detail(test, matcher)]
    return traits + [""] * (SELECTION_TRAITS - len(traits))


def _filter_detail(test: Filter, matcher: Matcher) -> str:
    header = matcher.match(test.column.label).mask & ~test.mask
    gaps = [gap for gap in (1, 2, 3) if header & (test.mask >> gap | test.mask << gap)]
    nearness = gaps[0] if gaps else "far" if header else "unnamed"
    if test.condition:
        unit = test.condition.unit and ("same" if test.condition.unit in test.column.units else bool(test.column.units))
        splits = 0 < len(test.rows) < len(test.column.filled)
        return f"bound {nearness} {unit} {splits}"
    if test.kind in ("is", "either"):
        return f"named {nearness} {test.column.kind}"
    return f"{test.kind} {test.column.kind} {(test.other or test.column).trend}"


def plan_traits(plan: Plan, result: Result, matcher: Matcher) -> list[str]:
    """Return exactly PLAN_TRAITS names, some of them empty."""
    operation, column, pick, selection = plan.operation, plan.column, plan.pick, plan.selection
    picking = f"{pick.kind} {min(pick.place, 2)} {pick.is_top} {pick.minus is not None}" if pick else ""
    use = (
        "key"
        if pick and column is pick.key
        else next((test.kind for test in selection.filters if test.column is column), "")
    )
    if operation in PAIRED:
        detail = _direction(plan)
    elif pick and pick.key:
        detail = f"key {pick.kind} {pick.key.kind} {pick.key.trend} {len(plan.rows) > 1}"
    else:
        detail = f"{operation} {picking[:5]} of {_size(len(selection.rows))}"
    kinds = selection.filters[-1].kind if selection.filters else ""
    return [
        f"do {operation} {column.kind if column else ''}",
        f"pick {picking}",
        f"shows {use} {bool(pick)} {operation in ('value', 'list')}",
        detail,
        _result_trait(plan, result, matcher),
        f"after {kinds} {'pick' if pick else 'pair' if operation in PAIRED else operation}",
    ]


def _direction(plan: Plan) -> str:
    """Return how the first operand stands to the second: in the question, and in time or else in the table."""
    first, second, sheet = plan.rows[0], plan.others[0], plan.selection.sheet
    either = next((test for test in plan.selection.filters if test.kind == "either"), None)
    said = (
        f"said {first in either.mentions[0].rows}"
        if either
        else f"whole {len(plan.others) > 1 or second in sheet.totals}"
    )
    dated = next(
        (column for column in sheet.columns if column.kind in ("date", "year") or column.role == "heading"), None
    )
    days = dated.numbers((first, second)) if dated and dated.kind in ("date", "year") else {}
    order = f"later {days[first] > days[second]}" if len(set(days.values())) == 2 else f"below {first > second}"
    if second in sheet.totals or first in sheet.totals:
        order = f"total {second in sheet.totals}"
    family = (
        "change" if plan.operation.startswith("percent") else "ratio" if plan.operation == "share" else plan.operation
    )
    return f"{family} {said} {order}"


def _result_trait(plan: Plan, result: Result, matcher: Matcher) -> str:
    if not isinstance(result, tuple):
        # A count is of no other kind for being of a long table.
        return f"gives {plan.operation} {_magnitude(min(result, 99) if plan.operation in ('count', 'distinct') else result)}"
    if len(result) > 1:
        return f"gives list {_size(len(result))}"
    assert isinstance(plan.column, Column)
    entry = plan.column.entries[plan.rows[0]]
    is_said = any(
        mention.column is plan.column and not mention.is_partial and plan.rows[0] in mention.rows
        for mention in plan.selection.mentions
    )
    is_said = is_said or (
        plan.column.kind == "text" and all(word in matcher.hits for word in result[0].lower().split()[:6])
    )
    form = (
        "blank"
        if not entry or entry.is_blank
        else "long"
        if len(entry.text) > 60
        else "text"
        if entry.number is None
        else "unit"
        if entry.unit
        else "number"
    )
    return f"gives {form} {is_said}"
