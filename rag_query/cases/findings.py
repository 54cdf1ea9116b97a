"""Turns a case's facts into findings to show, with citations and a note on any correction."""

from collections import defaultdict
from collections.abc import Sequence
from typing import get_args

from rag_query.answers import Citation
from rag_query.cases.case import Case
from rag_query.citations import cite_on_pages
from rag_query.correction_notes import describe_correction
from rag_store.catalog.reader import Catalog
from rag_store.language.text import counted
from rag_store.records import FOUND_CERTAINTIES, Certainty, DocumentKind, Fact, FactKind, PlacedFact, Record
from rag_store.workspace.versions import VersionFiles

KIND_NAMES: dict[FactKind, str] = {
    "component": "Component",
    "mode": "Failure mode",
    "cause": "Cause",
    "service_life": "Service life",
    "recommendation": "Recommendations",
}
LIST_KINDS: tuple[FactKind, ...] = ("mode", "cause", "contributing_cause", "recommendation")  # a case may have several


class Finding(Record):
    """A fact or an answer as it is shown for a case.

    `text` is the value with its certainty and qualifier. Only a document's kind and title, and a finding that a user
    gave, may have no citation.
    """

    text: str
    value: str
    certainty: Certainty | None = None
    citations: list[Citation] = []
    notes: list[str] = []
    confidence: float | None = None


def facts_by_case(cases: Sequence[Case], catalog: Catalog) -> dict[str, list[PlacedFact]]:
    """Return all of each case's facts by case key, in the order of `group_facts`."""
    return group_facts(cases, catalog.facts([version for case in cases for version in case.versions]))


def group_facts(cases: Sequence[Case], facts: Sequence[PlacedFact]) -> dict[str, list[PlacedFact]]:
    """Return the facts by case key, document by document.

    For each kind, a document with a user's fact comes first, then investigations before notes, then the longest.
    """
    places = {version: (case.key, place) for case in cases for place, version in enumerate(case.versions)}
    corrected = {(fact.version, fact.kind) for fact in facts if fact.correction}
    ranks = {fact.version: get_args(DocumentKind).index(fact.value) for fact in facts if fact.kind == "kind"}

    def precedence(fact: PlacedFact) -> tuple[bool, int, int]:
        is_users = (fact.version, fact.kind) in corrected and fact.kind != "kind"
        return not is_users, ranks.get(fact.version, 0), places[fact.version][1]

    by_case = defaultdict(list)
    for fact in sorted(facts, key=precedence):
        by_case[places[fact.version][0]].append(fact)
    return by_case


def representative_facts(facts: list[PlacedFact], kind: FactKind) -> list[PlacedFact]:
    """Return the facts of this kind that represent the case, given its facts in the order of `group_facts`.

    For modes, that is each mode that is found or ruled out. For any other kind, it is the facts of the first document
    that has any.
    """
    of_kind = [fact for fact in facts if fact.kind == kind]
    if kind != "mode":
        return [fact for fact in of_kind if fact.version == of_kind[0].version]
    modes: dict[str, PlacedFact] = {}
    for fact in of_kind:
        if fact.correction or fact.certainty != "mentioned":
            modes.setdefault(fact.value, fact)
    return sorted(
        (fact for fact in modes.values() if fact.certainty != "mentioned"),
        key=lambda fact: fact.certainty not in FOUND_CERTAINTIES,
    )


def found_causes(facts: list[PlacedFact]) -> list[PlacedFact]:
    """Return the case's causes, without any that a user has marked as ruled out or only mentioned."""
    return [fact for fact in representative_facts(facts, "cause") if fact.certainty in FOUND_CERTAINTIES]


def findings_of(facts: list[PlacedFact], catalog: Catalog) -> list[Finding]:
    """Return the facts as cited findings, leaving out any that has neither a quote on its page nor a correction."""
    return [finding for finding in finding_of_each(facts, catalog) if finding]


def finding_of_each(facts: list[PlacedFact], catalog: Catalog) -> list[Finding | None]:
    """Return each fact's finding, or None where `findings_of` leaves it out. Any number of facts take two queries."""
    chunk_ids = [fact.chunk_id for fact in facts if fact.chunk_id]
    passages = {passage.chunk_id: passage for passage in catalog.passages(chunk_ids)}
    pages = catalog.pages_under(passages.values())

    def page_text(version: str, page: int | None) -> str:
        return pages.get((version, page), "")

    findings: list[Finding | None] = []
    for fact in facts:
        passage = passages.get(fact.chunk_id or "")
        citations = cite_on_pages(page_text, passage, fact.start or 0, fact.end or 0) if passage else []
        notes = [
            describe_correction(correction)
            for correction in catalog.corrections
            if correction.correction == fact.correction
        ]
        finding = Finding(
            text=fact_text(fact),
            value=fact.value,
            certainty=fact.certainty,
            citations=citations,
            notes=notes,
            confidence=fact.confidence,
        )
        findings.append(finding if citations or notes or fact.kind in ("kind", "title") else None)
    return findings


def fact_text(fact: Fact) -> str:
    """Return the fact's value as text, with its certainty and qualifier."""
    certainty = (fact.certainty or "").replace("_", " ")
    if fact.kind == "cause":
        label = " ".join(filter(None, [certainty if certainty != "confirmed" else "", fact.qualifier]))
        return f"{label.capitalize()} cause: {fact.value}" if label else fact.value
    if fact.kind == "kind":
        return fact.value.replace("_", " ").capitalize()
    if fact.kind == "recommendation":
        to = f"to {fact.addressee}" if fact.addressee and fact.addressee not in fact.value else None
        lead = ", ".join(filter(None, [fact.label, to]))
        return f"{lead[0].upper()}{lead[1:]}: {fact.value}" if lead else fact.value
    remarks = ", ".join(filter(None, [certainty, fact.qualifier]))
    return fact.value[:1].upper() + fact.value[1:] + (f" ({remarks})" if remarks else "")


def missing_facts_notes(cases: Sequence[Case], catalog: Catalog) -> list[str]:
    """Return a note if some of the cases' documents were ingested before there were case facts, or else no note."""
    count = sum(not VersionFiles(catalog.workspace, version).has(Fact) for case in cases for version in case.versions)
    return [f"{counted(count, 'document has', 'documents have')} no case facts until the next ingest."] if count else []
