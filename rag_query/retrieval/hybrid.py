"""Hybrid retrieval: the best passages by vector and the best by keyword, reranked together."""

from collections import Counter
from collections.abc import Sequence
from math import ceil

from rag_query.analysis import Intent
from rag_query.answers import Answer
from rag_query.retrieval.ranking import Scored, best_first, score_chunks
from rag_query.toolkit import Toolkit
from rag_store.index import Filter, Hit
from rag_store.index.protocol import FusingIndex
from rag_store.language.text import search_terms, stems
from rag_store.records import LiveDocument, versions_of

PER_SEARCH = 10
PER_FOLLOW_UP = 3
PER_SIDE_SEARCH = 3  # for exact ids, for tables and for headings
MAX_DOCUMENTS_FOR_HEADINGS = 8
CONTEXTS = 8

Rankings = dict[str, list[str]]  # chunk ids, best first, by the name of the search


def retrieve(intent: Intent, kit: Toolkit) -> list[Scored]:
    """Return the passages found for a question, best first.

    The most probable case gets its share of each search's places, and the other cases get the rest. They keep at least
    one, because a description only ranks and does not filter.
    """
    scope, vector = intent.scope, kit.embedder.embed_query(intent.focus)
    if not scope.allowed:
        return []
    best = [document for document in scope.answering if document.case == scope.likely_cases[0]]
    others = scope.answering[len(best) :] or [document for document in scope.allowed if document.case != best[0].case]
    share = round(PER_SEARCH * scope.best_probability)
    rankings = [_search(intent.focus, vector, _filter(best, intent), max(1, share), kit)]
    if others:
        places = max(1, PER_SEARCH - share, ceil((CONTEXTS - sum(document.entries for document in best)) / 2) + 1)
        rankings.append(_search(intent.focus, vector, _filter(others, intent), places, kit))
    # Among many siblings, BM25 over the whole question can miss the one passage that has the id.
    exact = kit.index.keyword(intent.exact_terms, _filter(scope.allowed, intent), PER_SIDE_SEARCH)
    rankings.append({"exact": _chunk_ids(exact)})
    if not scope.sections:
        # The searches, like the reranker, favour prose.
        tables = kit.index.dense(vector, Filter(versions_of(scope.answering), ("Table",)), PER_SIDE_SEARCH)
        rankings.append({"table": _chunk_ids(tables), "heading": _under_named_headings(intent, kit)})
    ranks: dict[str, dict[str, float]] = {}
    for name, chunk_ids in (item for ranking in rankings for item in ranking.items()):
        for rank, chunk_id in enumerate(chunk_ids):
            ranks.setdefault(chunk_id, {})[f"{name}_rank"] = 1 / (1 + rank)
    return score_chunks(ranks, intent, kit)


def with_follow_ups(
    intent: Intent, retrieved: list[Scored], follow_ups: list[str], kit: Toolkit
) -> tuple[list[Scored], set[str]]:
    """Return the passages plus those that the follow-ups find, all ranked against the original question, and the latter's ids."""
    where = _filter(intent.scope.answering, intent)
    rankings = [_search(text, kit.embedder.embed_query(text), where, PER_FOLLOW_UP, kit) for text in follow_ups]
    found = [chunk_id for ranking in rankings for chunk_ids in ranking.values() for chunk_id in chunk_ids]
    return best_first([*retrieved, *_score_new(found, retrieved, intent, kit)]), set(found)


def evidence_first(answer: Answer, retrieved: list[Scored], intent: Intent, kit: Toolkit) -> list[Scored]:
    """Return the passages that the answer cites, most cited first, and then the rest of those retrieved.

    An agent reads beyond what was retrieved, so cited passages that are missing are scored and added.
    """
    counts = Counter(citation.chunk_id for citation in answer.citations if citation.chunk_id)
    cited = [chunk_id for chunk_id, _ in counts.most_common(CONTEXTS)]
    by_id = {scored.passage.chunk_id: scored for scored in (*retrieved, *_score_new(cited, retrieved, intent, kit))}
    return [by_id[chunk_id] for chunk_id in dict.fromkeys([*cited, *by_id])]


def _score_new(chunk_ids: list[str], retrieved: list[Scored], intent: Intent, kit: Toolkit) -> list[Scored]:
    """Return the chunks that are not yet among those retrieved, scored."""
    known = {scored.passage.chunk_id for scored in retrieved}
    return score_chunks({chunk_id: {} for chunk_id in chunk_ids if chunk_id not in known}, intent, kit)


def _under_named_headings(intent: Intent, kit: Toolkit) -> list[str]:
    """Return the ids of the chunks whose heading or caption the question has in full, the longest heading first."""
    if len(intent.scope.answering) > MAX_DOCUMENTS_FOR_HEADINGS:
        return []
    lengths = {
        chunk_id: len(terms)
        for chunk_id, text in kit.catalog.headings(versions_of(intent.scope.answering))
        if len(terms := {term for term in stems(text) if term.isalpha()}) > 1 and terms <= intent.terms
    }
    return sorted(lengths, key=lambda chunk_id: -lengths[chunk_id])[:PER_SIDE_SEARCH]


def _filter(documents: list[LiveDocument], intent: Intent) -> Filter:
    return Filter(versions_of(documents), intent.scope.sections)


def _chunk_ids(hits: list[Hit]) -> list[str]:
    return [hit.chunk_id for hit in hits]


def _search(text: str, vector: Sequence[float], where: Filter, limit: int, kit: Toolkit) -> Rankings:
    """Return the ranking by vector and the one by keyword. Weaviate's own fused ranking may be set to stand for both."""
    settings, terms = kit.workspace.settings, list(dict.fromkeys(search_terms(text)))
    if settings.weaviate_fused and isinstance(kit.index, FusingIndex):
        fused = _chunk_ids(kit.index.fused(vector, terms, where, 2 * limit, settings.weaviate_alpha))
        return {"dense": fused, "keyword": fused}
    return {
        "dense": _chunk_ids(kit.index.dense(vector, where, limit)),
        "keyword": _chunk_ids(kit.index.keyword(terms, where, limit)),
    }
