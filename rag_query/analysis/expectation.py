"""What kind of thing a question asks for, and where a text has things of that kind."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from rag_store.language.dates import find_dates
from rag_store.language.units import parse_unit, to_base

Kind = Literal["anything", "name", "number", "quantity", "money", "year", "time"]

_LENGTH, _TIME, _MASS, _FORCE, _RATE = "m", "s", "kg", "N", "Hz rpm"
# A unit or two of each dimension that may answer; an empty string is any quantity.
_ADJECTIVES = {
    "deep|thick|wide|tall|thin": _LENGTH,
    "far|long": f"{_LENGTH} {_TIME} cycles revolutions",
    "old": _TIME,
    "heavy": f"{_MASS} {_FORCE}",
    "fast|quickly": f"m/s {_RATE}",
    "hot|cold|warm": "°C",
    "tight": "Nm",
    "big|large|small|high|low": "",
}
_NOUNS = {
    "gap|depth|diameter|thickness|clearance|backlash|distance|width|height|radius|float|runout|offset|roughness": _LENGTH,
    "weight|mass": f"{_MASS} {_FORCE}",
    "load|force": f"{_FORCE} {_MASS} % W Nm",
    "speed|velocity": f"m/s {_RATE}",
    "frequency": _RATE,
    "temperature": "°C",
    "pressure|stress|strength": f"Pa {_FORCE}",
    "torque|energy": "Nm",
    "voltage": "V",
    "current": "A",
    "power": "W",
    "hardness": "HV HRC HRB HB",
    "viscosity": "cSt cP",
    "duration|life": f"{_TIME} cycles revolutions {_LENGTH}",
    "percentage|share|proportion|accuracy|efficiency|availability": "%",
    "angle": "degree",
    "rate|limit|volume|capacity|reading": "",
}
_NUMBER_WORD = (
    r"(?:zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|(?:thir|four|fif|six|seven|eigh|nine)teen"
    r"|(?:twen|thir|for|fif|six|seven|eigh|nine)ty(?:-\w+)?|twice)"
)
_DIGITS = r"[-−]?\d+(?:[.,/]\d+)*(?: ?[×x] ?10\^-?\d+)?"
_NUMBER = re.compile(
    rf"(?i)(?<![\w.^/\[-])(?:{_DIGITS}|{_NUMBER_WORD}\b)(?:(?: ?[-–] ?| to ){_DIGITS})?(?: (?:thousand|million|billion))?"
)
_NUMBERING = re.compile(
    r"\d+(?:\.\d+)*\.? +(?=[A-Z])|(?i:\b(?:table|figure|fig\.|paragraphs?|section|appendix|page)) [\d.-]+"
)
_UNIT_WORDS = re.compile(r"[ -]?(° ?[CF]|[^\W\d][\w/·]*|%|°)(?:[ -](per \w+|\w+))?")
_MONEY = re.compile(
    r"(?:[$€£]|\b(?:USD|EUR|GBP) ?)\d[\d,.]*\d?(?: ?(?:[kKmM]\b|million|billion))?|\d[\d,.]* (?:million )?(?:dollars|euros|pounds sterling)"
)
_CLOCK = re.compile(r"\b\d{1,2}:\d\d(?::\d\d)?(?: ?[AP]M)?")
_YEAR = re.compile(r"(?:\b[A-Z][a-z]{2,8} )?\b(?:19|20)\d\d\b")
_HEAD = re.compile(
    r"(?i)\b(?:what|which)(?: (?:is|was|are|were) (?:the|its))?(?: (?:kind|type|sort) of| of the)? (?!(?:do|does|did)\b)(.+?)"
    r"(?=[,?]|$| (?:is|was|are|were|did|do|does|has|had|have|gave|made|took|held|built|of|in|for|on|at|to|by|when|that|where|after|before|between|\w+ed(?= (?:the|on|in|at|for|by)\b))\b)"
)


@dataclass(frozen=True)
class Expectation:
    """`head` is the noun phrase asked for; `dimensions` are SI base units, any of which may answer."""

    kind: Kind
    head: str = ""
    dimensions: frozenset[str] = frozenset()
    is_count: bool = False
    adjective: str = ""  # the "wide" of "how wide"

    @property
    def is_open(self) -> bool:
        """Whether no pattern can find the possible answers, so that the reader alone must."""
        return self.kind in ("anything", "name")

    @property
    def wants_designation(self) -> bool:
        return bool(
            re.search(
                r"\b(?:model|number|code|standard|grade|registration|serial|id|version|release|construction)$",
                self.head,
            )
        )

    @property
    def wants_proper_name(self) -> bool:
        return bool(
            re.search(r"\b(?:company|firm|organi[sz]ation|manufacturer|supplier|laboratory|depot|brand)$", self.head)
        )

    def designations(self, text: str) -> list[tuple[int, int]]:
        """Asked "which sensor", a text may say "sensor 2"; asked "which batch", "batch KL-77"."""
        noun = re.escape(self.head.split()[-1].removesuffix("s")) if self.head else "(?!)"
        pattern = rf"(?i:\b{noun})(?: number| no\.| (?:designated|marked|labell?ed|identified)(?: as)?)?,? \(?(?:(?P<id>[A-Z]+-?\d[\w-]*|[A-Z]-[A-Z]+)|\d{{1,2}}\b(?![.,]\d))"
        return [match.span("id") if match["id"] else match.span() for match in re.finditer(pattern, text)]

    def spans(self, text: str) -> list[tuple[int, int]]:
        if self.kind == "money":
            return [match.span() for match in _MONEY.finditer(text)]
        if self.kind == "year":
            return [(match.end() - 4, match.end()) for match in _YEAR.finditer(text)]
        apart = [(mention.start, mention.end) for mention in find_dates(text)]
        apart += [match.span() for match in _NUMBERING.finditer(text) if not (match.start() and match[0][0].isdigit())]
        amounts = [one for one in amounts_in(text) if not any(a <= one[0] and one[1] <= b for a, b in apart)]
        if self.kind == "time":
            times = [(mention.start, mention.end) for mention in find_dates(text)]
            times += [match.span() for pattern in (_CLOCK, _YEAR) for match in pattern.finditer(text)]
            return times + [(start, end) for start, end, base in amounts if base in ("s", "cycles")]
        if self.kind == "number":
            # The 4 of "pad 4" is a name, and no count of pads.
            names = {match.end() for match in re.finditer(rf"(?i)\b{re.escape(self.head.removesuffix('s'))} ", text)}
            return [(start, end) for start, end, base in amounts if not (self.is_count and (base or start in names))]
        # Next to its own noun, a number may go without a unit: "the hardness was 61".
        is_named = bool(self.head) and self.head.split()[-1] in text.lower() and len(amounts) == 1
        return [
            (start, end)
            for start, end, base in amounts
            if (base in self.dimensions or not self.dimensions if base else is_named and not parse_unit(self.head))
        ]


def amounts_in(text: str) -> Iterator[tuple[int, int, str | None]]:
    """(start, end, SI base unit) of each number or range, with its unit if it has one."""
    for number in _NUMBER.finditer(text):
        end, unit = number.end(), None
        if following := _UNIT_WORDS.match(text, end):
            if following[2] and (
                unit := parse_unit(
                    f"{following[1]} {following[2]}".replace(" per ", "/")
                    if following[2].startswith("per ")
                    else f"{following[1]} {following[2]}"
                )
            ):
                end = following.end()
            elif (following[1] != "in" or not following[2]) and (unit := parse_unit(following[1])):
                end = following.end(1)
        if unit or not text[end : end + 1].isalpha():
            yield number.start(), end, to_base(1, unit)[1] if unit else None


def asks_yes_or_no(question: str) -> bool:
    opening = re.match(r"(?i)(?:[^,]*, )?(?:is|are|was|were|do|does|did|has|have|had)\b", question)
    return bool(opening) and not re.search(r"(?i) or |\b(?:what|which|how|who)\b", question)


def expectation_of(question: str) -> Expectation:
    asked = question.lower()
    head = match[1] if (match := _HEAD.search(asked)) else ""
    if re.search(r"\b(?:cost|price|dollar)\b", head) or re.search(
        r"\b(?:how much|what)\b.*\b(?:cost|paid|pay|spen[dt])\b", asked
    ):
        return Expectation("money", "cost")
    if re.search(r"\b(?:how much|what)\b.*\bweigh\b", asked):
        return _quantity("", _NOUNS["weight|mass"])
    if counted := re.search(r"\bhow (?:many|much)\b ?(?!(?:of|did|was|were|is|are|do|does)\b)(\w+)?", asked):
        unit = parse_unit(counted[1] or "") or ("much" in counted[0] and _units_of_noun(counted[1] or ""))
        return (
            _quantity(counted[1], unit)
            if unit
            else Expectation(
                "number",
                counted[1] or "",
                is_count="many" in counted[0]
                and bool(counted[1])
                and not re.match(r"times|\w+er$|more|less|points|percent", counted[1]),
            )
        )
    if re.search(r"\bhow (?:many|much)\b", asked):
        return Expectation("number")
    for adjectives, fitting in _ADJECTIVES.items():
        if match := re.search(rf"\bhow ({adjectives})\b", asked):
            return replace(_quantity("", fitting), adjective=match[1])
    if re.match(r"(?:.*, )?who\b", asked):
        return Expectation("name")
    if head.endswith("year"):
        return Expectation("year")
    if re.match(r"(?:.*, )?when (?:did|was|were|is|will|does)\b", asked) or re.search(r"\b(?:date|day|time)$", head):
        return Expectation("time")
    if re.match(r"(?:thinn|thick|deep|wid|narrow)est ", head):
        return _quantity(head, _LENGTH)
    units = _units_of_noun(re.sub(r" (?:rating|value|level|setting|measured|recorded|found)$", "", head))
    return Expectation("anything", head) if units is None else _quantity(head, units)


def _units_of_noun(phrase: str) -> str | None:
    """A "speed limit" is a speed."""
    found = next((units for nouns, units in _NOUNS.items() if re.search(rf"\b(?:{nouns})s?$", phrase)), None)
    return (
        _units_of_noun(phrase.rpartition(" ")[0]) or ""
        if found == "" and phrase.endswith(("limit", "reading"))
        else found
    )


def _quantity(head: str, units: str) -> Expectation:
    return Expectation("quantity", head, frozenset(to_base(1, parse_unit(unit) or unit)[1] for unit in units.split()))
