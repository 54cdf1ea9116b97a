"""A report's own recommendations."""

import re

from rag_assets.pipeline.facts.claims import Claim, field_value, is_under_advice
from rag_store.language.statements import Statement
from rag_store.language.text import STOPWORDS, stems
from rag_store.records import Chunk

MOST = 30
_RECOMMENDS = re.compile(
    r"(?i)\b(?:we|\w+) recommend(?:s|ed)? (?:that|to|an?|the|\w+ing)\b(?<!as recommended)|\b(?:is|are) recommended\b"
)
_VERBS = """add adopt align amend apply assess audit avoid balance change check clean conduct consider continue correct
    define design develop do ensure establish evaluate examine fit flush implement improve include increase inspect
    install introduce investigate issue keep limit lower lubricate maintain make measure modify monitor move perform
    protect provide raise record redesign reduce remove renew repair replace require retrain review revise sample
    schedule seal set shorten specify stop switch test tighten train update upgrade use verify work"""
_IMPERATIVE = re.compile(rf"(?i)^(?:[^,]{{3,120}}, )?(?:{'|'.join(_VERBS.split())})\b(?! (?:of|is|was|were|has|had)\b)")
_OUGHT = re.compile(
    r"^(?!It (?:should|must) be (?:\w+ )?(?:noted|stressed))(?:(?!\bwhen\b).)*?\b(?:should|must|shall)\b(?! (?:not )?have\b)"
)
_ABOUT_ADVICE = re.compile(
    r"(?i)\b(?:the|these|this|following|its) (?:safety )?recommendations?\b|\bcan be found\b|\breplied\b|^note\b|^\[\d+\]"
)
_NOT_ITS_OWN = re.compile(
    r"(?i)\bactions? (?:\w+ ){0,3}(?:taken|reported)|safety actions|previously|factual|background"
)


def recommendations_in(statements: list[Statement[Chunk]]) -> list[Claim]:
    """From the section for them; failing that, whatever the report says that it recommends."""
    own = [one for one in statements if not one.is_of_another and one.span.kind in ("prose", "row")]
    listed = [one for one in own if is_under_advice(one) and not _NOT_ITS_OWN.search(one.heading) and _advises(one)]
    fields = [Claim(one, field[1]) for one in own if (field := field_value(one, r"recommend(?:ations?|ed actions?)"))]
    chosen = listed or [one for one in own if re.search(r"(?i)\b(?:we recommend|it is recommended)\b", one.text)]
    claims: list[Claim] = []
    for claim in fields or [_with_its_list(one, statements) for one in chosen]:
        said = set(stems(claim.value))
        is_a_repeat = any(said <= set(stems(earlier.value)) for earlier in claims)
        claims += [] if is_a_repeat else [claim]
    return claims[:MOST]


def _advises(statement: Statement[Chunk]) -> bool:
    text = statement.text.strip("| ")
    if (
        _ABOUT_ADVICE.search(f"{text} {statement.lead_in if 'replied' in statement.lead_in else ''}")
        or len(text.split()) < 3
    ):
        return False
    is_told = statement.opens_paragraph and _OUGHT.search(text)
    return bool(is_told or _RECOMMENDS.search(text) or (_is_an_order(text) and not text[0].islower()))


def _is_an_order(text: str) -> bool:
    """Any verb will do where an article follows it: "Ream the bore"."""
    opening = re.match(
        r"([A-Za-z-]+)(?<!ed)(?<!ing)(?<!ly) (?:the|an?|all|each|every|both)\b(?!.*\b(?:was|were|had)\b)", text
    )
    is_a_verb = opening and opening[1].lower() not in {*STOPWORDS, "despite", "given", "since", "although", "without"}
    return bool(is_a_verb or _IMPERATIVE.match(text))


def _with_its_list(statement: Statement[Chunk], statements: list[Statement[Chunk]]) -> Claim:
    items = [one for one in statements if one.lead_in == statement.text and one.chunk is statement.chunk]
    value = " ".join(one.text.strip("| ") for one in (statement, *items))
    return Claim(statement, value, through=items[-1].end if items else None)
