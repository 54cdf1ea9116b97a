"""The part of a question that has a grammar: bounds on values, exclusions, and operators that it names."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, timedelta
from typing import Literal

from rag_store.language.dates import find_dates, find_months
from rag_store.language.units import parse_unit

DATE = "date"  # in place of a unit; the number is then a day number
SCALES = {"k": 1e3, "thousand": 1e3, "million": 1e6, "m": 1e6, "bn": 1e9, "billion": 1e9}
NUMBER_WORDS = "zero one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905

Comparator = Literal["<", "<=", ">", ">=", "between", "outside"]
Span = tuple[int, int]

_MORE = "more|greater|higher|larger|bigger|longer|deeper|heavier|hotter|faster|taller|thicker|wider|older|later"
_LESS = "less|fewer|lower|smaller|shorter|lighter|colder|cooler|slower|thinner|younger|earlier"
# Each spelling, and whether it can only be a bound: "under 5 kN" and "after 500 h" may also name a test point.
_BEFORE_AMOUNT: list[tuple[str, Comparator, bool]] = [
    (r"at least|at or above|a minimum of|(?:greater than or equal to|>=|≥)", ">=", True),
    (r"at most|at or below|(?:less than or equal to|<=|≤)", "<=", True),
    (rf"(?:{_MORE})(?: \w+){{0,2}}? th[ae]n|above|exceed(?:s|ed|ing)?|in excess of|beyond|>", ">", True),
    (rf"(?:{_LESS})(?: \w+){{0,2}}? th[ae]n|below|<", "<", True),
    (r"over|after|past", ">", False),
    (r"under|before|prior to", "<", False),
    (r"since|reach(?:ed|es)?|hit", ">=", False),
    (r"up to|until|within", "<=", False),
]
_AFTER_AMOUNT = re.compile(
    rf"(?: \w+)? (?:or|and) (?:({_MORE}|above|over|up|after)|{_LESS}|below|under|before)\b(?! than| ?\d)|(\+)(?![\d/])"
)
_OPPOSITE: dict[Comparator, Comparator] = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "between": "outside"}
_NEGATED = re.compile(
    r"(?:\b(never)|\bnot|n['’]?t(?<![aeiu]nt)|\bno)(?: (?:ever|go|went|got|get|rose|rise|f[ae]ll|drop\w*|ha[dv]e?|been))* $"
)
_AMOUNT = re.compile(
    rf"(?P<currency>[$€£])? ?(?P<number>[-−]?(?:\d{{1,3}}(?:,\d{{3}})+|\d*\.?\d+)(?:\.\d+)?|(?:{'|'.join(NUMBER_WORDS)})\b)"
    r"(?P<clock>(?::[0-5]\d){1,2}(?:\.\d+)?)?(?:st|nd|rd|th)?(?: ?(?P<scale>thousand|million|billion|bn|k|(?(currency)m|(?!)))\b)?"
)
_UNIT = re.compile(r" ?(%|° ?[CcFf]\b|°|[^\W\d][\w/·]*)( (?:per |an? )?[^\W\d]+)?")
_TYPED_UNITS = {"kn": "kN", "mpa": "MPa", "kpa": "kPa", "kw": "kW", "mw": "MW", "c": "°C", "n": "N", "v": "V"}
_EXCLUSION = re.compile(
    r"\b(?:apart from|aside from|other than|except(?: for)?|excluding|excl\b\.?|besides?|ignoring|leaving out|omitting"
    r"|not (?:counting|including)) ((?:(?! (?:wh\w+|how|is|was|did|ha[sd])\b)[^,;?])+)"
)
# Each operator with the words that bind an answer to it, and the words that only make it worth trying.
_OPERATORS = {
    "median": ("median", "middle"),
    "mean": ("average|avg", "mean|averaged?s?|ave?|typical(?:ly)?"),
    "sum": ("sum of", "sum|totals?|totall?ed|combined|altogether|together|add(?:ed|ing)?|overall|cumulative|plus|and|both|all|aggregate"),
    "percent_change": (r"(?:per ?cent(?:age)?|pct|%) ?(?:change|increase|decrease|growth|drop|rise|reduction)", "growth|grow|yoy"),
    "percent": ("(?!)", "per ?cent(?:ages?)?|pct|%|proportion|share|fraction|portion|margin"),
    "ratio": ("ratio (?:of|between)", "ratio|times|factor|divided|proportion|fraction|relative|per|multiple"),
    "difference": ("difference", rf"diff\w*|gap|delta|changed?s?|than|vs|versus|minus|between|from|compared?|range|spread|increased?|decreased?|drop(?:ped)?|r[io]se|f[ae]ll|gr[eo]w(?:th)?|gain(?:ed)?|los[est]s?|improve\w*|reduc\w+|decline\w*|varia\w+|movement|exceed\w*|much|far|margin|extra|beat|long|up|down|apart|{_MORE}|{_LESS}"),
    "highest": ("highest|largest|greatest|biggest", r"max(?:imum)?|peak|high|top|upper"),
    "lowest": ("lowest|smallest|fewest", r"min(?:imum)?|low|least|bottom"),
    "extreme": ("(?!)", rf"\w{{2,}}est(?<!test)(?<!interest)|latest|most(?:ly)?|best|worst|better|worse|first|last|recent\w*|main|dominant|common\w*|often|frequent\w*|w[io]n\w*|or|\w{{3,}}er(?= than)|{_MORE}|{_LESS}"),
    "order": ("(?!)", r"order(?:ed)?|rank(?:ed)?|sort(?:ed)?|ascending|descending"),
    "each": ("(?!)", r"each|per|by|breakdown"),
    "after": ("(?!)", r"after|next|follow\w*|below|under|behind|since|succe\w+|later|subsequent\w*"),
    "before": ("(?!)", r"before|previous\w*|prior|preced\w+|above|ahead|until|earlier"),
    "same": ("(?!)", r"same|tied?|equal|also|as \w+ as|other|else"),
    "than": ("(?!)", r"th[ae]n|exceed\w*|above|below|over|under|outside|out of|within|beat|increased?|decreased?|r[io]se|f[ae]ll|dropped"),
    "not": ("(?!)", r"not|no|non|never|without|\w+n['’]t|didnt|wasnt|none|zero|outside"),
}  # fmt: skip
_OPERATOR_PATTERNS = {
    name: re.compile(rf"(?<![a-z])(?:({binding})|{hinting})(?![a-z])")
    for name, (binding, hinting) in _OPERATORS.items()
}
OPERATOR_NAMES = tuple(_OPERATORS)


@dataclass(frozen=True)
class Condition:
    """A bound on values. A range also has `high`. `always` is for "never exceeded": it holds of a whole series.

    Unless `is_certain`, its words may as well name one value. `scale` is the million of "5 million".
    """

    comparator: Comparator
    number: float
    unit: str | None
    span: Span
    high: float | None = None
    scale: float = 1.0
    is_certain: bool = True
    always: bool = False


@dataclass(frozen=True)
class Operator:
    """An answer must apply a `binding` operator, or come from labels that name it."""

    name: str
    span: Span
    binding: bool


@dataclass(frozen=True)
class Operations:
    """Spans are character offsets in the parsed text. An exclusion's covers the words that say what is left out."""

    conditions: tuple[Condition, ...] = ()
    exclusions: tuple[Span, ...] = ()
    operators: tuple[Operator, ...] = ()


