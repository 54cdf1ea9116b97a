"""The register of recommendations across cases: each with its status and owner, and those that recur grouped."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from rag_query.answers import Citation
from rag_query.cases.case import Case, cases_of
from rag_query.cases.findings import finding_of_each, group_facts, missing_facts_notes
from rag_query.cases.record import CaseRecord, build_records, records_of
from rag_query.linear import load_weights
from rag_query.toolkit import Toolkit
from rag_store.case_records import CaseSummary, Progress, Recommendation, Tracking
from rag_store.catalog.reader import Catalog
from rag_store.catalog.writer import PeoplesWork
from rag_store.language.text import is_same_statement, words
from rag_store.records import Document, LiveDocument, PlacedFact, Record


class Registered(Recommendation):
    """A recommendation with its citations. Those that say much the same share a `group`, which `recurs` in so many cases."""

    citations: list[Citation]
    notes: list[str]
    group: int
    recurs: int


class Register(Record):
    """The recommendations of some cases, group by group, with those that recur most first."""

    recommendations: list[Registered]
    notes: list[str]


def register_of(
    cases: Sequence[Case], kit: Toolkit, status: Progress | None = None, owner: str | None = None
) -> Register:
    """Return the cases' recommendations. `status` and `owner` select among them after they are grouped."""
    catalog = kit.catalog
    rows = list(_rows(cases, records_of(cases, catalog), catalog.trackings))
    groups = recurring_groups([kit.topic_vector(row.text) for row, _ in rows], load_weights("recurring")["similarity"])
    counted = [(len({rows[index][0].case_key for index in group}), group) for group in groups]
    chosen = [
        (row, fact, number, count)
        for number, (count, group) in enumerate(sorted(counted, key=lambda pair: -pair[0]), start=1)
        for row, fact in map(rows.__getitem__, group)
        if status in (None, row.status) and (owner is None or owner.casefold() == (row.owner or "").casefold())
    ]
    findings = finding_of_each([fact for _, fact, _, _ in chosen], catalog)
    listed = [
        Registered(**dict(row), citations=finding.citations, notes=finding.notes, group=number, recurs=count)
        for (row, _, number, count), finding in zip(chosen, findings, strict=True)
        if finding
    ]
    return Register(
        recommendations=listed, notes=[*_orphan_notes(cases, rows, catalog), *missing_facts_notes(cases, catalog)]
    )


def recurring_groups(vectors: Sequence[Sequence[float]], min_similarity: float) -> list[list[int]]:
    """Return the positions of the unit vectors in groups. Each joins the group whose first member is most like it."""
    matrix, groups = np.array(vectors, np.float32), list[list[int]]()
    firsts = np.empty_like(matrix)
    for position, vector in enumerate(matrix):
        similarities = firsts[: len(groups)] @ vector
        if groups and similarities.max() >= min_similarity:
            groups[int(similarities.argmax())].append(position)
        else:
            firsts[len(groups)] = vector
            groups.append([position])
    return groups


def all_recommendations(catalog: Catalog) -> list[tuple[Recommendation, PlacedFact]]:
    """Return each row of the register with the fact that it was made from."""
    cases = cases_of(catalog.live.values())
    return list(_rows(cases, records_of(cases, catalog), catalog.trackings))


def case_tables(
    documents: Sequence[Document], work: PeoplesWork, facts: list[PlacedFact]
) -> tuple[list[CaseSummary], list[Recommendation]]:
    """Return the rows of the catalog's tables `cases` and `recommendations`, given all corrected facts."""
    cases = cases_of(LiveDocument(**dict(document)) for document in documents if document.version)
    records = build_records(cases, group_facts(cases, facts), work.reviews)
    summaries = [CaseSummary(**record.model_dump(exclude={"facts", "fingerprints"})) for record in records]
    return summaries, [row for row, _ in _rows(cases, records, work.trackings)]


def tracked_text(fact: PlacedFact) -> str:
    """Return the words by which a status finds its recommendation. They outlive a user's correction of it."""
    return " ".join(words(fact.extracted or fact.value))


def _rows(
    cases: Sequence[Case], records: Sequence[CaseRecord], trackings: Sequence[Tracking]
) -> Iterator[tuple[Recommendation, PlacedFact]]:
    by_document = defaultdict(list)
    for tracking in trackings:
        by_document[tracking.doc_id].append(tracking)
    for case, record in zip(cases, records, strict=True):
        of_case = sorted(
            (entry for doc_id in case.doc_ids for entry in by_document[doc_id]), key=lambda entry: -entry.tracking
        )
        facts = record.facts_of("recommendation")
        texts = set(map(tracked_text, facts))
        for fact in facts:
            text = tracked_text(fact)
            latest = next(
                (
                    entry
                    for entry in of_case
                    if entry.text == text or (entry.text not in texts and is_same_statement(entry.text, text))
                ),
                None,
            )
            progress = latest.model_dump(include={"status", "owner", "note"}) if latest else {}
            row = Recommendation(
                recommendation_id=hashlib.sha256(f"{case.key}\0{text}".encode()).hexdigest()[:10],
                **record.model_dump(include={"case_key", "name", "review", "client_id", "incident_date"}),
                **fact.model_dump(include={"doc_id", "file", "ordinal", "label", "addressee", "page"}),
                text=fact.value,
                updated_by=latest.author if latest else None,
                updated=latest.made if latest else None,
                **progress,
            )
            yield row, fact


def _orphan_notes(cases: Sequence[Case], rows: list[tuple[Recommendation, PlacedFact]], catalog: Catalog) -> list[str]:
    """Return a note for each status whose recommendation is no longer in its case's record."""
    case_of = {doc_id: case for case in cases for doc_id in case.doc_ids}
    facts = defaultdict(list)
    for row, fact in rows:
        facts[row.case_key].append(fact)
    latest = {(entry.doc_id, entry.text): entry for entry in catalog.trackings if entry.doc_id in case_of}
    return [
        f"{case_of[entry.doc_id].name} no longer has “{entry.text}”, whose status was {entry.status.replace('_', ' ')}."
        for entry in latest.values()
        if not any(is_same_statement(entry.text, tracked_text(fact)) for fact in facts[case_of[entry.doc_id].key])
    ]
