"""What a question wants done with a table."""

import re
from dataclasses import dataclass, replace
from datetime import date, timedelta
from typing import Literal

from rag_query.agents.table.readings import DATE, SCALED, scaled_amount
from rag_query.analysis.expectation import amounts_in, asks_yes_or_no
from rag_store.language.dates import find_dates, find_months
from rag_store.language.quantities import Quantity, parse_quantity
from rag_store.language.text import words

Operation = Literal[
    "lookup", "max", "min", "count", "sum", "mean", "difference", "ratio", "filter", "first", "next", "previous"
]

_HIGHEST = r"most recent(?:ly)?|highest|largest|greatest|biggest|most|maximum|max|peak|best|deepest|longest|heaviest|hottest|fastest|hardest|thickest|widest|tallest|strongest|latest|newest|oldest"
_LOWEST = r"lowest|smallest|least|fewest|minimum|min|worst|shortest|lightest|coldest|coolest|slowest|softest|thinnest|narrowest|weakest|shallowest|earliest|youngest"
_MORE = r"more|less|fewer|higher|lower|larger|smaller|bigger|greater|longer|shorter|deeper|heavier|lighter|better|worse|older|younger|hotter|faster|slower|thicker|thinner|later|earlier"
_CHANGE = r"rise|rose|drop(?:ped)?|fall|fell|gr[oe]w|increased?|decreased?|changed?|improved?|go (?:up|down)|went (?:up|down)|beat|exceed|outperform"
_NOT_A_RANK = r"(?<!at )(?<!\d )(?<!two )(?<!three )(?<!four )(?<!five )(?<!ten )"  # "at most", "the five biggest"
_OF_TWO = r"(?<=\bha[ds] the )"  # "which had the higher load"
_CUES: list[tuple[Operation, str]] = [
    ("ratio", r"\bratio (?:of|between)\b|\bhow many times(?= (?:as|\w+er|more)\b)|\bby what factor\b"),
    (
        "difference",
        rf"\b(?:difference|gap(?= between)|by how (?:much|many))\b|\bhow (?:much|many)(?: \w+){{0,2}}? (?:{_MORE})\b(?! than \d)"
        rf"|\bhow much did\b(?=.*\b(?:{_CHANGE})\b)"
        r"|\bhow (?:long|much time|many (?:seconds|minutes|hours|days))(?: (?:passed|elapsed|went by|was there|was it))? (?=between\b)",
    ),
    ("next", r"\b(?:followed|came (?:next |right |just )?after|next (?=\w* ?after\b))"),
    ("previous", r"\b(?:preceded|came (?:right |just )?before)\b"),
    ("mean", r"\b(?:on average|average|mean)\b"),
    ("sum", r"\b(?:in total|in all|total|sum|combined|altogether|together|add up|adding)\b"),
    ("max", rf"{_NOT_A_RANK}\b(?:{_HIGHEST})\b(?! \w+ly\b| likely| probable)"),
    ("min", rf"{_NOT_A_RANK}\b(?:{_LOWEST})\b"),
    ("max", rf"{_OF_TWO}(?:higher|larger|greater|bigger|better)\b(?!.* than )"),
    ("min", rf"{_OF_TWO}(?:lower|smaller|worse)\b(?!.* than )"),
]
# These may as well be part of a label, or of the question's own wording, as ask for an operation.
_WEAK_CUES = re.compile(r"total|in total|in all|combined|mean|average|peak|ratio of|m(?:ax|in)(?:imum)?|latest|gap")
_COMPARATORS = {
    r"at least|no less than": ">=",
    r"at most|no more than": "<=",
    r"(?:more|greater|higher|larger|longer|deeper|heavier|better) than|above|over|exceed(?:s|ed|ing)?|>": ">",
    r"(?:less|fewer|lower|smaller|shorter|worse) than|below|under|<": "<",
}
_NOUN = r"(?!(?:is|was|are|were|did|do|does|has|had|have|of|in|on|at|for|an?|that|which|who|around|gave|got|held|\w+[^\We]ed)\b)\w[\w'’-]*"
_NOUNS = rf"{_NOUN}(?: {_NOUN}){{0,2}}"
_WHICH = re.compile(
    rf"(?:^|[,:.] |^\w+ )which(?: of(?: the)?| (?:type|kind) of)? (?:\w+ed )?({_NOUNS}|(?=ha[ds] |was |is ))"
    rf"|^(?:at|in|on|for) what ({_NOUNS})|(?:^|, )(who|where|when)\b(?= (?:is|was|were|did|had|has)\b[^,]*$)"
)
# "What was the speed in the run with the highest load?"
_AT_THE_EXTREME = re.compile(
    r"\b(?:(?:in|at|for|of|on) the (?:\w+ ){1,2}(?:with|that|which|whose|where|when)|when|where|at(?= the))\b"
)
_UNSUPPORTED = re.compile(r"\b(?:second (?:most|\w+est)|per ?cent(?:age)? (?:change|increase|decrease)|by what per)")
_WANTS_A_REASON = re.compile(r"(?:^|, )(?:why|what caused|how (?:did|was|were|does|do|is))\b")