@dataclass(frozen=True)
class _Amount:
    """A month stands for all of its days, from `first` to `last`."""

    first: float
    last: float
    unit: str | None
    scale: float
    end: int


def parse_operations(text: str) -> Operations:
    """Return the conditions, exclusions and operators of a question."""
    lowered = "".join(character.lower()[0] for character in text)
    conditions: list[Condition] = []
    for condition in [*_ranges(text, lowered), *_bounds(text, lowered)]:
        if not any(_overlap(condition.span, other.span) for other in conditions):
            conditions.append(_with_negation(condition, lowered))
    exclusions = list(_EXCLUSION.finditer(lowered))
    taken = [condition.span for condition in conditions if condition.is_certain and condition.high is None]
    taken += [(match.start(), match.start(1)) for match in exclusions]
    operators = [found for found in find_operators(lowered) if not any(_overlap(found.span, span) for span in taken)]
    return Operations(tuple(conditions), tuple(match.span(1) for match in exclusions), tuple(operators))


def find_operators(lowered: str) -> list[Operator]:
    """Return the operators that a lower-case text names or hints at."""
    return [
        Operator(name, match.span(), bool(match[1]))
        for name, pattern in _OPERATOR_PATTERNS.items()
        for match in pattern.finditer(lowered)
    ]


