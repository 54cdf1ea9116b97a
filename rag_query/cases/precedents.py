"""Finds and ranks the cases that resemble a failure, over the whole library."""

from collections import Counter
from datetime import date

import numpy as np

from rag_query.analysis.parsing import checked_question
from rag_query.answers import Citation
from rag_query.cases.case import Case
from rag_query.cases.findings import facts_by_case, findings_of, missing_facts_notes, representative_facts
from rag_query.cases.record import failures_among, review_of
from rag_query.cases.resemblance import Resemblance, Search, description_of, found_modes, resemblances, search_for
from rag_query.citations import cite_exactly
from rag_query.linear import load_weights, weighted_sum
from rag_query.toolkit import Toolkit
from rag_store.case_records import ReviewState
from rag_store.language.statements import statements_of
from rag_store.language.vocabulary import load_vocabulary
from rag_store.records import CaseFields, Certainty, Passage, Record

LIMIT = 20


class Precedent(Record):
    """A case that resembles the failure asked about.

    `certainty` is how sure the report is of `mode`. `finding` is what the report itself concludes, and `why` says
    what makes it a match.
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
    why: list[str] = []
    review: ReviewState = "unreviewed"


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


def precedents_for(text: str, cases: list[Case], kit: Toolkit, limit: int | None = LIMIT) -> Precedents:
    """Return those of `cases` that resemble the failure described in the text, best first.

    With no `limit` all are returned, to be counted, but only the best LIMIT of each kind of match are cited.
    """
    vocabulary = load_vocabulary(kit.workspace.settings.vocabulary_file)
    return _rank_cases(search_for(checked_question(text), vocabulary), cases, kit, limit)


def precedents_like(case: Case, cases: list[Case], kit: Toolkit, limit: int | None = LIMIT) -> Precedents:
    """Return the others of `cases` that resemble `case` in its failure modes, part and description, best first."""
    facts = facts_by_case([case], kit.catalog)[case.key]
    component = " ".join(fact.value for fact in representative_facts(facts, "component"))
    parts = load_vocabulary(kit.workspace.settings.vocabulary_file).parts(component)[-1:]
    search = Search(description_of(case, facts), [fact.value for fact in found_modes(facts)], parts)
    return _rank_cases(search, [other for other in cases if other.key != case.key], kit, limit)


def _rank_cases(search: Search, cases: list[Case], kit: Toolkit, limit: int | None) -> Precedents:
    """Return the failures that name a mode of the search, have its part or read like it, ranked and cited."""
    cases, weights = failures_among(cases, kit.catalog), load_weights("precedents")
    matches = [
        match
        for match in resemblances(search, cases, kit)
        if match.mode or match.features["has_the_part"] or match.similarity >= weights["least_similarity"]
    ]
    matches.sort(key=lambda match: -weighted_sum(weights, match.features))
    ruled_out = [match for match in matches if match.mode and match.mode.certainty == "ruled_out"]
    others = [match for match in matches if not (match.mode and match.mode.certainty == "ruled_out")]

    def cited(group: list[Resemblance]) -> list[Precedent]:
        precedents, counts = [], Counter[object]()
        for match in group[:limit]:
            kind = match.mode and match.mode.certainty, match.features["has_the_part"]
            if precedent := _precedent(match, search, len(cases), kit, cite=bool(limit) or counts[kind] < LIMIT):
                precedents.append(precedent)
                counts[kind] += 1
        return precedents

    return Precedents(
        modes=search.modes,
        parts=search.parts,
        searched=len(cases),
        matching=len(others),
        cases=cited(others),
        ruled_out=cited(ruled_out),
        notes=missing_facts_notes(cases, kit.catalog),
    )


def _precedent(match: Resemblance, search: Search, searched: int, kit: Toolkit, *, cite: bool) -> Precedent | None:
    """Return the match with its findings and the reasons for it, or None if nothing of it can be cited."""
    components, causes = (representative_facts(match.facts, kind)[:1] for kind in ("component", "cause"))
    modes = [match.mode] if match.mode else found_modes(match.facts)[:1]
    facts = [*modes, *causes] or components
    findings = findings_of(facts, kit.catalog) if cite else []
    alike = _nearest_sentence(match.passage, search.text, kit) if cite and match.passage and not match.mode else []
    if not ((findings or alike) if cite else (facts or match.passage)):
        return None
    why = [f"It has {match.mode.value} as {match.mode.certainty}.".replace("_", " ")] if match.mode else []
    why += ["It is about the same kind of part."] * bool(match.features["has_the_part"])
    why += [f"It says: “{' '.join(citation.quote.split())}”" for citation in alike[:1]]
    document = kit.catalog.live[facts[0].version] if facts else match.case.main
    return Precedent(
        case=match.case.name,
        **document.model_dump(include={"file", "doc_id"}),
        **match.case.fields.model_dump(),
        component=components[0].value if components else None,
        mode=modes[0].value if modes else None,
        certainty=(facts[0].certainty if facts else None) or "mentioned",
        finding=". ".join(finding.text for finding in findings) or "Its record has no finding",
        similarity=round(match.similarity, 3),
        has_the_part=bool(match.features["has_the_part"]),
        citations=list(dict.fromkeys([*(citation for finding in findings for citation in finding.citations), *alike])),
        notes=[note for finding in findings for note in finding.notes],
        searched=searched,
        why=why or ["Its record reads alike."],
        review=review_of(match.case, kit.catalog),
    )


def _nearest_sentence(passage: Passage, text: str, kit: Toolkit) -> list[Citation]:
    """Return the citations of the passage's sentence that is most like the text, unless all tell of other incidents."""
    fields, vector = CaseFields(case_id=passage.case_id, incident_date=passage.incident_date), kit.topic_vector(text)
    own = [
        statement
        for statement in statements_of([passage], fields)
        if not statement.is_of_another and statement.span.kind != "caption"
    ]
    best = max(own, key=lambda statement: np.dot(vector, kit.topic_vector(statement.text)), default=None)
    return cite_exactly(kit.catalog, passage, best.start, best.end) if best else []
