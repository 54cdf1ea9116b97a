"""One operation over the same measurement in several documents."""

import re
from dataclasses import replace

from rag_query.agents.table.planner import Plan
from rag_query.agents.table.request import Request
from rag_query.analysis import Query

_CASES = r"cases?|reports?|documents?|files?|failures?|incidents?|accidents?|investigations?"
_OVER_CASES = re.compile(
    rf"(?i)\b(?:(?:which|how many)(?: of)?(?: the)?|across(?: all)?(?: the)?|(?:of|in|among|over) all(?: the)?|(?:in|of) any) (?:{_CASES})\b"
)
_OPERATIONS = ("max", "min", "filter", "count", "sum", "mean", "difference", "ratio")


def asks_about_cases(query: Query) -> bool:
    return len(query.allowed) > 1 and bool(_OVER_CASES.search(query.question))


def may_span_documents(request: Request, query: Query) -> bool:
    is_scope_named = query.named and len(query.allowed) > 1
    return request.operation in _OPERATIONS and not request.shown and (asks_about_cases(query) or is_scope_named)


def parts_of(request: Request) -> list[Request]:
    """What each document may contribute: one value, or a series of them."""
    subject = re.sub(rf"(?i)\b(?:{_CASES}|across)\b", " ", request.subject)
    part = replace(request, subject=subject, which=None, counted="", condition=None, owed="")
    single = replace(part, operation="lookup", cue="")
    return (
        [single] if request.operation in ("difference", "ratio") else [single, replace(part, operation="max", cue="")]
    )


def joined(request: Request, plans: list[Plan], query: Query) -> list[Plan]:
    """Each document's best plan, if two or more give values of one kind."""
    best: dict[str, Plan] = {}
    for plan in sorted(plans, key=lambda plan: -plan.gain):
        if all(cell.number is not None for cell in plan.cells):
            best.setdefault(plan.table.doc_id, plan)
    unit = next((plan.cells[0].base_unit for plan in best.values()), None)
    order = [document.doc_id for document in query.allowed]
    parts = sorted(
        (plan for plan in best.values() if plan.cells[0].base_unit == unit),
        key=lambda plan: order.index(plan.table.doc_id),
    )
    if request.operation in ("difference", "ratio") and sum(len(plan.cells) for plan in parts) != 2:
        return []
    return [replace(plan, request=request) for plan in parts] if len(parts) > 1 else []