def _overlap(first: Span, second: Span) -> bool:
    return first[0] < second[1] and second[0] < first[1]


def _ranges(text: str, lowered: str) -> Iterator[Condition]:
    for opening in re.finditer(r"\b(?:between|from|range(?: of)?|within) ", lowered):
        low = _amount(text, lowered, opening.end())
        joint = re.compile(r" (?:and|to|through|until|&) | ?[-–] ?").match(lowered, low.end) if low else None
        if low and joint and (high := _amount(text, lowered, joint.end())):
            first, last = min(low.first, high.first), max(low.last, high.last)
            span = opening.start(), high.end
            yield Condition("between", first, high.unit or low.unit, span, last, high.scale, is_certain=False)


def _bounds(text: str, lowered: str) -> Iterator[Condition]:
    for number in re.finditer(r"(?<![\w.,])[$€£]?\d", lowered):
        if (amount := _amount(text, lowered, number.start())) and (tail := _AFTER_AMOUNT.match(lowered, amount.end)):
            yield _bound(">=" if tail[1] or tail[2] else "<=", amount, (number.start(), tail.end()), True)
    for spelling, comparator, is_certain in _BEFORE_AMOUNT:
        for opening in re.finditer(rf"(?<![a-z])(?:{spelling}) ?(?:the year |an? (?=\d))?", lowered):
            if amount := _amount(text, lowered, opening.end()):
                yield _bound(comparator, amount, (opening.start(), amount.end), is_certain)
    for sign in re.finditer(r"\b(?:(negative)|positive)\b", lowered):
        if not re.search(r"(?:false|true) $", lowered[: sign.start()]):
            yield Condition("<" if sign[1] else ">", 0, None, sign.span(), is_certain=False)


def _bound(comparator: Comparator, amount: _Amount, span: Span, is_certain: bool) -> Condition:
    number = amount.last if comparator in (">", "<=") else amount.first
    return Condition(comparator, number, amount.unit, span, scale=amount.scale, is_certain=is_certain)


def _with_negation(condition: Condition, lowered: str) -> Condition:
    if not (negation := _NEGATED.search(lowered[: condition.span[0]])):
        return condition
    opposite, span = _OPPOSITE[condition.comparator], (negation.start(), condition.span[1])
    return replace(condition, comparator=opposite, span=span, is_certain=True, always=bool(negation[1]))


def _amount(text: str, lowered: str, start: int) -> _Amount | None:
    """Return the date, or the number with its unit, that begins at `start`."""
    if period := _period(lowered[start : start + 30]):
        return _Amount(period[0].toordinal(), period[1].toordinal(), DATE, 1.0, start + period[2])
    if not (match := _AMOUNT.match(lowered, start)):
        return None
    digits = match["number"].replace(",", "").replace("−", "-")
    if digits.count(".") > 1:
        return None
    number = float(NUMBER_WORDS.index(digits) if digits in NUMBER_WORDS else digits)
    for part in (match["clock"] or "").split(":")[1:]:
        number = 60 * number + float(part)
    unit, end = (match["currency"], match.end()) if match["currency"] else _unit(text, match.end())
    return _Amount(number, number, unit, SCALES.get(match["scale"], 1.0), end)


def _unit(text: str, start: int) -> tuple[str | None, int]:
    if not (match := _UNIT.match(text, start)) or match[1].strip() in ("in", "a", "at"):
        return None, start
    if match[2] and (unit := parse_unit(re.sub(r" (?:per|an?) ", "/", match[0].strip()))):
        return unit, match.end()
    unit = parse_unit(_TYPED_UNITS.get(match[1].strip().lower(), match[1]))
    return unit, match.end(1) if unit else start


def _period(text: str) -> tuple[date, date, int] | None:
    """Return the first and last day of the day or month that opens the text, and where it ends."""
    for mention in find_dates(text):
        if mention.start == 0 and len(mention.readings) == 1:
            return mention.readings[0], mention.readings[0], mention.end
    for start, end, first in find_months(text):
        if start == 0:
            return first, (first + timedelta(31)).replace(day=1) - timedelta(1), end
    return None
