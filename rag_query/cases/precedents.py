"""Finds and ranks the cases that resemble a failure, over the whole library."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np

from rag_query.analysis.parsing import checked_question
from rag_query.answers import Citation
from rag_query.cases.case import Case
from rag_query.cases.findings import facts_by_case, findings_of, missing_facts_notes, representative_facts
from rag_query.toolkit import Toolkit
from rag_store.language.text import stems
from rag_store.language.vocabulary import Vocabulary, load_vocabulary
from rag_store.records import FOUND_CERTAINTIES, Certainty, PlacedFact, Record

LIMIT = 20
MIN_SIMILARITY = 0.35
_TIERS: dict[Certainty, int] = {"confirmed": 0, "likely": 0, "mentioned": 1, "ruled_out": 2}


class Precedent(Record):
    """A case that resembles the failure asked about.

    `certainty` is how sure the report is of `mode`. `finding` is what the report itself concludes.
    """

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
    """The result of a search for precedents. `matching` counts all that match, of which `cases` holds the best.

    Cases that ruled the mode out are not counted there, and are in `ruled_out`.
    """

    modes: list[str]
    parts: list[str]
    searched: int
    matching: int
    cases: list[Precedent]
    ruled_out: list[Precedent]
    notes: list[str]


@dataclass(frozen=True)
class _Match:
    """A case that matches the search, with all its `facts` and the `fact` that it matched by."""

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
        """Return the sort key, best first.

        Having the part that was asked for counts for more than being confirmed rather than likely.
        """
        is_qualified_mode = bool(self.fact.kind == "mode" and self.fact.qualifier)
        return (
            _TIERS[self.certainty],
            not self.has_the_part,
            self.certainty == "likely",
            is_qualified_mode,
            -self.similarity,
        )


def precedents_for(text: str, cases: list[Case], kit: Toolkit, limit: int = LIMIT) -> Precedents:
    """Return those of `cases` that resemble the failure described in the text, best first."""
    vocabulary, text = load_vocabulary(kit.workspace.settings.vocabulary_file), checked_question(text)
    return _rank_cases(text, modes_meant(text, vocabulary), vocabulary.parts(text), cases, kit, limit)


def precedents_like(case: Case, cases: list[Case], kit: Toolkit, limit: int = LIMIT) -> Precedents:
    """Return the others of `cases` that resemble `case` in its failure modes, part and description, best first."""
    facts = facts_by_case([case], kit.catalog)[case.key]
    modes = [fact.value for fact in representative_facts(facts, "mode") if fact.certainty in FOUND_CERTAINTIES]
    component = " ".join(fact.value for fact in representative_facts(facts, "component"))
    parts = load_vocabulary(kit.workspace.settings.vocabulary_file).parts(component)[-1:]
    return _rank_cases(
        _description(case, facts), modes, parts, [other for other in cases if other.key != case.key], kit, limit
    )


def modes_meant(text: str, vocabulary: Vocabulary) -> list[str]:
    """Return the failure modes that the text refers to.

    A word that several modes' names share, such as fatigue or wear, means them all.
    """
    names = list(dict.fromkeys(filter(None, vocabulary.mode_of_term.values())))
    mentions = [mention for mention in vocabulary.mentions(text) if not mention.denied]
    mention_stems = [set(stems(mention.sentence[mention.start : mention.end])) for mention in mentions]
    if not mentions:
        return [name for name in names if stems(name)[-1] in set(stems(text)) - set(stems("failure damage"))]
    wider = [name for name in names if any(term <= set(stems(name)) for term in mention_stems)]
    return list(dict.fromkeys([*(mention.mode for mention in mentions), *wider]))


def _rank_cases(
    text: str, modes: list[str], parts: list[str], cases: list[Case], kit: Toolkit, limit: int
) -> Precedents:
    """Return the cases that match the modes or, if none is given, the parts or the text, ranked and cited."""
    by_case = facts_by_case(cases, kit.catalog)
    candidates = [(case, fact) for case in cases if (fact := _deciding_fact(by_case[case.key], modes))]
    descriptions = [_description(case, by_case[case.key]) for case, _ in candidates]
    query_vector, matches = kit.embedder.embed_query(text), []
    for (case, fact), description in zip(candidates, descriptions, strict=True):
        similarity = float(np.dot(query_vector, kit.vector_of(description)))
        component_stems = set(
            stems(
                " ".join(component.value for component in representative_facts(by_case[case.key], "component"))
                or case.main.title
                or ""
            )
        )
        has_the_part = any(set(stems(part)) <= component_stems for part in parts)
        if modes or has_the_part or similarity >= MIN_SIMILARITY or set(stems(text)) <= set(stems(description)):
            matches.append(_Match(case, by_case[case.key], fact, similarity, has_the_part))
    matches.sort(key=lambda match: match.rank)
    not_ruled_out = [match for match in matches if match.certainty != "ruled_out"]
    return Precedents(
        modes=modes,
        parts=parts,
        searched=len(cases),
        matching=len(not_ruled_out),
        cases=_cite_matches(not_ruled_out[:limit], len(cases), kit),
        ruled_out=_cite_matches(
            [match for match in matches if match.certainty == "ruled_out"][:limit], len(cases), kit
        ),
        notes=missing_facts_notes(cases, kit.catalog),
    )


def _deciding_fact(facts: list[PlacedFact], modes: list[str]) -> PlacedFact | None:
    """Return the case's strongest fact about these modes or, if no mode is given, its own main finding."""
    if not modes:
        found_modes = [fact for fact in representative_facts(facts, "mode") if fact.certainty in FOUND_CERTAINTIES]
        return next(
            iter([*found_modes, *representative_facts(facts, "cause"), *representative_facts(facts, "component")]), None
        )
    verdicts = [fact for fact in representative_facts(facts, "mode") if fact.value in modes]
    mentions = [fact for fact in facts if fact.kind == "mode" and fact.value in modes and fact.certainty == "mentioned"]
    return next(iter([*verdicts, *sorted(mentions, key=lambda fact: bool(fact.qualifier))]), None)


