"""The rule that a plan must use each condition, exclusion and binding operator, or labels that hold their words."""

import re
from functools import lru_cache

from rag_query.agents.table.matching import Matcher
from rag_query.agents.table.plans import Plan, Selection
from rag_query.agents.table.sheets import Source
from rag_query.analysis.operations import Condition, find_operators, parse_operations

_APPLIED_BY = {
    "median": {"median"},
    "mean": {"mean", "mean_change"},
    "sum": {"sum", "count"},
    "percent_change": {"percent_change", "percent_fall"},
    "ratio": {"ratio", "share"},
    "difference": {"difference", "change", "mean_change", "spread", "percent_change", "percent_fall"},
    "highest": {"spread"},
    "lowest": {"spread"},
}
_ALSO_NAMED_BY = {"percent_change": {"percent"}, "ratio": {"percent"}, "highest": {"extreme"}, "lowest": {"extreme"}}
_EXCLUDING = re.compile(r"(?i)\b(?:excl|except|other than|without|less\b|net of|before|apart)")


@lru_cache(maxsize=50_000)
def operators_in(label: str) -> frozenset[str]:
    """Return the operators that a label names, such as the mean of "Avg. load"."""
    return frozenset(operator.name for operator in find_operators(label[:200].lower()))


@lru_cache(maxsize=10_000)
def _has_bound(label: str) -> bool:
    return bool(parse_operations(label[:200]).conditions)


class Obligations:
    def __init__(self, matcher: Matcher, source: Source) -> None:
        self.matcher, self.caption, operations = matcher, source.caption, matcher.question.operations
        self.conditions, self.exclusions = operations.conditions, operations.exclusions
        self.binding = {operator.name for operator in operations.operators if operator.binding}
        self.caption_mask = sum(1 << place for place, strength in enumerate(matcher.in_caption) if strength)
        self._verdicts: dict[tuple[object, ...], bool] = {}

    def are_met(self, plan: Plan) -> bool:
        if not (self.conditions or self.exclusions or self.binding):
            return True
        key = plan.selection, plan.column, plan.operation, plan.pick
        if key not in self._verdicts:
            columns = [plan.column, *(test.column for test in plan.selection.filters)]
            columns += [plan.pick.key, plan.pick.minus] if plan.pick else []
            labels = [column.label for column in columns if column] + [
                mention.text for mention in plan.selection.mentions
            ]
            self._verdicts[key] = (
                all(self._applies(name, plan, labels) for name in self.binding)
                and all(self._uses(condition, plan, labels) for condition in self.conditions)
                and self._excludes(plan.selection, labels)
            )
        return self._verdicts[key]

    def _applies(self, name: str, plan: Plan, labels: list[str]) -> bool:
        if plan.operation in _APPLIED_BY[name] or (plan.pick and name in ("highest", "lowest")):
            return True
        if name == "difference" and plan.pick and plan.pick.minus:
            return True
        names = {name, *_ALSO_NAMED_BY.get(name, ())}
        return any(names & operators_in(label) for label in labels) or (
            name in ("mean", "median") and name in operators_in(self.caption)
        )

    def _uses(self, condition: Condition, plan: Plan, labels: list[str]) -> bool:
        if any(test.condition is condition for test in plan.selection.filters):
            return True
        question = self.matcher.question
        words = question.mask(condition.span)
        needed = words & question.number_mask or words
        if condition.is_certain:
            labels = [label for label in labels if _has_bound(label)]
        held = self.caption_mask if not condition.is_certain or _has_bound(self.caption) else 0
        for label in labels:
            held |= self.matcher.match(label).mask
        is_a_count = (
            not condition.is_certain and condition.high is None and condition.number == len(plan.selection.rows) > 1
        )
        return is_a_count or not needed & ~held

    def _excludes(self, selection: Selection, labels: list[str]) -> bool:
        applied = sum(test.kind == "except" for test in selection.filters)
        return applied == len(self.exclusions) or any(_EXCLUDING.search(label) for label in [*labels, self.caption])
