"""The one corrected record of a case, with the state of its review. Every view of a case reads this."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, get_args

from rag_query.cases.case import Case, cases_of, whole_cases
from rag_query.cases.findings import facts_by_case, found_causes, representative_facts
from rag_store.case_records import CaseSummary, Review, ReviewState
from rag_store.catalog.reader import Catalog
from rag_store.language.text import counted, words
from rag_store.records import FOUND_CERTAINTIES, FactKind, LiveDocument, PlacedFact

FIELD_NAMES: dict[str, str] = {
    "kind": "Kind of document",
    "title": "Title",
    "case_id": "Case",
    "client_id": "Client",
    "incident_date": "Incident date",
    "asset": "Asset",
    "model": "Model",
    "operator": "Operator",
    "component": "Component",
    "material": "Material",
    "mode": "Failure mode",
    "cause": "Cause",
    "contributing_cause": "Contributing causes",
    "service_life": "Service life",
    "recommendation": "Recommendations",
}
_ESSENTIAL: tuple[FactKind, ...] = ("component", "mode", "cause")  # a failure that lacks one is the first to review
_SINGLE: tuple[FactKind, ...] = (
    "kind",
    "title",
    "asset",
    "model",
    "operator",
    "material",
    "component",
    "service_life",
)


class CaseRecord(CaseSummary):
    """A case's record with its `facts`, each with a quote and a confidence. `fingerprints` identify what a reviewer saw."""

    facts: list[PlacedFact]
    fingerprints: dict[str, str]

    def facts_of(self, field: str) -> list[PlacedFact]:
        """Return the facts that stand in one field."""
        return [fact for fact in self.facts if fact.kind == field]


def records_of(cases: Sequence[Case], catalog: Catalog) -> list[CaseRecord]:
    return build_records(cases, facts_by_case(cases, catalog), catalog.reviews)


def summaries(catalog: Catalog) -> dict[str, CaseSummary]:
    """Return every case's record without its facts, by case key."""
    if catalog.cases:
        return catalog.cases
    return {record.case_key: record for record in records_of(cases_of(catalog.live.values()), catalog)}


def review_of(case: Case, catalog: Catalog) -> ReviewState:
    return catalog.cases[case.key].review if case.key in catalog.cases else "unreviewed"


def unreviewed_notes(states: Sequence[ReviewState]) -> list[str]:
    """Return a note on how many of the records behind a result nobody has approved, or none if all are approved."""
    count = states.count("unreviewed")
    return [f"Unreviewed: {count} of the {counted(len(states), 'case record')} behind this."] if count else []


def failures_among(cases: Iterable[Case], catalog: Catalog) -> list[Case]:
    """Return the cases that tell of a failure, and so leave out papers and manuals."""
    return [case for case in cases if case.key not in catalog.cases or catalog.cases[case.key].is_failure]


def review_queue(catalog: Catalog) -> list[CaseSummary]:
    """Return the unreviewed records, the least sure first."""
    unreviewed = (summary for summary in summaries(catalog).values() if summary.review == "unreviewed")
    return sorted(unreviewed, key=lambda summary: (summary.confidence, summary.name.casefold()))


def document_records(documents: Sequence[LiveDocument], catalog: Catalog) -> list[CaseRecord]:
    """Return, for each document, its case's record under the document's own file, kind and title."""
    cases = whole_cases(documents, catalog)
    facts = facts_by_case(cases, catalog)
    by_case = {record.case_key: record for record in build_records(cases, facts, catalog.reviews)}

    def own_fields(document: LiveDocument) -> dict[str, object]:
        own = [fact for fact in facts[document.case] if fact.version == document.version]
        named: dict[str, object] = {fact.kind: fact.value for fact in own if fact.kind in ("kind", "title")}
        return {**document.model_dump(include={"doc_id", "file", "title"}), **named}

    return [by_case[document.case].model_copy(update=own_fields(document)) for document in documents]


def build_records(
    cases: Sequence[Case], facts: dict[str, list[PlacedFact]], reviews: Iterable[Review]
) -> list[CaseRecord]:
    """Return the cases' records, given their facts by case key and all reviews, oldest first."""
    case_of, by_case = {doc_id: case.key for case in cases for doc_id in case.doc_ids}, defaultdict(list)
    for review in reviews:
        by_case[case_of.get(review.doc_id)].append(review)
    return [_record(case, facts[case.key], by_case[case.key]) for case in cases]


def _record(case: Case, all_facts: list[PlacedFact], reviews: list[Review]) -> CaseRecord:
    facts = {kind: representative_facts(all_facts, kind) for kind in get_args(FactKind)}
    values: dict[str, Any] = {kind: next((fact.value for fact in facts[kind]), None) for kind in _SINGLE}
    values["title"] = values["title"] or case.main.title
    values |= dict(case.fields) | {"cause": next((fact.value for fact in found_causes(all_facts)), None)}
    fingerprints = {field: _fingerprint(field, values.get(field), facts.get(field, [])) for field in FIELD_NAMES}
    accepted: dict[str, Review] = {}
    for review in reviews:
        accepted = {} if review.reopens else accepted | dict.fromkeys(review.fingerprints, review)
    open_fields = [field for field, fingerprint in fingerprints.items() if fingerprint not in accepted]
    last = (
        None if open_fields else max(map(accepted.__getitem__, fingerprints.values()), key=lambda review: review.review)
    )
    confidences = [fact.confidence for field in open_fields for fact in facts.get(field, []) if fact.confidence]
    if values["kind"] not in ("paper", "other"):
        confidences += [0.0 for field in _ESSENTIAL if field in open_fields and not facts[field]]
    return CaseRecord(
        case_key=case.key,
        name=case.name,
        doc_id=case.main.doc_id,
        file=case.main.file,
        review="approved" if last else "unreviewed",
        reviewed_by=last.author if last else None,
        reviewed=last.made if last else None,
        open_fields=open_fields,
        confidence=min(confidences, default=1.0),
        modes=[fact.value for fact in facts["mode"] if fact.certainty in FOUND_CERTAINTIES],
        contributing_causes=[fact.value for fact in facts["contributing_cause"]],
        recommendations=[fact.value for fact in facts["recommendation"]],
        facts=[fact for of_kind in facts.values() for fact in of_kind],
        fingerprints=fingerprints,
        **values,
    )


def _fingerprint(field: str, value: object, facts: list[PlacedFact]) -> str:
    """Return a mark of a field's values and quotes. Pages and line breaks are left out, since any edit may move them."""
    content = [(fact.value, fact.certainty, fact.label, fact.addressee, words(fact.quote or "")) for fact in facts]
    return f"{field}:{hashlib.sha256(repr((str(value), content)).encode()).hexdigest()[:12]}"
