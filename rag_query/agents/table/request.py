"""What a question wants done with a table."""

import re
from dataclasses import dataclass
from typing import Literal

from rag_query.analysis.expectation import amounts_in
from rag_store.quantities import Quantity, parse_quantity

Operation = Literal["lookup", "max", "min", "count", "sum", "mean", "difference", "ratio", "filter", "first"]

_HIGHEST = r"highest|largest|greatest|biggest|most|maximum|max|best|deepest|longest|heaviest|hottest|fastest|hardest|thickest|widest|latest|newest"
_LOWEST = r"lowest|smallest|least|fewest|minimum|min|shortest|lightest|coldest|coolest|slowest|softest|thinnest|shallowest|earliest|oldest"
_CUES: list[tuple[Operation, str]] = [
    ("ratio", r"\bratio (?:of|between)\b|\bhow many times\b|\bby what factor\b"),
    (
        "difference",
        r"\bdifference\b|\bby how (?:much|many)\b"
        r"|\bhow (?:much|many)(?: \w+){0,2}? (?:more|less|fewer|higher|lower|larger|smaller|greater|longer|shorter|deeper|heavier|better|worse)\b(?! than \d)"
        r"|\bhow much did\b(?=.*\b(?:rise|drop|fall|grow|increase|decrease|change)\b)",
    ),
    ("mean", r"\b(?:average|mean)\b"),
    ("sum", r"\b(?:total|sum|combined|altogether|together|add up|adding)\b"),
    ("max", rf"(?<!at )\b(?:{_HIGHEST})\b"),
    ("min", rf"(?<!at )\b(?:{_LOWEST})\b"),
]
_COMPARATORS = {
    r"at least|no less than": ">=",
    r"at most|no more than": "<=",
    r"(?:more|greater|higher|larger|longer|deeper|better) than|above|over|exceed(?:s|ed|ing)?|>": ">",
    r"(?:less|fewer|lower|smaller|shorter|worse) than|below|under|<": "<",
}
_WHICH = re.compile(
    r"(?:^|[,:.] |^\w+ )which(?: of(?: the)?)? (\w[\w-]*(?: (?!(?:is|was|are|were|did|do|does|has|had|have|of|in|on|at|for|gave|\w+ed)\b)\w[\w-]*){0,2})|(?:^|, )(who|where|when)\b(?= (?:is|was|were|did|had|has)\b)"
)
# No plan does these yet, and a look-up in their place would give a wrong cell.
_UNSUPPORTED = re.compile(
    r"\b(?:followed|preceded|next after|most recently|median|between the first and|per ?cent(?:age)? (?:of the|change))\b"
)
_WANTS_A_REASON = re.compile(r"(?:^|, )(?:why|what caused|how (?:did|was|were|does|do|is))\b")
# These say what to do with the values, and name nothing in the table.
_VERBS = r"\b(?:rise|rose|drop(?:ped)?|fall|fell|gr[oe]w|increased?|decreased?|changed?|compared?|first)\b"


@dataclass(frozen=True)
class Condition:
    comparator: str
    bound: Quantity


@dataclass(frozen=True)
class Request:
    """`subject` is the question without the words of the operation; `which` is the noun whose name is wanted."""

    operation: Operation
    subject: str
    cue: str = ""
    which: str | None = None
    counted: str = ""
    condition: Condition | None = None


def requests_of(question: str) -> list[Request]:
    """The readings to try, the plain look-up last: "maximum weight" may be an operation or a row's own label."""
    asked = question.lower()
    which = next(
        (match[1] or match[2] for match in _WHICH.finditer(asked) if not (match[2] and "," in asked[match.end() :])),
        None,
    )
    condition, subject = _condition(question)
    operation, cue = next(
        ((name, match[0]) for name, cues in _CUES if (match := re.search(cues, subject.lower()))), (None, "")
    )
    counted = re.search(
        r"\bhow many(?: of(?: the)?)? (\w[\w-]*(?: (?!(?:is|was|are|were|did|do|does|has|had|have|of|in|on|at)\b)\w[\w-]*){0,2})",
        asked,
    )
    rest = re.sub(
        rf"(?i){_VERBS}",
        " ",
        re.sub(re.escape(cue), " ", subject, count=1, flags=re.I) if cue and not cue.startswith("how m") else subject,
    )
    if cue.startswith("how m"):
        rest = re.sub(rf"(?i)\b{cue.split()[-1]}\b", " ", rest)
    if _UNSUPPORTED.search(asked) or _WANTS_A_REASON.search(asked):
        return []
    lookup = Request("lookup", question, which=which, counted=counted[1] if counted else "")
    if operation in ("difference", "ratio"):
        return [Request(operation, rest, cue), *([lookup] if cue == "ratio of" else [])]
    if counted and (condition or operation not in ("sum", "mean")):
        return [Request("count", subject, "", None, counted[1], condition), *([] if condition else [lookup])]
    if operation:
        return [Request(operation, rest, cue, which, "", condition), *([] if condition else [lookup])]
    if condition:
        return [Request("first" if re.search(r"\bfirst\b", asked) else "filter", rest, "", which or "", "", condition)]
    return [lookup]


def _condition(question: str) -> tuple[Condition | None, str]:
    """A bound on the values, and the question without it."""
    question = re.sub(r"(?i)\bzero\b", "0", question)
    for words, comparator in _COMPARATORS.items():
        if match := re.search(rf"(?i)(?<!\w)(?:{words}) ?(?=[-−]?\d)", question):
            end = next((end for start, end, _ in amounts_in(question) if start == match.end()), match.end())
            if (bound := parse_quantity(question[match.end() : end], ".")) and bound.number is not None:
                return Condition(comparator, bound), question[: match.start()] + question[end:]
    if match := re.search(r"(?i)\b(?:had|have|has|with|gave|showed) (?:no|0)\b", question):
        return Condition("=", Quantity(0)), question[: match.start()] + question[match.end() :]
    return None, question
