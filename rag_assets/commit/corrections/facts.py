"""A version's facts with a user's in their place."""

import re
from typing import Any

from rag_assets.pipeline.facts.life import life_amount
from rag_store.records import FOUND, Chunk, Correction, Fact


def corrected_facts(facts: list[Fact], corrections: list[Correction], chunks: list[Chunk], version: str) -> list[Fact]:
    """A correction replaces all of its kind, but for a mode: a confirmed or likely one leaves the others mentioned."""
    for correction in corrections:
        if correction.field != "mode":
            facts = [fact for fact in facts if fact.kind != correction.field]
            continue
        facts = [fact for fact in facts if (fact.kind, fact.value) != ("mode", correction.value)]
        if correction.certainty in FOUND or not correction.value:
            facts = [
                fact.model_copy(update={"certainty": "mentioned"})
                if fact.kind == "mode" and fact.certainty in FOUND
                else fact
                for fact in facts
            ]
    own = [_fact(one, chunks, version) for one in corrections if one.value]
    return [fact.model_copy(update={"ordinal": ordinal}) for ordinal, fact in enumerate([*own, *facts])]


def _fact(correction: Correction, chunks: list[Chunk], version: str) -> Fact:
    number, unit = life_amount(correction.value) if correction.field == "service_life" else (None, None)
    return Fact(
        version=version,
        ordinal=0,
        kind=correction.field,
        value=correction.value,
        certainty=correction.certainty,
        number=number,
        unit=unit,
        correction=correction.correction,
        **(place_of_quote(correction.quote or "", chunks) or {}),
    )


def place_of_quote(quote: str, chunks: list[Chunk]) -> dict[str, Any] | None:
    """As a fact's fields. Letter case, line breaks and punctuation may differ, as they do in text copied from a PDF."""
    if not (pieces := re.findall(r"[^\W_]+", quote)):
        return None
    pattern = re.compile(r"(?<!\w)" + r"[\W_]*".join(map(re.escape, pieces)) + r"(?!\w)", re.IGNORECASE)
    for chunk in chunks:
        if match := pattern.search(chunk.text):
            span = next(span for span in chunk.spans if match.start() < span.end)
            return {
                "quote": chunk.text[match.start() : min(match.end(), span.end)],
                "page": span.page,
                "locator": span.locator,
                "chunk_id": chunk.chunk_id,
                "start": match.start(),
                "end": match.end(),
            }
    return None
