"""Replacing a version's extracted facts with a user's corrections."""

import re
from typing import Any

from rag_assets.pipeline.facts.life import life_amount
from rag_store.records import FOUND_CERTAINTIES, Chunk, Correction, Fact


def corrected_facts(facts: list[Fact], corrections: list[Correction], chunks: list[Chunk], version: str) -> list[Fact]:
    """Return the facts with the corrections applied, the user's facts first.

    A correction replaces every fact of its kind, except for modes. There it replaces only the same mode, and a
    confirmed, likely or empty correction lowers the other confirmed or likely modes to "mentioned".
    """
    for correction in corrections:
        if correction.field != "mode":
            facts = [fact for fact in facts if fact.kind != correction.field]
            continue
        facts = [fact for fact in facts if (fact.kind, fact.value) != ("mode", correction.value)]
        if correction.certainty in FOUND_CERTAINTIES or not correction.value:
            facts = [
                fact.model_copy(update={"certainty": "mentioned"})
                if fact.kind == "mode" and fact.certainty in FOUND_CERTAINTIES
                else fact
                for fact in facts
            ]
    user_facts = [_fact_from_correction(correction, chunks, version) for correction in corrections if correction.value]
    return [fact.model_copy(update={"ordinal": ordinal}) for ordinal, fact in enumerate([*user_facts, *facts])]


def _fact_from_correction(correction: Correction, chunks: list[Chunk], version: str) -> Fact:
    """Return the correction as a fact, with the place of its quote if `chunks` hold it. The caller sets `ordinal`."""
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
        **(locate_quote(correction.quote or "", chunks) or {}),
    )


def locate_quote(quote: str, chunks: list[Chunk]) -> dict[str, Any] | None:
    """Return where the quote first occurs in the chunks, as the fields of a fact, or None if it does not.

    Letter case, line breaks and punctuation may differ, as they do in text copied from a PDF.
    """
    if not (quote_words := re.findall(r"[^\W_]+", quote)):
        return None
    pattern = re.compile(r"(?<!\w)" + r"[\W_]*".join(map(re.escape, quote_words)) + r"(?!\w)", re.IGNORECASE)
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
