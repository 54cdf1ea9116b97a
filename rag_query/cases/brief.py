"""Selects what goes into a case's brief. Every line is the report's own words or a field of the record."""

from collections.abc import Sequence
from typing import get_args

import numpy as np

from rag_query.cases.case import Case, cases_of
from rag_query.cases.findings import Finding, findings_of
from rag_query.cases.precedents import precedents_like
from rag_query.cases.record import FIELD_NAMES, CaseRecord, records_of
from rag_query.cases.resemblance import description_of
from rag_query.citations import cite_exactly
from rag_query.correction_notes import corrected_row, notes_of
from rag_query.toolkit import Toolkit
from rag_store.language.amounts import amounts_in
from rag_store.language.dates import find_dates
from rag_store.language.statements import Statement, statements_of
from rag_store.language.text import counted
from rag_store.records import CaseField, Passage, PlacedFigure, Record

# These keep a brief to two pages.
MOST_LINES = {"happened": 3, "causes": 4, "measurements": 4, "recommendations": 5, "precedents": 3}
MIN_WORDS, MOST_WORDS = 6, 55


class Brief(Record):
    """A case on one or two pages. `fields` are the record's short ones, and `sections` the rest, by heading."""

    record: CaseRecord
    fields: dict[str, list[Finding]]
    sections: dict[str, list[Finding]]
    figure: PlacedFigure | None
    notes: list[str]


def brief_of(case: Case, kit: Toolkit) -> Brief:
    """Return the brief of a case. The path of its figure's picture is absolute."""
    catalog = kit.catalog
    [record] = records_of([case], catalog)
    causes = [*record.facts_of("cause"), *record.facts_of("contributing_cause")][: MOST_LINES["causes"]]
    recommendations = record.facts_of("recommendation")
    quoted = " ".join(fact.quote or "" for fact in (*causes, *recommendations))
    statements = [
        statement
        for version in case.versions
        for statement in statements_of(catalog.chunks([version]), case.fields)
        if not statement.is_of_another and statement.text not in quoted
    ]
    happened = _what_happened(statements, case)
    topic = kit.topic_vector(description_of(case, record.facts))
    measurements = _measurements([statement for statement in statements if statement not in happened], topic, kit)
    sections = {
        "What happened": _as_findings(happened, kit),
        "Cause": findings_of(causes, catalog),
        "Key measurements": _as_findings(measurements, kit),
        "Recommendations": findings_of(recommendations[: MOST_LINES["recommendations"]], catalog),
        "Nearest precedents": _precedents(case, kit),
    }
    short = ("asset", "model", "operator", "component", "material", "mode", "service_life")
    fields = {FIELD_NAMES[field]: findings_of(record.facts_of(field)[:4], catalog) for field in short}
    corrections = [
        correction
        for correction in catalog.corrections
        if correction.doc_id in case.doc_ids and correction.field in (*get_args(CaseField), "title", "cell")
    ]
    more = len(recommendations) - MOST_LINES["recommendations"]
    return Brief(
        record=record,
        fields={name: findings for name, findings in fields.items() if findings},
        sections={name: [_shortened(finding) for finding in findings] for name, findings in sections.items()},
        figure=_figure(case, topic, kit),
        notes=[f"The record has {counted(more, 'more recommendation')}."] * (more > 0) + notes_of(corrections),
    )


def _what_happened(statements: list[Statement[Passage]], case: Case) -> list[Statement[Passage]]:
    """Return the sentences from the first that gives the incident's date, or else the summary's or the report's first."""
    prose = [
        statement
        for statement in statements
        if statement.span.kind == "prose" and len(statement.text.split()) >= MIN_WORDS and statement.text.endswith(".")
    ]
    day = case.fields.incident_date
    dated = (statement for statement in prose if any(day in found.readings for found in find_dates(statement.text)))
    summary = (statement for statement in prose if statement.chunk.section_type == "Summary")
    if (first := next(dated, None) or next(summary, None) or next(iter(prose), None)) is None:
        return []
    following = prose[prose.index(first) :][: MOST_LINES["happened"]]
    return [statement for statement in following if statement.span.locator == first.span.locator]


def _measurements(
    statements: list[Statement[Passage]], topic: Sequence[float], kit: Toolkit
) -> list[Statement[Passage]]:
    """Return the sentences and table rows with a measured amount that are nearest to the findings, in their order.

    Those that the report itself puts into its summary or conclusions come first. A length of time is no measurement.
    """
    measured = {
        statement.text: statement
        for statement in statements
        if len((text := _text_of(statement)).split()) <= MOST_WORDS
        and any(unit not in (None, "s") and text[start].isdigit() for start, _, unit in amounts_in(text))
    }

    def standing(statement: Statement[Passage]) -> tuple[bool, float]:
        is_key = statement.chunk.section_type in ("Summary", "Conclusion")
        return is_key, float(np.dot(topic, kit.topic_vector(_text_of(statement))))

    best = sorted(measured.values(), key=standing, reverse=True)[: MOST_LINES["measurements"]]
    return [statement for statement in measured.values() if statement in best]


def _text_of(statement: Statement[Passage]) -> str:
    """Return a sentence as it is, and a table's row with each cell under its column's name."""
    if statement.span.kind != "row":
        return statement.text
    cells, names = [cell.strip() for cell in statement.text.strip().strip("|").split("|")], statement.chunk.column_names
    named = (
        [f"{name}: {cell}" for name, cell in zip(names, cells, strict=True) if cell]
        if len(names) == len(cells)
        else cells
    )
    return "; ".join(filter(None, named))


def _as_findings(statements: list[Statement[Passage]], kit: Toolkit) -> list[Finding]:
    texts = [corrected_row(_text_of(one), one.chunk.table_id, one.span.row, kit.catalog) for one in statements]
    return [
        Finding(text=text, value=text, citations=citations)
        for statement, text in zip(statements, texts, strict=True)
        if (citations := cite_exactly(kit.catalog, statement.chunk, statement.start, statement.end))
    ]


def _precedents(case: Case, kit: Toolkit) -> list[Finding]:
    found = precedents_like(case, cases_of(kit.catalog.live.values()), kit, MOST_LINES["precedents"])
    return [
        Finding(
            text=f"{other.case} ({other.review}): {'. '.join(filter(None, [other.component, other.finding]))}",
            value=other.case,
            citations=other.citations[:2],
            notes=other.notes,
        )
        for other in found.cases
    ]


def _figure(case: Case, topic: Sequence[float], kit: Toolkit) -> PlacedFigure | None:
    """Return the figure whose caption is nearest to the findings."""
    figures = [figure for figure in kit.catalog.figures(case.versions) if figure.png and figure.caption]
    best = max(figures, key=lambda figure: np.dot(topic, kit.topic_vector(figure.caption or "")), default=None)
    return best and best.model_copy(update={"png": str(kit.workspace.home / (best.png or ""))})


def _shortened(finding: Finding) -> Finding:
    pieces = finding.text.split()
    return (
        finding
        if len(pieces) <= MOST_WORDS
        else finding.model_copy(update={"text": " ".join(pieces[:MOST_WORDS]) + " …"})
    )
