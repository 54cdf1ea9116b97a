"""Answers questions about named cases from their facts and timelines."""

import re

from rag_query.agents.summary.agent import scope_of
from rag_query.analysis import Intent
from rag_query.answers import Answer, Citation
from rag_query.cases.case import Case, case_or_none, whole_cases
from rag_query.cases.findings import KIND_NAMES, facts_by_case, findings_of, representative_facts
from rag_query.cases.timeline import timeline_of
from rag_query.citations import add_citations
from rag_query.retrieval.ranking import Scored
from rag_query.toolkit import Toolkit
from rag_store.records import FactKind

MAX_EVENTS = 40
_COMPARE = re.compile(r"(?i)^(?:please |can you |could you )?compare (?P<cases>.+?)[?.]?$")
_ASKS_FOR: dict[FactKind, str] = {
    "component": r"\b(?:what|which) (?:part |component )?(?:failed|broke)\b|\bfailed (?:part|component)\b",
    "mode": r"\b(?:failure|damage) (?:mode|mechanism)|\bmode of failure|\bhow did\b.*\bfail",
    "cause": r"^why\b.*\b(?:fail|break|burst|seize|fracture|happen)|\bwhat caused\b|\bwhat (?:was|were|is) (?:the|its) (?:\w+ )?causes?\b",
    "service_life": r"\bservice life\b|\bhow (?:long|many \w+) (?:had|did)\b.*\b(?:run|last|serve|in service)",
    "recommendation": r"\bwhat\b.*\brecommend",
}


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
        f"The list stops at {MAX_EVENTS} of {len(timeline.events)} events; `faultbook timeline` gives all."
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
    return _cited_answer(
        lines, citations, [*notes, "Only each case's first recommendation is given; `faultbook compare` has all."]
    )


def answer_from_correction(intent: Intent, kit: Toolkit) -> Answer | None:
    """Return a user's corrected fact if the question asks for it, or None. A correction overrides the report's text."""
    if not kit.catalog.corrections or len(cases := whole_cases(intent.scope.answering, kit.catalog)) != 1:
        return None
    facts = facts_by_case(cases, kit.catalog)[cases[0].key]
    for kind, pattern in _ASKS_FOR.items():
        corrected = [
            fact for fact in representative_facts(facts, kind) if fact.correction and fact.certainty != "ruled_out"
        ]
        if corrected and re.search(pattern, intent.question, re.IGNORECASE):
            [finding] = findings_of(corrected[:1], kit.catalog)
            fields = {"answer": finding.text, "value": finding.value, "citations": finding.citations}
            return Answer(agent="needle", status="answered", notes=finding.notes, **fields)
    return None


def _cited_answer(lines: list[str], citations: list[Citation], notes: list[str]) -> Answer | None:
    """Return the lines as a summary answer, or None if nothing is cited."""
    text = "\n".join(lines)
    return (
        Answer(agent="summary", status="answered", answer=text, citations=citations, notes=notes) if citations else None
    )
