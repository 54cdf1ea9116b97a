"""The cases that are like a failure, over the whole library."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np

from rag_query.analysis.query import checked_question
from rag_query.answers import Citation
from rag_query.cases.case import Case
from rag_query.cases.findings import facts_by_case, findings_of, shown, without_facts
from rag_query.toolkit import Toolkit
from rag_store.language.text import stems
from rag_store.language.vocabulary import Vocabulary, load_vocabulary
from rag_store.records import FOUND, Certainty, PlacedFact, Record

LIMIT = 20
MIN_SIMILARITY = 0.35
_TIERS: dict[Certainty, int] = {"confirmed": 0, "likely": 0, "mentioned": 1, "ruled_out": 2}


class Precedent(Record):
    """`certainty` is the report's of `mode`. `finding` is what the report itself concludes."""

    case: str
    file: str
    doc_id: str
    case_id: str | None
    client_id: str | None
    incident_date: date | None
    component: str | None
    mode: str | None
    certainty: Certainty
    finding: str
    similarity: float
    has_the_part: bool
    citations: list[Citation]
    notes: list[str]
    searched: int


class Precedents(Record):
    """`matching` counts all that match, of which `cases` holds the best."""

    modes: list[str]
    parts: list[str]
    searched: int
    matching: int
    cases: list[Precedent]
    ruled_out: list[Precedent]
    notes: list[str]


@dataclass(frozen=True)
class _Match:
    case: Case
    facts: list[PlacedFact]
    fact: PlacedFact
    similarity: float
    has_the_part: bool

    @property
    def certainty(self) -> Certainty:
        return self.fact.certainty or "mentioned"

    @property
    def rank(self) -> tuple[object, ...]:
        """The part that was asked for counts for more than the step from likely to confirmed."""
        is_of_another = bool(self.fact.kind == "mode" and self.fact.qualifier)
        return (
            _TIERS[self.certainty],
            not self.has_the_part,
            self.certainty == "likely",
            is_of_another,
            -self.similarity,
        )


def precedents_for(text: str, cases: list[Case], kit: Toolkit, limit: int = LIMIT) -> Precedents:
    vocabulary, text = load_vocabulary(kit.workspace.settings.vocabulary_file), checked_question(text)
    return _ranked(text, modes_meant(text, vocabulary), vocabulary.parts(text), cases, kit, limit)


def precedents_like(case: Case, cases: list[Case], kit: Toolkit, limit: int = LIMIT) -> Precedents:
    facts = facts_by_case([case], kit.catalog)[case.key]
    modes = [fact.value for fact in shown(facts, "mode") if fact.certainty in FOUND]
    component = " ".join(fact.value for fact in shown(facts, "component"))
    parts = load_vocabulary(kit.workspace.settings.vocabulary_file).parts(component)[-1:]
    return _ranked(_description(case, facts), modes, parts, [one for one in cases if one.key != case.key], kit, limit)


def modes_meant(text: str, vocabulary: Vocabulary) -> list[str]:
    """A word that several modes' names share, such as fatigue or wear, means them all."""
    names = list(dict.fromkeys(filter(None, vocabulary.mode_of_term.values())))
    mentions = [mention for mention in vocabulary.mentions(text) if not mention.denied]
    said = [set(stems(one.sentence[one.start : one.end])) for one in mentions]
    if not mentions:
        return [name for name in names if stems(name)[-1] in set(stems(text)) - set(stems("failure damage"))]
    wider = [name for name in names if any(term <= set(stems(name)) for term in said)]
    return list(dict.fromkeys([*(mention.mode for mention in mentions), *wider]))


def _ranked(text: str, modes: list[str], parts: list[str], cases: list[Case], kit: Toolkit, limit: int) -> Precedents:
    by_case = facts_by_case(cases, kit.catalog)
    telling = [(case, fact) for case in cases if (fact := _telling_fact(by_case[case.key], modes))]
    descriptions = [_description(case, by_case[case.key]) for case, _ in telling]
    asked, matches = kit.embedder.embed_query(text), []
    for (case, fact), description in zip(telling, descriptions, strict=True):
        similarity = float(np.dot(asked, kit.vector_of(description)))
        named = set(
            stems(" ".join(one.value for one in shown(by_case[case.key], "component")) or case.main.title or "")
        )
        has_the_part = any(set(stems(part)) <= named for part in parts)
        if modes or has_the_part or similarity >= MIN_SIMILARITY or set(stems(text)) <= set(stems(description)):
            matches.append(_Match(case, by_case[case.key], fact, similarity, has_the_part))
    matches.sort(key=lambda match: match.rank)
    open_ones = [match for match in matches if match.certainty != "ruled_out"]
    return Precedents(
        modes=modes,
        parts=parts,
        searched=len(cases),
        matching=len(open_ones),
        cases=_cited(open_ones[:limit], len(cases), kit),
        ruled_out=_cited([match for match in matches if match.certainty == "ruled_out"][:limit], len(cases), kit),
        notes=without_facts(cases, kit.catalog),
    )


def _telling_fact(facts: list[PlacedFact], modes: list[str]) -> PlacedFact | None:
    """The case's word on these modes or, where none is asked for, its own result."""
    if not modes:
        found = [fact for fact in shown(facts, "mode") if fact.certainty in FOUND]
        return next(iter([*found, *shown(facts, "cause"), *shown(facts, "component")]), None)
    settled = [fact for fact in shown(facts, "mode") if fact.value in modes]
    mentions = [fact for fact in facts if fact.kind == "mode" and fact.value in modes and fact.certainty == "mentioned"]
    return next(iter([*settled, *sorted(mentions, key=lambda fact: bool(fact.qualifier))]), None)


def _description(case: Case, facts: list[PlacedFact]) -> str:
    modes = [fact for fact in shown(facts, "mode") if fact.certainty in FOUND]
    said = [fact.value for fact in (*shown(facts, "component"), *modes, *shown(facts, "cause")[:1])]
    return ". ".join([*said, case.main.title or case.main.file])


def _cited(matches: Sequence[_Match], searched: int, kit: Toolkit) -> list[Precedent]:
    precedents = []
    for match in matches:
        component, causes = shown(match.facts, "component")[:1], shown(match.facts, "cause")[:1]
        if not (telling := findings_of([match.fact], kit.catalog)):
            continue
        cause = findings_of([one for one in causes if one is not match.fact], kit.catalog)
        document = kit.catalog.live[match.fact.version]
        precedents.append(
            Precedent(
                case=match.case.name,
                **document.model_dump(include={"file", "doc_id", "case_id", "client_id", "incident_date"}),
                component=component[0].value if component else None,
                mode=match.fact.value if match.fact.kind == "mode" else None,
                certainty=match.certainty,
                finding=". ".join(one.text for one in (*telling, *cause)),
                similarity=round(match.similarity, 3),
                has_the_part=match.has_the_part,
                citations=list(dict.fromkeys(citation for one in (*telling, *cause) for citation in one.citations)),
                notes=[note for one in (*telling, *cause) for note in one.notes],
                searched=searched,
            )
        )
    return precedents
