"""Hybrid retrieval: the best by vector and the best by keyword, reranked together."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

from rag_query.analysis import Query
from rag_query.analysis.thesaurus import other_spellings
from rag_query.answers import Answer
from rag_query.toolkit import Toolkit
from rag_store.index import Filter, Hit
from rag_store.index.protocol import FusingIndex
from rag_store.language.identifiers import find_ids, id_key
from rag_store.language.text import search_terms, stems, words
from rag_store.records import LiveDocument, Passage

PER_SEARCH = 10
FROM_ELSEWHERE = 2  # a guess at the document may be wrong, so the rest of the library keeps a few places
PER_FOLLOW_UP = 3
CONTEXTS = 8
EXACT_BONUS = 20.0  # the reranker's whole range: BRG-6205 must outrank BRG-6206, which reads the same to it
TABLES = 4
FIRST_HIT_BONUS = 2.0
PER_HEADING = 3
MOST_FOR_HEADINGS = 8
HEADING_BONUS = 10.0
RUNNER_UP_PENALTY = 1.5
NOT_EVIDENCE_PENALTY = 6.0
UNLIKELY_PENALTY = {True: 12.0, False: 2.0}  # by whether the guess is firm


@dataclass(frozen=True)
class Scored:
    """A passage with its scores.

    `relevance` is the reranker's score alone. `score` adds the bonuses and penalties, and decides the order.
    """

    passage: Passage
    relevance: float
    score: float


def retrieve(query: Query, kit: Toolkit) -> list[Scored]:
    """Return the passages found for the query by vector, by keyword and by heading, reranked, best first."""
    rankings = _rankings(query.focus, query.favourites, query, kit, PER_SEARCH)
    hits = [hit for ranking in rankings for hit in ranking]
    favourite_ids, likely_ids = (
        {document.doc_id for document in documents} for documents in (query.favourites, query.likely)
    )
    if others := [document for document in query.likely if document.doc_id not in favourite_ids]:
        hits += _search(query.focus, others, query, kit, PER_SEARCH // 2)
    if elsewhere := [document for document in query.allowed if document.doc_id not in likely_ids]:
        hits += _search(query.question, elsewhere, query, kit, FROM_ELSEWHERE if query.firm else PER_SEARCH // 2)
    # Among many similar reports, BM25 over the whole question can miss the one passage that has the id.
    hits += kit.index.keyword(query.exact_terms, _filter(query.allowed, query), 3)
    bonus: dict[str, float] = defaultdict(float, dict.fromkeys(_under_named_headings(query, kit), HEADING_BONUS))
    if not query.sections:
        tables = Filter(_filter(query.favourites, query).versions, ("Table",))
        rankings.append(kit.index.dense(kit.embedder.embed_query(query.focus), tables, TABLES))
    # The reranker was trained on prose and underrates tables, so a high rank in a search also earns a bonus.
    for ranking in rankings:
        for rank, hit in enumerate(ranking):
            bonus[hit.chunk_id] += FIRST_HIT_BONUS / (1 + rank / 3)
    return _score_chunks(query, list(dict.fromkeys([*(hit.chunk_id for hit in hits), *bonus])), kit, bonus)


def _under_named_headings(query: Query, kit: Toolkit) -> list[str]:
    """Return the ids of the chunks under the headings that the question points to, shortest headings first."""
    if not query.parts or len(query.favourites) > MOST_FOR_HEADINGS or query.sections:
        return []
    headings = kit.catalog.headings([document.version for document in query.favourites])
    chunk_ids = []
    for part in query.parts:
        fitting = [
            (len(heading_stems), chunk_id) for chunk_id, text in headings if part <= (heading_stems := set(stems(text)))
        ]
        chunk_ids += [chunk_id for _, chunk_id in sorted(fitting, key=lambda pair: pair[0])[:PER_HEADING]]
    return chunk_ids


def with_follow_ups(query: Query, retrieved: list[Scored], follow_ups: list[str], kit: Toolkit) -> list[Scored]:
    """Return the passages plus those that the follow-ups find, all ranked against the original question."""
    known_ids = {scored.passage.chunk_id for scored in retrieved}
    hits = [hit for text in follow_ups for hit in _search(text, query.answering, query, kit, PER_FOLLOW_UP)]
    added = _score_chunks(
        query, list(dict.fromkeys(hit.chunk_id for hit in hits if hit.chunk_id not in known_ids)), kit
    )
    return sorted([*retrieved, *added], key=_sort_key)


def _sort_key(scored: Scored) -> tuple[float, str]:
    return -scored.score, scored.passage.chunk_id


def _score_chunks(
    query: Query, chunk_ids: list[str], kit: Toolkit, bonus: Mapping[str, float] | None = None
) -> list[Scored]:
    """Return the chunks as passages scored by the reranker, the adjustments and `bonus`, best first."""
    passages = kit.catalog.passages(chunk_ids)
    texts = [(passage.context(kit.catalog.live[passage.version].title), passage.text) for passage in passages]
    scored = [
        Scored(
            passage, relevance, relevance + _score_adjustment(query, passage) + (bonus or {}).get(passage.chunk_id, 0.0)
        )
        for passage, relevance in zip(passages, kit.reranker.score(query.focus, texts), strict=True)
    ]
    return sorted(scored, key=_sort_key)


def _filter(documents: list[LiveDocument], query: Query) -> Filter:
    return Filter([document.version for document in documents], query.sections)


def _search(text: str, documents: list[LiveDocument], query: Query, kit: Toolkit, limit: int) -> list[Hit]:
    """Return the hits of all rankings for the text, as one list that may hold repeats."""
    return [hit for ranking in _rankings(text, documents, query, kit, limit) for hit in ranking]


def _rankings(text: str, documents: list[LiveDocument], query: Query, kit: Toolkit, limit: int) -> list[list[Hit]]:
    """Return the vector ranking and the keyword ranking for the text, or one fused ranking if that is configured."""
    where, settings = _filter(documents, query), kit.workspace.settings
    vector, terms = kit.embedder.embed_query(text), list(dict.fromkeys([*search_terms(text), *other_spellings(text)]))
    if settings.weaviate_fused and isinstance(kit.index, FusingIndex):
        return [kit.index.fused(vector, terms, where, 2 * limit, settings.weaviate_alpha)]
    return [kit.index.dense(vector, where, limit), kit.index.keyword(terms, where, limit)]


def _score_adjustment(query: Query, passage: Passage) -> float:
    """Return what to add to a passage's relevance: a bonus for exact terms, less the penalties.

    A passage is penalised for lying outside the report's body, and for being in an unlikely or a runner-up document.
    """
    text = " ".join([passage.text, *passage.heading_path])
    wanted = set(query.exact_terms)
    matched = wanted & {*map(id_key, find_ids(text)), *words(text)} if wanted else set()
    is_unlikely = all(document.doc_id != passage.doc_id for document in query.likely)
    return (
        EXACT_BONUS * len(matched) / max(1, len(wanted))
        - NOT_EVIDENCE_PENALTY * (passage.matter != "body")
        - UNLIKELY_PENALTY[query.firm] * is_unlikely
        - RUNNER_UP_PENALTY
        * (not is_unlikely and all(document.doc_id != passage.doc_id for document in query.favourites))
    )


def evidence_first(answer: Answer, retrieved: list[Scored], query: Query, kit: Toolkit) -> list[Scored]:
    """Return the passages that the answer cites, most cited first, and then the rest of those retrieved.

    An agent reads beyond what was retrieved, so cited passages that are missing are scored and added.
    """
    cited_ids = [
        chunk_id
        for chunk_id, _ in Counter(
            citation.chunk_id for citation in answer.citations if citation.chunk_id
        ).most_common()
    ]
    by_id = {scored.passage.chunk_id: scored for scored in retrieved}
    by_id |= {
        scored.passage.chunk_id: scored
        for scored in _score_chunks(
            query, [chunk_id for chunk_id in cited_ids[:CONTEXTS] if chunk_id not in by_id], kit
        )
    }
    return [by_id[chunk_id] for chunk_id in dict.fromkeys([*cited_ids[:CONTEXTS], *by_id])]