@dataclass(frozen=True)
class Condition:
    """A bound on a date has the unit DATE, and its number is the day number."""

    comparator: str
    bound: Quantity


@dataclass(frozen=True)
class Request:
    """`subject` is the question without the words of the operation; `which` is the noun whose name is wanted.

    `shown` asks for another value in the record that the operation picks. A look-up's labels must say its `owed` words.
    """

    operation: Operation
    subject: str
    cue: str = ""
    which: str | None = None
    counted: str = ""
    condition: Condition | None = None
    shown: str = ""
    owed: str = ""
    measured: str = ""  # the "cracks" of "the most cracks"
    is_over_a_span: bool = False


def requests_of(question: str) -> list[Request]:
    """Every reading, the plain look-up last: "maximum weight" may be an operation or a row's own label."""
    asked = question.lower()
    if _UNSUPPORTED.search(asked) or _WANTS_A_REASON.search(asked) or asks_yes_or_no(question):
        return []
    counted = re.search(rf"\bhow many(?: of(?: the)?)? ({_NOUNS})", asked)
    lookup = Request(
        "lookup",
        question,
        which=next((match[match.lastindex or 0] for match in _WHICH.finditer(asked)), None),
        counted=counted[1] if counted else "",
        is_over_a_span=bool(re.search(r"\bfrom .{1,25} (?:to|through|until) |\bbetween .{1,25} and ", asked)),
    )
    condition, subject = _condition(question)
    cues = [(operation, match) for operation, cue in _CUES for match in re.finditer(cue, subject, re.IGNORECASE)]
    owed = " ".join(match[0] for _, match in cues if not _WEAK_CUES.fullmatch(match[0].lower()))
    owed += " median" * ("median" in words(asked))  # we work none out, but a column may hold one
    base = replace(lookup, subject=subject, condition=condition)
    requests = [request for operation, match in cues for request in _operating(base, operation, match, owed)]
    if counted and (condition or not owed):
        requests.append(replace(base, operation="count", which=None))
    elif condition and not cues:
        is_first = re.search(r"\bfirst\b", asked)
        rest = re.sub(r"(?i)\bfirst\b", " ", subject)
        requests.append(
            replace(base, operation="first" if is_first else "filter", subject=rest, which=base.which or "")
        )
    # A bound may be a label's own words, "over 65", and then the labels must hold its number.
    bound = " ".join(word for word in words(question) if word[0].isdigit() and word not in words(subject))
    return [*requests, replace(lookup, owed=f"{owed} {bound}".strip())]


