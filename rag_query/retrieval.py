"""Hybrid retrieval: the best by vector and the best by keyword, reranked together."""

from dataclasses import dataclass

from rag_query.analysis import Query
from rag_query.toolkit import Toolkit
from rag_store.identifiers import find_ids, id_key
from rag_store.index import Filter, Hit
from rag_store.index.protocol import FusingIndex
from rag_store.records import Passage
from rag_store.text import search_terms, words

PER_SEARCH = 10
CONTEXTS = 8
EXACT_BONUS = 20.0  # more than the reranker's whole range: BRG-6205 must outrank BRG-6206, which reads the same to it
NOT_EVIDENCE_PENALTY = 6.0


@dataclass(frozen=True)
class Scored:
    """`relevance` is the reranker's own opinion; `score` adds what we know besides, and decides the order."""

    passage: Passage
    relevance: float
    score: float


def retrieve(query: Query, kit: Toolkit) -> list[Scored]:
    hits = _candidates(query, kit)
    passages = kit.catalog.passages(list(dict.fromkeys(hit.chunk_id for hit in hits)))
    texts = [(passage.context(kit.catalog.live[passage.version].title), passage.text) for passage in passages]
    scored = [
        Scored(passage, relevance, relevance + _adjustment(query, passage))
        for passage, relevance in zip(passages, kit.reranker.score(query.focus, texts), strict=True)
    ]
    return sorted(scored, key=lambda one: (-one.score, one.passage.chunk_id))


def _candidates(query: Query, kit: Toolkit) -> list[Hit]:
    where = Filter([document.version for document in query.documents if document.version], query.sections)
    vector, terms = kit.embedder.embed_query(query.focus), list(dict.fromkeys(search_terms(query.focus)))
    settings = kit.workspace.settings
    if settings.weaviate_fused and isinstance(kit.index, FusingIndex):
        hits = kit.index.fused(vector, terms, where, 2 * PER_SEARCH, settings.weaviate_alpha)
    else:
        hits = kit.index.dense(vector, where, PER_SEARCH) + kit.index.keyword(terms, where, PER_SEARCH)
    # Among many siblings, BM25 over the whole question can miss the one passage that has the id.
    return hits + kit.index.keyword(query.exact_terms, where, 3)


def exact_terms_in(text: str) -> set[str]:
    return {id_key(found) for found in find_ids(text)} | {word for word in words(text) if "." in word}


def _adjustment(query: Query, passage: Passage) -> float:
    held = exact_terms_in(" ".join([passage.text, *passage.heading_path]))
    share = len(held.intersection(query.exact_terms)) / max(1, len(query.exact_terms))
    return EXACT_BONUS * share - NOT_EVIDENCE_PENALTY * (passage.matter != "body")
