"""A case's facts as they are shown: cited, and with a word on any correction."""

from collections import defaultdict
from collections.abc import Sequence

from rag_query.answers import Citation
from rag_query.cases.case import Case
from rag_query.citations import cite_exactly
from rag_query.correction_notes import described
from rag_store.catalog.reader import Catalog
from rag_store.records import FOUND, Certainty, Fact, FactKind, PlacedFact, Record
from rag_store.workspace.versions import VersionFiles

KIND_NAMES: dict[FactKind, str] = {
    "component": "Component",
    "mode": "Failure mode",
    "cause": "Cause",
    "service_life": "Service life",
    "recommendation": "Recommendations",
}


class Finding(Record):
    """`text` is the value with its certainty and qualifier. Only one that a user gave may have no citation."""

    text: str
    value: str
    certainty: Certainty | None = None
    citations: list[Citation] = []
    notes: list[str] = []


def facts_by_case(cases: Sequence[Case], catalog: Catalog) -> dict[str, list[PlacedFact]]:
    """A user's first, then those of the case's main document."""
    places = {version: (case.key, place) for case in cases for place, version in enumerate(case.versions)}
    by_case = defaultdict(list)
    for fact in sorted(catalog.facts(places), key=lambda one: (one.correction is None, places[one.version][1])):
        by_case[places[fact.version][0]].append(fact)
    return by_case


def shown(facts: list[PlacedFact], kind: FactKind) -> list[PlacedFact]:
    """What stands for the case: each mode that is more than mentioned, and of another kind what one document says."""
    own = [fact for fact in facts if fact.kind == kind]
    if kind != "mode":
        return [fact for fact in own if fact.version == own[0].version]
    is_corrected = any(fact.correction and fact.certainty in FOUND for fact in own)
    modes: dict[str, PlacedFact] = {}
    for fact in own:
        if fact.correction or (fact.certainty != "mentioned" and not (is_corrected and fact.certainty in FOUND)):
            modes.setdefault(fact.value, fact)
    return sorted(
        (one for one in modes.values() if one.certainty != "mentioned"), key=lambda one: one.certainty not in FOUND
    )


def findings_of(facts: list[PlacedFact], catalog: Catalog) -> list[Finding]:
    """Without any whose page does not bear it out."""
    passages = {one.chunk_id: one for one in catalog.passages([fact.chunk_id for fact in facts if fact.chunk_id])}
    findings = []
    for fact in facts:
        passage = passages.get(fact.chunk_id or "")
        citations = cite_exactly(catalog, passage, fact.start or 0, fact.end or 0) if passage else []
        notes = [described(one) for one in catalog.corrections if one.correction == fact.correction]
        if citations or notes:
            findings.append(
                Finding(text=worded(fact), value=fact.value, certainty=fact.certainty, citations=citations, notes=notes)
            )
    return findings


def worded(fact: Fact) -> str:
    certainty = (fact.certainty or "").replace("_", " ")
    if fact.kind == "cause":
        label = " ".join(filter(None, [certainty if certainty != "confirmed" else "", fact.qualifier]))
        return f"{label.capitalize()} cause: {fact.value}" if label else fact.value
    remarks = ", ".join(filter(None, [certainty, fact.qualifier]))
    return fact.value[:1].upper() + fact.value[1:] + (f" ({remarks})" if remarks else "")


def without_facts(cases: Sequence[Case], catalog: Catalog) -> list[str]:
    """A note, if some of their documents were read before there were case facts."""
    count = sum(not VersionFiles(catalog.workspace, version).has(Fact) for case in cases for version in case.versions)
    return [f"{count} document(s) have no case facts yet; ingest their folder again."] if count else []