def _operating(base: Request, operation: Operation, cue: re.Match[str], owed: str) -> list[Request]:
    said, before, after = cue[0].lower().strip(), base.subject[: cue.start()], base.subject[cue.end() :]
    # "Deepest" and "how much deeper" also say which quantity is meant, and the thesaurus knows.
    kept = cue[0] if operation in ("max", "min") else re.sub(r"(?i)\b(?:difference|gap)\b", " ", cue[0])
    kept = re.sub(
        r"(?i)\b(?:most|least|best|worst|m(?:ax|in)(?:imum)?|peak|recent(?:ly)?|(?:high|low|larg|small|great|bigg|few|lat|new|earli)(?:est|er)|more|less|better|worse)\b",
        " ",
        kept,
    )
    rest = f"{before} {kept if operation in ('max', 'min', 'difference') else ''} {after}"
    if operation in ("difference", "ratio"):
        rest = re.sub(rf"(?i)\b(?:{_CHANGE}|compared?|passed|elapsed|went by)\b", " ", rest)
    if operation == "sum":
        rest = re.sub(r"(?i)\b(?:together|adding|add up)\b", " ", rest)
    others = (
        ""
        if operation not in ("max", "min", "sum", "mean")
        else re.sub(r"(?i)together|adding|add up", "", owed.replace(cue[0], "", 1))
    )
    if said in ("total", "combined", "mean"):  # as an adjective, it asks for an operation only on the noun that follows
        others += " " + " ".join(after.split()[:1])
    request = replace(base, operation=operation, subject=rest, cue=said, owed=others.strip())
    if said in ("most", "least", "fewest"):
        request = replace(request, measured=" ".join(after.split()[:2]))
    if operation not in ("max", "min") or base.which is not None:
        return [request]
    links = [link for link in _AT_THE_EXTREME.finditer(before.lower()) if link.start()]
    if not links:
        return [] if base.counted else [request]
    shown, inner = before[: links[-1].start()], rest[links[-1].start() :]
    return [replace(request, subject=inner, shown=shown, counted="")]


def _condition(question: str) -> tuple[Condition | None, str]:
    """A bound on the values, and the question without it."""
    question = re.sub(r"(?i)\bzero\b", "0", question)
    question = re.sub(r"(?<=\d)( ?[^\W\d]+) an? (year|day|hour|minute|second)\b", r"\1 per \2", question)
    for spellings, comparator in _COMPARATORS.items():
        if match := re.search(rf"(?i)(?<!\w)(?:{spellings}) ?([$€£]?)(?=[-−]?\d)", question):
            if (scaled := SCALED.match(question, match.start(1))) and (amount := scaled_amount(scaled)):
                return Condition(comparator, amount), question[: match.start()] + question[scaled.end() :]
            end = next((end for start, end, _ in amounts_in(question) if start == match.end()), match.end())
            if (bound := parse_quantity(match[1] + question[match.end() : end], ".")) and bound.number is not None:
                return Condition(comparator, bound), question[: match.start()] + question[end:]
    if match := re.search(r"(?i)\b(?:had|have|has|with|gave|showed) (?:no|0)\b(?!\.| ?ppm)", question):
        return Condition("=", Quantity(0)), question[: match.start()] + question[match.end() :]
    if re.search(r"(?i)\b(?:how many|which)\b", question):
        for match in re.finditer(r"(?i)\b(before|after|since) ", question):
            if period := _period(question[match.end() :]):
                end, first, last = period
                comparator, day = {"before": ("<", first), "after": (">", last), "since": (">=", first)}[
                    match[1].lower()
                ]
                rest = question[: match.start()] + question[match.end() + end :]
                return Condition(comparator, Quantity(day.toordinal(), DATE)), rest
    return None, question


def _period(text: str) -> tuple[int, date, date] | None:
    """Where the day, month or year that opens the text ends, and its first and last day."""
    for mention in find_dates(text):
        if mention.start == 0 and len(mention.readings) == 1:
            return mention.end, mention.readings[0], mention.readings[0]
    for start, end, first in find_months(text):
        if start == 0:
            return end, first, (first + timedelta(31)).replace(day=1) - timedelta(1)
    year = re.match(r"(?:19|20)\d\d\b(?! ?(?:h|hours|rpm|cycles|km)\b)", text)
    return (4, date(int(year[0]), 1, 1), date(int(year[0]), 12, 31)) if year else None
