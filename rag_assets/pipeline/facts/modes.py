"""The failure modes that a report names, and how sure it is of each."""

import re
from collections import Counter
from dataclasses import replace

from rag_assets.pipeline.facts.claims import HEDGE, Claim, field_value, is_digest, is_under_advice
from rag_store.language.statements import Statement
from rag_store.language.vocabulary import ModeMention, Vocabulary
from rag_store.records import FOUND_CERTAINTIES, Certainty, Chunk

EARLIER = "another incident"
FIELDS = r"(?:failure|damage) (?:mode|mechanism|type)|mode of failure|diagnosis"
_DISMISSED = re.compile(
    r"(?i)\b(?:discard\w*|discount(?:ed)?|rul(?:ed?|ing) out|exclud(?:ed?|ing)|eliminated?|rejected)\b"
)
_DISMISSED_AFTER = re.compile(
    r"(?i)(?:(?!\b(?:was|were|but|and the)\b)[^,;.])* (?:was|were) (?:\w+ )?(?:discounted|ruled out|discarded)"
)
_ONE_KIND = re.compile(
    r"(?i) ((?:caused by|by|due to) (?:(?!\b(?:was|were)\b)[^.;]){3,80})(?:[.;].*| (?:was|were) .*)?"
)
_NOT_DISMISSED = re.compile(
    r"(?i)(?:\bnot|n['’]t|\bunable to|\bcannot) (?:\w+ ){0,4}(?:discard|discount|rul\w+ out|exclud|eliminat|reject)"
)
_SUPPOSED = re.compile(
    r"(?i)\b(?:if|whether|would|should|must|shall|can|will|may(?! have)|could(?! have)|might(?! have)|risk of|prone to"
    r"|susceptib\w+|typically|usually|generally|commonly|often|in general|(?:check|inspect|test|examin|look)\w* for"
    r"|to (?:detect|prevent|avoid|simulate|determine)|such as|for example|e\.g|known as|defined as|initially|at first|possibilit(?:y|ies) of|in order to)\b"
)
_NOT_LOOKED_FOR = re.compile(
    r"(?i)\b(?:undetect\w+|unnoticed|not (?:be |been )?(?:\w+ly )?(?:notic|report|recognis|address|considered in))"
)
_HAPPENED = re.compile(
    r"(?i)\b(?:was|were|had|\w{3,}ed|broke|burst|found|led|fell|began|grew|wore|took|became|shows?|exhibits?)\b"
)
_AS_THE_FAILURE = re.compile(
    r"(?i)\b(?:fail\w*|fractur\w+|broke|burst|parted|ruptur\w+|caus(?:e|es|ed|al)|due to|because|result\w*|led to|attribut\w+"
    r"|seized|overheated|mode|mechanism|confirm\w*|conclud\w+|diagnos\w+)\b"
)
_HOW_IT_FAILED = re.compile(
    r"(?i)\b(?:(?:failed|fractured|broke|burst|parted) (?:by|in|from|through|under|due to|because|as a result)|had suffered"
    r"|(?:mode|mechanism) (?:of failure )?(?:was|is))\b"
)
_RESEMBLES = re.compile(r"(?i)\b(?:consistent with|typical of|characteristic of|indicative of)\b")
_HEDGED_AFTER = re.compile(
    r"(?i)^\W*(?:\w+ ){0,3}?(?:is|was|are|were|seems?|appears?|remains?) (?:\w+ ){0,3}?(?:likely|suspected|possible|probable(?! cause))|^[^.]*\b(?:not be|not been|not|un) ?(?:confirm|prove)"
)
# What the report concludes outweighs what it says on the way, and a denial outweighs a guess.
_ORDER: list[tuple[bool, Certainty]] = [
    (True, "confirmed"),
    (True, "likely"),
    (True, "ruled_out"),
    (False, "confirmed"),
    (False, "ruled_out"),
    (False, "likely"),
    (True, "mentioned"),
    (False, "mentioned"),
]


