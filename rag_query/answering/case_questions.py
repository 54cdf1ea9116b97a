"""Answers questions about named cases from their facts and timelines."""

import re
from typing import get_args

from rag_query.agents.summary.agent import scope_of
from rag_query.analysis import Intent
from rag_query.analysis.forms import field_asked_for
from rag_query.answering.decision import not_found
from rag_query.answers import Answer, Citation
from rag_query.cases.case import Case, case_or_none, whole_cases
from rag_query.cases.findings import KIND_NAMES, Finding, facts_by_case, findings_of, representative_facts
from rag_query.cases.record import records_of, review_of, unreviewed_notes
from rag_query.cases.timeline import timeline_of
from rag_query.citations import add_citations
from rag_query.correction_notes import notes_of
from rag_query.retrieval.ranking import Scored
from rag_query.toolkit import Toolkit
from rag_store.records import CaseField, Correction

MAX_EVENTS = 40
_COMPARE = re.compile(r"(?i)^(?:please |can you |could you )?compare (?P<cases>.+?)[?.]?$")


def answer_timeline(intent: Intent, retrieved: list[Scored], kit: Toolkit) -> Answer | None:
    """Return the first MAX_EVENTS dated events of the documents asked about as an answer, or None if there are none."""
    timeline = timeline_of("", scope_of(intent, retrieved), kit)
    citations: list[Citation] = []
    lines = [
        f"{event.when}{' (inferred)' * event.inferred}: {event.text}{add_citations(citations, event.citations)}"
        for event in timeline.events[:MAX_EVENTS]
    ]
    is_cut = len(timeline.events) > MAX_EVENTS
    cut_notes = [
        f"The list stops at {MAX_EVENTS} of {len(timeline.events)} events; the case's timeline has all."
    ] * is_cut
    return _cited_answer(lines, citations, [*timeline.notes, *cut_notes])


def answer_comparison(intent: Intent, discussed: list[Case], kit: Toolkit) -> Answer | None:
    """Return the facts of the cases that the question asks to compare, side by side.

    Return None unless it names nothing but two or more cases, each with a cause or a failure mode.
    """
    if not (match := _COMPARE.match(intent.question)):
        return None
    cases: list[Case] = []
    for name in re.split(r"(?i),? (?:and|with|to|against|versus|vs\.?) |, ", match["cases"]):
        if re.fullmatch(r"(?i)it|them|(?:this|that)(?: one| case)?", name) and discussed:
            cases += discussed
        elif not re.search(
            r"(?i)\b(?:of|in|for) ", re.sub(r"(?i)^(?:the )?(?:causes?|findings|failures?) (?:of|in) ", "", name)
        ) and (case := case_or_none(name, kit.catalog)):
            cases.append(case)
        else:
            return None
    cases = list({case.key: case for case in cases}.values())
    facts = facts_by_case(cases, kit.catalog)
    if len(cases) < 2 or not all(
        representative_facts(facts[case.key], "cause") or representative_facts(facts[case.key], "mode")
        for case in cases
    ):
        return None
    citations: list[Citation] = []
    lines, notes = [], []
    for kind, label in KIND_NAMES.items():
        lines.append(f"{label}:")
        for case in cases:
            findings = findings_of(
                representative_facts(facts[case.key], kind)[: 1 if kind == "recommendation" else 4], kit.catalog
            )
            cited_text = "; ".join(finding.text + add_citations(citations, finding.citations) for finding in findings)
            lines.append(f"  {case.name}: {cited_text or 'not found'}")
            notes += [note for finding in findings for note in finding.notes]
    notes += unreviewed_notes([review_of(case, kit.catalog) for case in cases])
    return _cited_answer(
        lines, citations, [*notes, "Only each case's first recommendation is given; a comparison of the cases has all."]
    )


def answer_from_correction(intent: Intent, kit: Toolkit) -> Answer | None:
    """Return a field of the case's record if the question asks for one that a user has corrected, or else None."""
    if not kit.catalog.corrections or len(cases := whole_cases(intent.scope.answering, kit.catalog)) != 1:
        return None
    asked = field_asked_for(intent.focus, kit.default_embedder) if intent.form != "yes_no" else None
    of_case = [correction for correction in kit.catalog.corrections if correction.doc_id in cases[0].doc_ids]
    # The router would answer a question of the form "cause" with the report's own cause.
    for field in filter(None, [asked, "cause" * (intent.form == "cause")]):
        if corrections := [correction for correction in of_case if correction.field == field]:
            return _answer_from_record(cases, field, corrections, kit)
    return None


def _answer_from_record(cases: list[Case], field: str, corrections: list[Correction], kit: Toolkit) -> Answer:
    [record], notes, citations = records_of(cases, kit.catalog), notes_of(corrections), list[Citation]()
    findings = findings_of([fact for fact in record.facts_of(field) if fact.certainty != "ruled_out"], kit.catalog)
    if field in get_args(CaseField) and (value := getattr(record, field)):
        findings = [Finding(text=str(value), value=str(value))]
    if not findings:
        return not_found("needle").model_copy(update={"notes": notes})
    text = "\n".join(finding.text + add_citations(citations, finding.citations) for finding in findings)
    value = None if field == "recommendation" and len(findings) > 1 else findings[0].value
    return Answer(
        agent="needle",
        status="answered",
        answer=text,
        value=value,
        citations=citations,
        notes=notes,
        cases=[record.name],
    )


def _cited_answer(lines: list[str], citations: list[Citation], notes: list[str]) -> Answer | None:
    """Return the lines as a summary answer, or None if nothing is cited."""
    text = "\n".join(lines)
    return (
        Answer(agent="summary", status="answered", answer=text, citations=citations, notes=notes) if citations else None
    )
