"""The causes that a report states."""

import re

from rag_assets.pipeline.facts.claims import HEDGE, Claim, field_value, is_digest, is_under_advice
from rag_store.language.statements import Statement
from rag_store.records import Chunk

_KINDS = ["root", "probable", "immediate", "direct", "primary", "main", "underlying"]
_KIND = rf"(?:(?P<kind>{'|'.join(_KINDS)}) )?"
_STATED = re.compile(
    rf"(?i)\b(?:the|its|most) (?:(?:most )?likely |possible |suspected )?{_KIND}cause(?:s|\(s\))?"
    r"(?: of (?:(?!\b(?:was|were|is|are)\b)[^.;:]){1,90}?)? (?:was|were|is|are|(?:\w+ )?to be)"
    r"(?: (?:\w+ed|found|thought) to (?:be|have been)| identified as| traced to)?(?::|\b)\s*(?P<cause>.*)"
)
_STATED_LAST = re.compile(
    rf"(?i)^(?P<cause>.{{8,}}?) (?:was|is) (?:\w+ ){{0,3}}?the (?:(?:most )?likely )?{_KIND}cause\b"
)
_EXPLAINED = re.compile(
    r"(?i)\b(?:fail(?:ed|ure)|fractured?|broke|burst|parted|ruptured|seized|cracked|collapsed|damage|leaked)\b[^.;]{0,80}?"
    r"\b(?:because|due to|owing to|as a result of|caused by|resulted from|attributed to)\b"
)
_UNKNOWN = re.compile(
    r"(?i)^(?:not|never|still|yet|being|under|unknown|unclear|undetermined|investigated|discussed|described|given|shown|listed|tbd|n/a)\b"
)
_HEADING = re.compile(rf"(?i)(?:^|/ )[\d. ]*{_KIND}causes?(?: of (?:the )?\w+)?:?$")


def causes_in(statements: list[Statement[Chunk]]) -> list[Claim]:
    """One of each kind that the report names; failing those, or beside an immediate one alone, why the part failed."""
    own = [one for one in statements if not one.is_of_another and one.span.kind in ("prose", "row")]
    own.sort(key=lambda one: (is_under_advice(one) and not is_digest(one), not is_digest(one)))
    following = dict(zip(map(id, statements), statements[1:], strict=False))
    best: dict[str | None, Claim] = {}
    for statement in own:
        if claim := _named(statement, following.get(id(statement))):
            best.setdefault(claim.qualifier, claim)
    if len(best) > 1:
        best.pop(None, None)
    claims = sorted(best.values(), key=lambda claim: _KINDS.index(claim.qualifier or "root"))
    if best.keys() <= {"immediate", "direct"}:
        explaining = (one for one in own if _explains(one) and all(one is not claim.statement for claim in claims))
        claims += [_claim(one, one.text, None) for one in [next(explaining, None)] if one]
    return claims


def _named(statement: Statement[Chunk], following: Statement[Chunk] | None) -> Claim | None:
    if field := field_value(statement, rf"(?:(?:{'|'.join(_KINDS)}|likely|failure) )?cause(?: of failure)?"):
        kind = field[0].split()[0].lower()
        return None if _UNKNOWN.match(field[1]) else _claim(statement, field[1], kind if kind in _KINDS else None)
    match = _STATED.search(statement.text) or _STATED_LAST.search(statement.text)
    if match and (match["kind"] or is_digest(statement) or re.search(r"(?i)cause of (?:the |this )?fail", match[0])):
        if not match["cause"] and following:
            return _claim(following, following.text, match["kind"], said_before=statement.text)
        is_denied = re.search(
            r"(?i)\b(?:not|neither|no evidence|whether|if|usual|common)\b",
            statement.text[: match.end("cause") if match.re is _STATED_LAST else match.start("cause")],
        )
        is_denied = is_denied or re.search(r"(?i)\bnot (?:\w+ ){0,2}the\b", statement.text[match.end("cause") :])
        return None if is_denied or _UNKNOWN.match(match["cause"]) else _claim(statement, match["cause"], match["kind"])
    heading = _HEADING.search(statement.heading)
    if heading and statement.opens_paragraph and len(statement.text.split()) > 2 and not statement.text.endswith(":"):
        is_open = re.search(
            r"(?i)\b(?:not (?:be |been )?(?:\w+ )?(?:determined|established|known)|unknown|this section)",
            statement.text,
        )
        return None if is_open else _claim(statement, statement.text, heading["kind"])
    return None


def _explains(statement: Statement[Chunk]) -> bool:
    match = _EXPLAINED.search(statement.text)
    return bool(
        match
        and not re.search(r"(?i)\b(?:not|no|if|can|would|usually|often|typically)\b", statement.text[: match.end()])
    )


def _claim(statement: Statement[Chunk], cause: str, kind: str | None, said_before: str = "") -> Claim:
    start = statement.text.find(cause)
    is_hedged = HEDGE.search(f"{said_before} {statement.text[: start + 40]}")
    value = re.sub(r"^that ", "", cause).strip(" .")
    return Claim(
        statement, value[:1].upper() + value[1:], "likely" if is_hedged else "confirmed", kind and kind.lower()
    )
