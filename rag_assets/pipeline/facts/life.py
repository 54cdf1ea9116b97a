"""How long the part, or the machine around it, had served when it failed."""

import re

from rag_assets.pipeline.facts.claims import Claim, field_value, is_digest
from rag_store.language.statements import Statement
from rag_store.language.text import stems
from rag_store.records import Chunk

_AMOUNT = re.compile(
    r"(?i)(?<![\w.,:-])(?P<number>\d{1,3}(?:[ ,.'\u00a0\u202f]\d{3})+(?:[.,]\d+)?|\d+(?:[.,]\d+)?)(?P<million> million)? ?"
    r"(?:(?:total|flight|operating|running|service|load|engine) )?"
    r"(?P<unit>h(?:ours?|rs?)?|cycles|miles|km|kilomet(?:re|er)s|years?|months|weeks|days|revolutions|starts)\b(?!/| per\b| ago| earlier| before| later| after)"
)
_UNITS = {"h": "hours", "k": "km", "y": "years"}
_SERVED = re.compile(
    r"(?i)\b(?:had|has|having) (?:\w+ )?(?:run|operated|accumulated|accrued|covered|logged|served|completed|done|been (?:in (?:service|operation|use)|running|operating))\b"
    r"|\b(?:failed|seized|fractured|broke|failure)\b[^.]{0,50}\b(?:after|at)\b(?= (?:\w+ ){0,2}\d)|\blasted\b|\b(?:ran|operated) for\b(?=[^.]*\bbefore (?:it )?fail)"
)
_SERVED_AFTER = re.compile(r"(?i) (?:old|(?:in|of) (?:total )?(?:time in )?(?:service|operation))\b")
_AT_THE_END = re.compile(
    r"(?i)\b(?:at the time of the|when (?:it|they) |at failure|before (?:it )?fail|failed|since new)"
)
_NOT_ITS_LIFE = re.compile(
    r"(?i)\b(?:pilot|captain|officer|driver|crew|attendant|engineer|mechanic|operator|technician|he|she)\b(?!,)"
    r"|\b(?:every|design|rated|rating|expected|calculated|interval|limit|should|must|would|if|less than|more than|guidance|experience|time of the (?:last )?inspection)\b"
)
_SINCE_A_VISIT = re.compile(r"(?i)\b(?:since|between)\b(?! (?:new|(?:its |the )?(?:install|commission|manufactur)))")
FIELDS = r"(?:service|operating|running|run) (?:life|hours|time)(?: at failure)?|(?:hours|time) (?:in service|run|to failure)|(?:\w+ )?total time"


def life_in(statements: list[Statement[Chunk]], component: list[Claim]) -> list[Claim]:
    """The qualifier says whose life it is, which may be the machine's and not the part's."""
    part = set(stems(component[0].value)) if component else set()
    found = [scored for one in statements if not one.is_of_another and (scored := _life(one, part))]
    best = [claim for merit, claim in found if merit == max(merit for merit, _ in found)]
    return best[:1]


def _life(statement: Statement[Chunk], part: set[str]) -> tuple[int, Claim] | None:
    text = statement.text
    if (field := field_value(statement, FIELDS)) and not re.search(r"(?i)\b(?:as of|design|rated|expected)\b", text):
        is_in_hours = "hours" in field[0].lower() and not _AMOUNT.search(field[1])
        amount = _AMOUNT.search(f"{field[1]} hours" if is_in_hours else field[1])
        whose = re.sub(r"(?i) ?total time", "", field[0]) if "total" in field[0].lower() else ""
        return (2 if whose else 6, _claim(statement, amount, whose)) if amount else None
    if statement.span.kind != "prose":
        return None
    served = list(_SERVED.finditer(text))
    amounts = [
        one
        for one in _AMOUNT.finditer(text)
        if _SERVED_AFTER.match(text, one.end()) or any(0 <= one.start() - cue.end() < 40 for cue in served)
    ]
    # A sentence about two machines does not say which of them is the one that failed.
    if not amounts or len(served) > 1 or _NOT_ITS_LIFE.search(text[: amounts[0].end()]) or _SINCE_A_VISIT.search(text):
        return None
    subject = text[: served[0].start() if served else amounts[0].start()].rpartition(", ")[2]
    whose = re.sub(r"(?i)^(?:the|this|an?) |^(?:it|they)\b.*| (?:was|were|is)\b.*", "", subject.strip())
    merit = 1 + 2 * bool(_AT_THE_END.search(text)) + 2 * bool(part & set(stems(whose))) + is_digest(statement)
    return merit, _claim(statement, amounts[0], whose if len(whose.split()) <= 6 else "")


def _claim(statement: Statement[Chunk], amount: re.Match[str], whose: str) -> Claim:
    number, unit = life_amount(amount[0])
    return Claim(statement, amount[0], qualifier=whose or None, number=number, unit=unit)


def life_amount(text: str) -> tuple[float | None, str | None]:
    if not (amount := _AMOUNT.search(text)):
        return None, None
    # Nobody gives a life to three decimals, so a mark before three digits parts the thousands.
    digits = re.sub(r"[\s']|[.,](?=\d{3}\b)", "", amount["number"]).replace(",", ".")
    unit = _UNITS.get(amount["unit"][0].lower(), amount["unit"].lower())
    return float(digits) * (1e6 if amount["million"] else 1), unit