def modes_in(
    statements: list[Statement[Chunk]], vocabulary: Vocabulary, causes: list[Claim], *, is_of_a_case: bool
) -> list[Claim]:
    """One for each mode, the main finding first. A paper that is about no case only ever mentions a mode."""
    claims = [
        _claim(statement, mention, is_of_a_case=is_of_a_case)
        for statement in statements
        for mention in vocabulary.mentions(statement.text)
    ]

    def is_a_result(claim: Claim) -> bool:
        statement = claim.statement
        is_a_cause = any(statement is cause.statement for cause in causes)
        is_dismissal = claim.certainty == "ruled_out" and _DISMISSED.search(f"{_opening(statement)} {statement.text}")
        return is_a_cause or bool(is_dismissal) or is_digest(statement) or bool(field_value(statement, FIELDS))

    def standing(claim: Claim) -> tuple[bool, int, bool, int]:
        is_the_cause = claim.certainty in FOUND_CERTAINTIES and any(
            claim.statement is cause.statement for cause in causes
        )
        order = _ORDER.index((is_a_result(claim), claim.certainty or "mentioned"))
        return not is_the_cause, order, bool(claim.qualifier), _vagueness(claim.statement.text)

    said = Counter(claim.value for claim in claims if claim.certainty in FOUND_CERTAINTIES)
    best: dict[str, Claim] = {}
    for claim in sorted(claims, key=standing):
        best.setdefault(claim.value, claim)
    # Where a report gives its result, other damage that it describes on the way is no second result.
    has_a_result = any(claim.certainty in FOUND_CERTAINTIES and is_a_result(claim) for claim in claims)
    telling = _HOW_IT_FAILED if has_a_result else _AS_THE_FAILURE
    for mode, claim in best.items():
        if claim.certainty in FOUND_CERTAINTIES and not (is_a_result(claim) or telling.search(claim.statement.text)):
            best[mode] = replace(claim, certainty="mentioned")
    # The cause of a worn gear may be a leak, so the statement of how the part failed comes first.
    return sorted(
        best.values(),
        key=lambda one: (one.certainty not in FOUND_CERTAINTIES, standing(one)[1], standing(one)[3], -said[one.value]),
    )


def _vagueness(text: str) -> int:
    return 0 if _HOW_IT_FAILED.search(text) else 1 if _AS_THE_FAILURE.search(text) else 2


def _opening(statement: Statement[Chunk]) -> str:
    return f"{statement.heading} {statement.chunk.text[statement.lead_start : statement.start]} {statement.lead_in}"


def _claim(statement: Statement[Chunk], mention: ModeMention, *, is_of_a_case: bool) -> Claim:
    if statement.is_of_another:
        return Claim(statement, mention.mode, "mentioned", EARLIER)
    certainty = _certainty(statement, mention) if is_of_a_case else "mentioned"
    # To rule out "cracking by hydrogen" is not to rule out cracking.
    one_kind = _ONE_KIND.fullmatch(mention.sentence[mention.end :]) if certainty == "ruled_out" else None
    return Claim(statement, mention.mode, certainty, f"only that {one_kind[1]}" if one_kind else None)


def _certainty(statement: Statement[Chunk], mention: ModeMention) -> Certainty:
    before, after = mention.sentence[: mention.start], mention.sentence[mention.end :]
    said = f"{statement.lead_in} {mention.sentence}"
    if _NOT_DISMISSED.search(said):
        return "mentioned"
    is_listed_as_dismissed = statement.lead_in and _DISMISSED.search(_opening(statement))
    is_listed_as_dismissed = is_listed_as_dismissed or _DISMISSED_AFTER.match(after)
    if is_listed_as_dismissed or (mention.denied and not _SUPPOSED.search(before) and not _NOT_LOOKED_FOR.search(said)):
        return "ruled_out"
    is_hedged = HEDGE.search(f"{statement.lead_in} {before}") or _HEDGED_AFTER.search(after)
    if (field := field_value(statement, FIELDS)) and mention.sentence[mention.start : mention.end] in field[1]:
        return "likely" if HEDGE.search(field[1]) else "confirmed"
    if mention.denied or _SUPPOSED.search(before) or re.match(r"(?i) (?:\w+ )?(?:can|may|would|will)\b", after):
        return "mentioned"
    is_a_verdict = re.search(r"(?i)\b(?:cause|mode|mechanism|failure|damage|fracture)\b[^.]*\b(?:is|are)\b", before)
    has_happened = _HAPPENED.search(said) or (is_digest(statement) and (is_a_verdict or len(said.split()) < 12))
    if not has_happened or statement.span.kind not in ("prose", "row") or is_under_advice(statement):
        return "mentioned"
    if is_hedged or (_RESEMBLES.search(before) and not is_digest(statement)):
        return "likely"
    return "confirmed"
