"""The part that failed: the one that the report's results most often say so of."""

import re
from collections import defaultdict
from collections.abc import Iterator

from rag_assets.pipeline.facts.claims import Claim, field_value, is_digest
from rag_store.language.statements import Statement
from rag_store.language.text import STOPWORDS, stem, stems
from rag_store.language.vocabulary import Vocabulary
from rag_store.records import Chunk

_NOT_IN_A_NAME = "|".join(
    sorted(
        STOPWORDS - {"s", "a"}
        | {
            "due",
            "near",
            "within",
            "following",
            "resulting",
            "causing",
            "since",
            "without",
            "initially",
            "subsequently",
            "finally",
            "later",
            "eventually",
            "suddenly",
            "found",
            "showed",
            "revealed",
            "led",
            "occurred",
            "caused",
            "resulted",
            "began",
            "became",
            "broke",
            "burst",
            "failed",
            "fractured",
            "ruptured",
            "parted",
            "seized",
            "backing",
            "a",
            "one",
            "two",
            "three",
            "four",
            "several",
        }
    )
)
_WORD = rf"(?!(?:{_NOT_IN_A_NAME})\b(?!-))(?:\(\w+\)|[\w-]+)"
_NAME = rf"(?<![\w-])(?P<name>{_WORD}(?: {_WORD}){{0,6}})"
_WHERE = r"(?: (?:on|of|in|at|for) (?:the )?[^,.;]{1,70}?)??"
_FAILED = r"(?:failed(?! to\b)|fractured|broke|burst|parted|ruptured|seized|sheared|snapped|collapsed|cracked|spalled|scuffed)"
_SAYINGS = [
    (re.compile(pattern, re.IGNORECASE), weight)
    for pattern, weight in [
        (
            rf"(?:^|\b(?:the|a|an|two|three|four|both) ){_NAME}{_WHERE} (?:(?:had|has|have|was|were|been|then|also|\w+ly) )*{_FAILED}\b",
            1.0,
        ),
        (
            rf"\b(?:failure|fracture|rupture|seizure|loss|breakage|collapse|erosion|wear|spalling|pitting|cracking) of (?:(?:the|an?|two|three) )*{_NAME}",
            1.0,
        ),
        (
            rf"\b(?:failed|fractured|broken|burst|ruptured|seized|cracked|leaking|degraded|worn|corroded|sheared) {_NAME}",
            0.7,
        ),
        (
            rf"\b(?:the|a|an) {_NAME} (?:rupture|fracture|burst|seizure|backing out|was leaking|was degraded|worked loose)\b",
            1.0,
        ),
    ]
]
_OF_DAMAGE = re.compile(
    r"(?i)fail|fractur|brok|break|burst|parted|ruptur|seiz|shear|snap|collaps|crack|spall|scuff|los[se]|loose|ero|wear|worn"
    r"|pitting|leak|degrad|corrod|backing"
)  # a quick look, which spares most sentences the patterns above
# These fail, break or are lost too, and are not parts.
_NO_PART = frozenset(
    stems(
        "power control pressure fuel oil lubrication lubricant preload load production life time material metal contact thickness "
        "test inspection check system process procedure attempt crew pilot driver operator staff investigation report analysis "
        "failure fracture accident incident surface face area region end side part component piece fragment evidence sign "
        "strength signal communication fire weather mode type fatigue corrosion wear crack damage overload data information"
    )
)
FIELDS = r"(?:failed|damaged|affected) (?:component|part|item)|component|part name"


def component_in(statements: list[Statement[Chunk]], causes: list[Claim], vocabulary: Vocabulary) -> list[Claim]:
    own = [one for one in statements if not one.is_of_another]
    for statement in own:
        if statement.text.count("|") < 6 and (field := field_value(statement, FIELDS)):
            return [Claim(statement, field[1].strip(". "))]
    votes: dict[str, list[tuple[float, Claim]]] = defaultdict(list)
    for statement in (one for one in own if one.span.kind == "prose" and _OF_DAMAGE.search(one.text)):
        standing = 8 if any(statement is one.statement for one in causes) else 3 if is_digest(statement) else 1
        for name, weight in dict(_names(statement.text)).items():
            head = _head(name)
            if head and head not in _NO_PART:
                weight *= standing * (1 if vocabulary.parts(name) else 0.5)
                votes[head].append((weight, Claim(statement, name[0].upper() + name[1:])))
    if not votes:
        return []
    # Each further vote counts for less, so that a long body cannot outvote the conclusions.
    chosen = max(
        votes.values(),
        key=lambda own: sum(
            weight / (1 + rank / 2) for rank, weight in enumerate(sorted((w for w, _ in own), reverse=True))
        ),
    )
    return [max(chosen, key=lambda vote: (min(vote[0], 3), min(len(vote[1].value.split()), 5), vote[0]))[1]]


def _names(text: str) -> Iterator[tuple[str, float]]:
    for pattern, weight in _SAYINGS:
        for match in pattern.finditer(text):
            clause = re.split(r"[,;]", text[: match.end()])[-1]
            if not re.search(r"(?i)\b(?:no|not|if|would|could|should|can)\b", clause):
                name = re.sub(
                    r"(?i)^(?:(?:failed|broken|degraded|worn|weakened|damaged|complete|same) )+| \w{3,}(?:ed|ly)\b(?<!speed)$",
                    "",
                    match["name"],
                )
                yield name, weight


def _head(name: str) -> str:
    """The last word that is no id or number."""
    return next((stem(word.lower()) for word in reversed(name.split()) if word.isalpha() and len(word) > 2), "")