def _description(case: Case, facts: list[PlacedFact]) -> str:
    """Return the text that stands for a case in comparisons of similarity: component, modes, first cause and title."""
    modes = [fact for fact in representative_facts(facts, "mode") if fact.certainty in FOUND_CERTAINTIES]
    values = [
        fact.value
        for fact in (*representative_facts(facts, "component"), *modes, *representative_facts(facts, "cause")[:1])
    ]
    return ". ".join([*values, case.main.title or case.main.file])


def _cite_matches(matches: Sequence[_Match], searched: int, kit: Toolkit) -> list[Precedent]:
    """Return the matches as precedents, leaving out any whose fact has neither a citation nor a correction."""
    precedents = []
    for match in matches:
        component, causes = (
            representative_facts(match.facts, "component")[:1],
            representative_facts(match.facts, "cause")[:1],
        )
        if not (matched_findings := findings_of([match.fact], kit.catalog)):
            continue
        cause = findings_of([fact for fact in causes if fact is not match.fact], kit.catalog)
        document = kit.catalog.live[match.fact.version]
        precedents.append(
            Precedent(
                case=match.case.name,
                **document.model_dump(include={"file", "doc_id", "case_id", "client_id", "incident_date"}),
                component=component[0].value if component else None,
                mode=match.fact.value if match.fact.kind == "mode" else None,
                certainty=match.certainty,
                finding=". ".join(finding.text for finding in (*matched_findings, *cause)),
                similarity=round(match.similarity, 3),
                has_the_part=match.has_the_part,
                citations=list(
                    dict.fromkeys(citation for finding in (*matched_findings, *cause) for citation in finding.citations)
                ),
                notes=[note for finding in (*matched_findings, *cause) for note in finding.notes],
                searched=searched,
            )
        )
    return precedents
