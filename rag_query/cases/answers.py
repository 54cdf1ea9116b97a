"""Questions about whole cases, answered from their facts."""

import re
from contextlib import suppress

from rag_query.agents.summary import marks, scope_of
from rag_query.analysis import Query
from rag_query.answers import Answer, Citation
from rag_query.cases.case import Case, case_named, cases_of, whole_cases
from rag_query.cases.findings import FOUND, KIND_NAMES, facts_by_case, findings_of, shown
from rag_query.cases.precedents import Precedent, modes_meant, precedents_for, precedents_like
from rag_query.cases.timeline import timeline_of
from rag_query.retrieval import Scored
from rag_query.toolkit import Toolkit
from rag_store.errors import UsageError
from rag_store.records import FactKind
from rag_store.text import stems
from rag_store.vocabulary import load_vocabulary

MAX_EVENTS = 40
_CASES = r"(?:cases|failures|incidents|accidents|investigations|reports)"
ASKS_FOR_PRECEDENTS = re.compile(
    rf"(?i)^(?:in )?(?:which|what|how many|list|show(?: me)?|find|are there(?: any)?|any)(?: of)?(?: all)?(?: the| our)?"
    rf"(?: other| earlier| previous| past| similar)? {_CASES}\b(?! (?:of|in) (?:the|this) (?:report|case))"
    r"|^(?:have|did) we (?:ever )?(?:seen?|had|have)\b|\bprecedents?\b"
)
_LIKE_THIS_ONE = re.compile(
    r"(?i)\b(?:like|similar to|resembl\w+) (?P<other>.+?)[?.]?$|\b(?:this|that|it) before\b|\bsimilar\b"
)
_ASKING = frozenset(
    stems(
        "which list show find any cases failures incidents accidents investigations reports involve involved concern "
        "had seen ever before precedents caused due failed fail suffered earlier previous past similar found confirmed"
    )
)
_DENIAL = re.compile(
    r"(?i)\b(?:ruled?(?: out|(?=.* out\b))|excluded?|discounted|(?:found |had |showed )?no (?:evidence |signs? )?(?:of\b)?)"
)
_COMPARE = re.compile(r"(?i)^(?:please |can you |could you )?compare (?P<cases>.+?)[?.]?$")
_ASKS_FOR: dict[FactKind, str] = {
    "component": r"\b(?:what|which) (?:part |component )?(?:failed|broke)\b|\bfailed (?:part|component)\b",
    "mode": r"\b(?:failure|damage) (?:mode|mechanism)|\bmode of failure|\bhow did\b.*\bfail",
    "cause": r"^why\b.*\b(?:fail|break|burst|seize|fracture|happen)|\bwhat caused\b|\bwhat (?:was|were|is) (?:the|its) (?:\w+ )?causes?\b",
    "service_life": r"\bservice life\b|\bhow (?:long|many \w+) (?:had|did)\b.*\b(?:run|last|serve|in service)",
    "recommendation": r"\bwhat\b.*\brecommend",
}


def answer_timeline(query: Query, found: list[Scored], kit: Toolkit) -> Answer | None:
    timeline = timeline_of("", scope_of(query, found), kit.catalog)
    citations: list[Citation] = []
    lines = [
        f"{event.when}{' (inferred)' * event.inferred}: {event.text}{marks(citations, event.citations)}"
        for event in timeline.events[:MAX_EVENTS]
    ]
    is_cut = len(timeline.events) > MAX_EVENTS
    more = [
        f"The list stops at {MAX_EVENTS} of {len(timeline.events)} events; `faultbook timeline` gives all."
    ] * is_cut
    return _answer(lines, citations, [*timeline.notes, *more])


