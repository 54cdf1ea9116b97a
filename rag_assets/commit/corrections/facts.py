"""Replacing a version's extracted facts with a user's corrections."""

import re
from typing import Any

from rag_assets.pipeline.facts.life import life_amount
from rag_store.language.text import is_same_statement
from rag_store.records import FAILURE_KINDS, FOUND_CERTAINTIES, Chunk, Correction, Fact
from rag_store.workspace.seals import was_made
from rag_store.workspace.versions import VersionFiles

OF_ONE_DOCUMENT = ("kind", "title", "case_id", "cell")  # a correction of any other field bears on the whole case


def corrected_facts(files: VersionFiles, doc_id: str, corrections: list[Correction]) -> list[Fact]:
    """Return a document's facts with its case's corrections applied.

    A user's fact joins the document that it was given for: in the place of its item, or else first or, if added, last.
    """
    facts = files.read(Fact) if was_made(files, Fact) else []
    for correction in corrections:
        is_own = correction.doc_id == doc_id
        if not is_own and correction.field in OF_ONE_DOCUMENT:
            continue
        item = _item_among(facts, correction) if is_own or correction.field == "mode" else None
        place = facts.index(item) if item else len(facts) if correction.adds else 0
        given = [_users_fact(correction, item, files)] if is_own and correction.value else []
        facts = [*_remaining(facts[:place], correction), *given, *_remaining(facts[place + bool(item) :], correction)]
    return [fact.model_copy(update={"ordinal": ordinal}) for ordinal, fact in enumerate(facts)]


def _item_among(facts: list[Fact], correction: Correction) -> Fact | None:
    """Return the report's fact that a correction names, even if another reader has since cut it a little differently."""
    if correction.item is None:
        return None
    of_kind = [fact for fact in facts if fact.kind == correction.field and not fact.correction]
    exact = [fact for fact in of_kind if fact.value == correction.item]
    near = [fact for fact in of_kind if fact.kind != "mode" and is_same_statement(fact.value, correction.item)]
    return next(iter([*exact, *near]), None)


def _remaining(facts: list[Fact], correction: Correction) -> list[Fact]:
    """Return the facts that a correction leaves. Users' own facts always stay, until they are replaced or undone.

    A mode that stands for all of its kind leaves the report's other findings as mentions, and what it ruled out.
    """
    is_for_all = correction.item is None and not correction.adds
    lowers_findings = is_for_all and (correction.certainty in FOUND_CERTAINTIES or not correction.value)

    def is_removed(fact: Fact) -> bool:
        if correction.field == "kind" and correction.value not in FAILURE_KINDS:
            return fact.kind != "title"
        is_named = fact.value == correction.value
        return fact.kind == correction.field and (is_named or (is_for_all and fact.kind != "mode"))

    def is_lowered(fact: Fact) -> bool:
        return lowers_findings and fact.kind == correction.field == "mode" and fact.certainty in FOUND_CERTAINTIES

    return [
        fact.model_copy(update={"certainty": "mentioned"}) if is_lowered(fact) and not fact.correction else fact
        for fact in facts
        if fact.correction or not is_removed(fact)
    ]


def _users_fact(correction: Correction, item: Fact | None, files: VersionFiles) -> Fact:
    """Return the correction as a fact, with the place of its quote if the report has it. The caller sets `ordinal`."""
    number, unit = life_amount(correction.value) if correction.field == "service_life" else (None, None)
    kept = {"label", "addressee"} | ({"qualifier"} if correction.field == "cause" else set())
    return Fact(
        version=files.version,
        ordinal=0,
        kind=correction.field,
        value=correction.value,
        certainty=correction.certainty,
        number=number,
        unit=unit,
        correction=correction.correction,
        extracted=correction.item or correction.first_value,
        **(item.model_dump(include=kept) if item else {}),
        **((locate_quote(correction.quote, files.read(Chunk)) if correction.quote else None) or {}),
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
