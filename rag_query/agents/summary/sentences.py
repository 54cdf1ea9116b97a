"""A report's sentences as material for a summary, each with the features from which a fitted model scores it."""

from collections import Counter
from dataclasses import dataclass, replace
from math import log, log1p
from statistics import fmean

import numpy as np

from rag_query.analysis import Intent
from rag_query.linear import Features, weighted_sum
from rag_query.retrieval.ranking import Scored
from rag_query.toolkit import Toolkit
from rag_store.language.statements import Statement, statements_of
from rag_store.language.text import stems
from rag_store.records import FOUND_CERTAINTIES, CaseFields, LiveDocument, Passage

MIN_WORDS = 6
SHORTLIST = 60  # sentences that are embedded; a long report has thousands
# Headings and sentences are compared with these by meaning.
_TOPICS = {
    "verdict": "Conclusions: the findings and the probable cause of the failure.",
    "abstract": "Summary or abstract: what happened, and the main results.",
    "advice": "Recommendations and safety actions: what should be done.",
    "boilerplate": "Copyright, disclaimer, contact details, and the purpose of our investigations, which is not to apportion blame.",
}


@dataclass(frozen=True)
class SummarySentence:
    """A sentence with its stems and its features. `is_finding` and `is_advice` say which of the report's facts it is."""

    statement: Statement[Passage]
    terms: frozenset[str]
    features: dict[str, float]
    is_finding: bool
    is_advice: bool


def sentences_of(
    document: LiveDocument, intent: Intent, retrieved: list[Scored], kit: Toolkit
) -> list[SummarySentence]:
    """Return the whole sentences of a document's running text that tell of its own case."""
    passages = [
        passage
        for passage in kit.catalog.chunks([document.version])
        if not passage.table_id and not passage.figure_id
        if not intent.scope.sections or passage.section_type in intent.scope.sections
    ]
    ranked = [scored for scored in retrieved if scored.passage.version == document.version]
    ranks = {scored.passage.chunk_id: 1 / (1 + rank) for rank, scored in enumerate(ranked)}
    statements = statements_of(passages, CaseFields(case_id=document.case_id, incident_date=document.incident_date))
    statements = [statement for statement in statements if _is_prose(statement) and not statement.is_of_another]
    facts = {
        (fact.chunk_id, fact.start, fact.kind)
        for fact in kit.catalog.facts([document.version])
        if fact.kind != "mode" or fact.certainty in FOUND_CERTAINTIES
    }
    terms = [frozenset(stems(statement.text)) for statement in statements]
    # The words that set the report's passages apart, by how many passages they do so in.
    keywords = Counter(term for passage in passages for term in set(stems(" ".join(passage.keywords))))
    title = set(stems(document.title or ""))
    sentences = []
    for statement, own_terms in zip(statements, terms, strict=True):
        passage, text = statement.chunk, statement.text
        kinds = {
            kind for kind in ("cause", "mode", "recommendation") if (passage.chunk_id, statement.start, kind) in facts
        }
        heading = kit.topic_vector(statement.span.locator)
        features = {
            f"in_{passage.section_type.lower()}": 1.0,
            **{f"is_{kind}": 1.0 for kind in kinds},
            **{
                f"heading_like_{name}": _similarity(heading, kit.topic_vector(topic)) for name, topic in _TOPICS.items()
            },
            "heading_like_question": _similarity(heading, kit.topic_vector(intent.focus)),
            "earliness": 1 / (1 + passage.ordinal / 3),
            "passage_rank": ranks.get(passage.chunk_id, 0.0),
            "question_coverage": len(own_terms & intent.terms) / max(2, len(intent.terms)),
            "title_coverage": len(own_terms & title) / max(2, len(title)),
            "keywords": fmean([log1p(keywords[term]) for term in own_terms] or [0]),
            "log_words": log(len(text.split())),
            "share_of_lower_case": sum(character.islower() for character in text) / len(text),
        }
        sentences.append(
            SummarySentence(statement, own_terms, features, bool(kinds & {"cause", "mode"}), "recommendation" in kinds)
        )
    return sentences


def shortlisted(
    sentences: list[SummarySentence], weights: Features, intent: Intent, kit: Toolkit
) -> list[SummarySentence]:
    """Return the sentences that score best by `weights`, with features of their meaning added."""
    best = sorted(sentences, key=lambda sentence: -weighted_sum(weights, sentence.features))[:SHORTLIST]
    vectors = [kit.topic_vector(sentence.statement.text) for sentence in best]
    topics = {name: kit.topic_vector(topic) for name, topic in (_TOPICS | {"question": intent.focus}).items()}
    topics["the_rest"] = np.mean(vectors or [[0.0]], axis=0).tolist()
    return [
        replace(
            sentence,
            features=sentence.features | {f"like_{name}": _similarity(vector, topic) for name, topic in topics.items()},
        )
        for sentence, vector in zip(best, vectors, strict=True)
    ]


def _similarity(first: list[float], second: list[float]) -> float:
    """Return the cosine of two unit vectors, scaled to vary about as much as the other features."""
    return 3 * float(np.dot(first, second))


def _is_prose(statement: Statement[Passage]) -> bool:
    text = statement.text
    return statement.span.kind == "prose" and len(text.split()) >= MIN_WORDS and not text.endswith((":", "?"))