def answer_precedents(query: Query, discussed: list[Case], kit: Toolkit) -> Answer | None:
    """None unless the question names a mode, a part or a case to be like, and little else that facts could not test."""
    like = _LIKE_THIS_ONE.search(query.question)
    model = (
        (_case_or_none(like["other"], kit) if like["other"] else None) or next(iter(discussed), None) if like else None
    )
    rest = _DENIAL.sub(" ", ASKS_FOR_PRECEDENTS.sub(" ", query.question))
    if model and not modes_meant(rest, load_vocabulary(kit.workspace.settings.vocabulary_file)):
        result = precedents_like(model, cases_of(kit.catalog.documents), kit)
    else:
        result = precedents_for(f"{rest} failure", cases_of(query.allowed), kit)
        if not result.modes and not (result.parts and set(stems(rest)) - _ASKING <= set(stems(" ".join(result.parts)))):
            return None
    wants_denials = _DENIAL.search(query.question)
    fitting = [one for one in result.cases if one.certainty in FOUND or not result.modes]
    matching = (
        result.ruled_out if wants_denials else [one for one in fitting if one.has_the_part or model or not result.parts]
    )
    groups = {
        "": matching,
        "Of another part": [] if wants_denials or not result.modes else [one for one in fitting if one not in matching],
        "Ruled out in": [] if wants_denials else result.ruled_out,
    }
    subject = " or ".join(result.modes[:1] or result.parts[:1]) or "like it"
    searched = f"{len(matching)} of the {result.searched} case(s) searched {'ruled out' if wants_denials else 'found'}: {subject}."
    citations: list[Citation] = []
    lines = [searched]
    for heading, cases in groups.items():
        lines += [f"{heading}:"] * bool(heading and cases) + [_line(one, citations) for one in cases]
    mentions = [one.case for one in result.cases if one not in fitting]
    notes = [note for cases in groups.values() for one in cases for note in one.notes] + result.notes
    notes += [f"Only mentioned in: {', '.join(mentions)}."] * bool(mentions)
    notes += [f"Only the best {len(result.cases)} are shown; see `faultbook precedents --limit`."] * (
        result.matching > len(result.cases) and not mentions
    )
    is_a_count = query.question.lower().startswith("how many") and not (
        result.matching > len(result.cases) and not mentions
    )
    value = str(len(matching)) if is_a_count else ", ".join(one.case for one in matching)
    status = "answered" if matching else "not_found"
    return Answer(
        agent="summary",
        status=status,
        answer="\n".join(lines),
        value=value if matching else None,
        citations=citations,
        notes=notes,
    )


def _line(one: Precedent, citations: list[Citation]) -> str:
    name = f"{one.case} ({one.file})" if one.case != one.file else one.file
    return f"{name}: {f'{one.component}. ' if one.component else ''}{one.finding}.{marks(citations, one.citations)}"


def answer_comparison(query: Query, discussed: list[Case], kit: Toolkit) -> Answer | None:
    """None unless it names nothing but two or more cases, each with a finding."""
    if not (asked := _COMPARE.match(query.question)):
        return None
    cases: list[Case] = []
    for name in re.split(r"(?i),? (?:and|with|to|against|versus|vs\.?) |, ", asked["cases"]):
        if re.fullmatch(r"(?i)it|them|(?:this|that)(?: one| case)?", name) and discussed:
            cases += discussed
        elif not re.search(
            r"(?i)\b(?:of|in|for) ", re.sub(r"(?i)^(?:the )?(?:causes?|findings|failures?) (?:of|in) ", "", name)
        ) and (case := _case_or_none(name, kit)):
            cases.append(case)
        else:
            return None
    cases = list({case.key: case for case in cases}.values())
    facts = facts_by_case(cases, kit.catalog)
    if len(cases) < 2 or not all(shown(facts[case.key], "cause") or shown(facts[case.key], "mode") for case in cases):
        return None
    citations: list[Citation] = []
    lines, notes = [], []
    for kind, label in KIND_NAMES.items():
        lines.append(f"{label}:")
        for case in cases:
            findings = findings_of(shown(facts[case.key], kind)[: 1 if kind == "recommendation" else 4], kit.catalog)
            said = "; ".join(one.text + marks(citations, one.citations) for one in findings)
            lines.append(f"  {case.name}: {said or 'not found'}")
            notes += [note for one in findings for note in one.notes]
    return _answer(
        lines, citations, [*notes, "Only each case's first recommendation is given; `faultbook compare` has all."]
    )


def answer_from_correction(query: Query, kit: Toolkit) -> Answer | None:
    """A user's word on a case's fact stands above the report's sentences."""
    if not kit.catalog.corrections or len(cases := whole_cases(query.answering, kit.catalog)) != 1:
        return None
    facts = facts_by_case(cases, kit.catalog)[cases[0].key]
    for kind, pattern in _ASKS_FOR.items():
        corrected = [fact for fact in shown(facts, kind) if fact.correction and fact.certainty != "ruled_out"]
        if corrected and re.search(pattern, query.question, re.IGNORECASE):
            [finding] = findings_of(corrected[:1], kit.catalog)
            own = {"answer": finding.text, "value": finding.value, "citations": finding.citations}
            return Answer(agent="needle", status="answered", notes=finding.notes, **own)
    return None


def _case_or_none(name: str, kit: Toolkit) -> Case | None:
    with suppress(UsageError):
        return case_named(re.sub(r"(?i)^(?:the )?cases? ", "", name), kit.catalog)
    return None


def _answer(lines: list[str], citations: list[Citation], notes: list[str]) -> Answer | None:
    text = "\n".join(lines)
    return (
        Answer(agent="summary", status="answered", answer=text, citations=citations, notes=notes) if citations else None
    )
