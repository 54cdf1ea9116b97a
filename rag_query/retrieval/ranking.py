"""Ordering passages by a fitted blend of the reranker's score, the searches' ranks and the question's scope."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from math import log

from rag_query.analysis import Intent
from rag_query.linear import Features, load_weights, weighted_sum
from rag_query.toolkit import Toolkit
from rag_store.language.identifiers import find_ids, id_key
from rag_store.language.text import search_terms, words
from rag_store.records import Passage

MIN_LIKELIHOOD = 1e-6  # keeps its logarithm finite


@dataclass(frozen=True)
class Scored:
    """A passage with the reranker's `relevance`, and the `score` that the ranking model gives its features."""

    passage: Passage
    relevance: float
    score: float
    features: Features
    exact_terms: int  # how many of the question's ids and decimals it has


def score_chunks(ranks: Mapping[str, Features], intent: Intent, kit: Toolkit) -> list[Scored]:
    """Return the chunks as scored passages, best first. `ranks` has, by chunk_id, its ranks in the searches."""
    passages, live = kit.catalog.passages(list(ranks)), kit.catalog.live
    texts = [(passage.context(live[passage.version].title), passage.text) for passage in passages]
    scored = []
    for passage, relevance in zip(passages, kit.reranker.score(intent.focus, texts), strict=True):
        text = " ".join([passage.text, *passage.heading_path])
        likelihood = intent.scope.likelihood(live[passage.version])
        features = {
            **ranks[passage.chunk_id],
            "relevance": relevance,
            "log_case_likelihood": log(max(MIN_LIKELIHOOD, likelihood)),
            "term_coverage": len(intent.terms.intersection(search_terms(text))) / max(1, len(intent.terms)),
            "is_table": float(passage.table_id is not None),
            "is_figure": float(passage.figure_id is not None),
            "is_contents_or_references": float(passage.matter != "body"),
        }
        can_answer = live[passage.version].case in intent.scope.likely_cases
        exact = set(intent.exact_terms) & {*map(id_key, find_ids(text)), *words(text)} if can_answer else set()
        scored.append(Scored(passage, relevance, weighted_sum(load_weights("ranking"), features), features, len(exact)))
    return best_first(scored)


def best_first(passages: Iterable[Scored]) -> list[Scored]:
    """Return the passages by score, but those with the question's exact ids first: BRG-6206 reads the same to a model."""
    return sorted(passages, key=lambda scored: (-scored.exact_terms, -scored.score, scored.passage.chunk_id))
