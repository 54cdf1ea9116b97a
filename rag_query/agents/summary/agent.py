"""The Summary agent: a document, a case or a theme, in the reports' own sentences."""

from math import log

from rag_query.agents.summary.sentences import SummarySentence, sentences_of, shortlisted
from rag_query.analysis import Intent
from rag_query.answers import Answer, Citation
from rag_query.citations import add_citations, cite
from rag_query.linear import Features, load_weights, weighted_sum
from rag_query.retrieval.ranking import Scored
from rag_query.toolkit import Toolkit
from rag_store.records import LiveDocument

WORD_BUDGET = 280
MAX_DOCUMENTS = 5
MIN_RELEVANCE = -4.0  # by the reranker, of a passage that treats a theme at all
MIN_NEW_SHARE = 1 / 3  # of a sentence's terms; with fewer it repeats what has been said


def answer_summary(intent: Intent, retrieved: list[Scored], kit: Toolkit) -> Answer | None:
    """Return a paragraph of cited sentences for each document that the question is about, or None if there is none."""
    documents = scope_of(intent, retrieved)
    paragraphs: list[str] = []
    citations: list[Citation] = []
    for document in documents:
        sentences = shortlisted(
            sentences_of(document, intent, retrieved, kit), load_weights("summary_shortlist"), intent, kit
        )
        quoted = [
            sentence.statement.text + add_citations(citations, cited)
            for sentence in in_telling_order(select(sentences, load_weights("summary"), WORD_BUDGET // len(documents)))
            if (cited := cite(kit.catalog, sentence.statement.chunk, sentence.statement.start, sentence.statement.end))
        ]
        if quoted:
            paragraphs.append((f"{document.file}: " if len(documents) > 1 else "") + " ".join(quoted))
    text = "\n\n".join(paragraphs)
    return Answer(agent="summary", status="answered", answer=text, citations=citations) if citations else None


def scope_of(intent: Intent, retrieved: list[Scored]) -> list[LiveDocument]:
    """Return the documents that the question names or, for a theme, those with a passage about it."""
    scope = intent.scope
    if len(scope.answering) <= MAX_DOCUMENTS and (scope.is_named or scope.is_described):
        return scope.allowed if scope.is_named and len(scope.allowed) <= MAX_DOCUMENTS else scope.answering
    by_id = {document.doc_id: document for document in scope.answering}
    relevant = dict.fromkeys(scored.passage.doc_id for scored in retrieved if scored.relevance > MIN_RELEVANCE)
    return [by_id[doc_id] for doc_id in relevant if doc_id in by_id][:MAX_DOCUMENTS]


def select(sentences: list[SummarySentence], weights: Features, budget: int) -> list[SummarySentence]:
    """Return sentences of up to `budget` words in all, each the most probable to add a key fact for its length."""
    scores = [weighted_sum(weights, sentence.features) for sentence in sentences]
    chosen: list[SummarySentence] = []
    covered: set[str] = set()
    while True:
        gains = {
            number: scores[number] + log(new_share) - log(length)
            for number, sentence in enumerate(sentences)
            if (length := len(sentence.statement.text.split())) <= budget
            if (new_share := len(sentence.terms - covered) / max(1, len(sentence.terms))) > MIN_NEW_SHARE
        }
        if not gains:
            return chosen
        chosen.append(sentences[max(gains, key=gains.__getitem__)])
        covered |= chosen[-1].terms
        budget -= len(chosen[-1].statement.text.split())


def in_telling_order(sentences: list[SummarySentence]) -> list[SummarySentence]:
    """Return what failed and why, then the evidence, then the recommendations, each part in the report's order."""
    return sorted(
        sentences,
        key=lambda sentence: (
            sentence.is_advice,
            not sentence.is_finding,
            sentence.statement.chunk.ordinal,
            sentence.statement.start,
        ),
    )
