"""How much each case resembles a described failure: the features that scripts/fitting weighs."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from rag_query.cases.case import Case
from rag_query.cases.findings import facts_by_case, found_causes, representative_facts
from rag_query.linear import load_weights, weighted_sum
from rag_query.toolkit import Toolkit
from rag_store.index import Filter
from rag_store.language.negation import is_denied
from rag_store.language.text import search_terms, stems, words
from rag_store.language.vocabulary import Vocabulary
from rag_store.records import FOUND_CERTAINTIES, Passage, PlacedFact

PASSAGES = 200  # from each of the two searches
MOST_CASES = 60  # beyond those with the mode or the part, only the cases with the best passages are compared
MOST_EMBEDDED = 100  # of the cases that are compared, only the likeliest are worth the time to embed their records


@dataclass(frozen=True)
class Search:
    """A described failure, without what it denies, and the modes and parts that it names."""

    text: str
    modes: list[str]
    parts: list[str]


@dataclass(frozen=True)
class Resemblance:
    """A case's likeness to a search. `mode` is its strongest fact about the modes named, and `passage` the nearest."""

    case: Case
    facts: list[PlacedFact]
    mode: PlacedFact | None
    passage: Passage | None
    features: dict[str, float]

    @property
    def similarity(self) -> float:
        return max(self.features.get(name, 0.0) for name in ("record", "finding", "passage"))


def search_for(text: str, vocabulary: Vocabulary) -> Search:
    """Return the search for a description. A clause that denies a mode is left out, as its words would attract it."""
    clauses = re.split(r"[,;]| (?=but |without |and no )", text)
    kept = [clause for clause in clauses if not any(mention.denied for mention in vocabulary.mentions(clause))]
    wanted = " ".join(clause.strip() for clause in kept) or text
    return Search(wanted, modes_meant(text, vocabulary), vocabulary.parts(wanted))


def modes_meant(text: str, vocabulary: Vocabulary) -> list[str]:
    """Return the failure modes that the text names without denying them.

    A word that several modes' names share, such as fatigue or wear, means them all.
    """
    names = list(dict.fromkeys(filter(None, vocabulary.mode_of_term.values())))
    if not (mentions := vocabulary.mentions(text)):
        nouns = {match[0] for match in re.finditer(r"\w+", text.lower()) if not is_denied(text.lower(), *match.span())}
        return [name for name in names if words(name)[-1] in nouns - {"failure", "damage"}]
    mentions = [mention for mention in mentions if not mention.denied]
    mention_stems = [set(stems(mention.sentence[mention.start : mention.end])) for mention in mentions]
    wider = [name for name in names if any(term <= set(stems(name)) for term in mention_stems)]
    return list(dict.fromkeys([*(mention.mode for mention in mentions), *wider]))


def description_of(case: Case, facts: list[PlacedFact]) -> str:
    """Return the text that stands for a case's record: its component, asset, modes, first cause and title."""
    named = [*representative_facts(facts, "component"), *representative_facts(facts, "asset"), *found_modes(facts)]
    told = [*found_causes(facts)[:1], *representative_facts(facts, "title")]
    return ". ".join(fact.value for fact in (*named, *told)) or case.main.title or case.main.file


def found_modes(facts: list[PlacedFact]) -> list[PlacedFact]:
    return [fact for fact in representative_facts(facts, "mode") if fact.certainty in FOUND_CERTAINTIES]


def resemblances(search: Search, cases: Sequence[Case], kit: Toolkit) -> list[Resemblance]:
    """Return the likeness of each case that names one of the modes, and of those with the nearest passages."""
    case_of = {version: case.key for case in cases for version in case.versions}
    where, by_case = Filter(list(case_of)), facts_by_case(cases, kit.catalog)
    dense = kit.index.dense(kit.embedder.embed_query(search.text), where, PASSAGES)
    keyword = kit.index.keyword(list(dict.fromkeys(search_terms(search.text))), where, PASSAGES)
    passages = {
        passage.chunk_id: passage for passage in kit.catalog.passages([hit.chunk_id for hit in dense + keyword])
    }
    nearest: dict[str, list[tuple[Passage, float]]] = {}
    keyword_scores: dict[str, float] = {}
    for hit in (hit for hit in dense if passages[hit.chunk_id].matter == "body"):
        nearest.setdefault(case_of[passages[hit.chunk_id].version], []).append((passages[hit.chunk_id], hit.score))
    for hit in keyword:
        keyword_scores.setdefault(case_of[passages[hit.chunk_id].version], hit.score / keyword[0].score)
    shortlist = {*list(nearest)[:MOST_CASES], *list(keyword_scores)[: MOST_CASES // 2]}
    vector, likenesses = np.array(kit.topic_vector(search.text)), []
    for case in cases:
        facts = by_case[case.key]
        mode, part = _strongest(facts, search.modes), set(stems(_part_of(case, facts)))
        has_the_part = any(set(stems(name)) <= part for name in search.parts)
        if not mode and not has_the_part and case.key not in shortlist and len(cases) > MOST_CASES:
            continue
        passage, score = nearest.get(case.key, [(None, dense[-1].score if dense else 0.0)])[0]
        features = {
            "has_the_part": float(has_the_part),
            "passage": score,
            "keywords": keyword_scores.get(case.key, 0.0),
            "mode_confirmed": float(bool(mode and mode.certainty == "confirmed")),
            "mode_found": float(bool(mode and mode.certainty in FOUND_CERTAINTIES)),
            "mode_named": float(bool(mode)),
        }
        likenesses.append(Resemblance(case, facts, mode, passage, features))
    weights = load_weights("precedents")
    likeliest = sorted(range(len(likenesses)), key=lambda place: -weighted_sum(weights, likenesses[place].features))
    for place in likeliest[:MOST_EMBEDDED]:
        match = likenesses[place]
        of_record = _record_features(search, vector, match.case, match.facts, kit)
        likenesses[place] = replace(match, features=of_record | match.features)
    return likenesses


def _record_features(
    search: Search, vector: np.ndarray, case: Case, facts: list[PlacedFact], kit: Toolkit
) -> dict[str, float]:
    description, component = description_of(case, facts), representative_facts(facts, "component")
    findings = [*found_modes(facts)[:2], *found_causes(facts)[:2], *component]
    texts = {fact.value if fact.correction else fact.quote or fact.value for fact in findings} or {description}
    asked = set(stems(search.text))
    return {
        "record": float(vector @ kit.topic_vector(description)),
        "finding": max(float(vector @ kit.topic_vector(text)) for text in texts),
        "part": float(vector @ kit.topic_vector(_part_of(case, facts) or description)),
        "shared_words": len(asked & set(stems(" ".join([description, *texts])))) / (len(asked) or 1),
    }


def _part_of(case: Case, facts: list[PlacedFact]) -> str:
    return " ".join(fact.value for fact in representative_facts(facts, "component")) or case.main.title or ""


def _strongest(facts: list[PlacedFact], modes: list[str]) -> PlacedFact | None:
    """Return the case's finding on one of the modes, else its ruling out of one, else a mention."""
    verdicts = [fact for fact in representative_facts(facts, "mode") if fact.value in modes]
    mentions = [fact for fact in facts if fact.kind == "mode" and fact.value in modes and fact.certainty == "mentioned"]
    return next(iter([*verdicts, *sorted(mentions, key=lambda fact: bool(fact.qualifier))]), None)
