"""Scoring passages against a question."""

from collections.abc import Sequence
from typing import Protocol

from rag_store.language.identifiers import find_ids, id_key
from rag_store.language.text import search_terms
from rag_store.models.embedder import CONTEXT_TOKENS, SPARE_TOKENS
from rag_store.models.runtime import load_model
from rag_store.models.windows import shorten, windows
from rag_store.settings import Settings, usable_cores

LEXICAL = "lexical"


class Reranker(Protocol):
    """A scorer of how well passages answer a question."""

    def score(self, question: str, passages: Sequence[tuple[str, str]]) -> list[float]:
        """Return a score for each (context, text), from about -10 for unrelated to about 10 for a direct answer."""


class CrossEncoderReranker:
    """A reranker that gives each passage the cross-encoder's score for its best window."""

    def __init__(self, settings: Settings) -> None:
        self.model = load_model("reranker", settings.reranker, settings)

    def score(self, question: str, passages: Sequence[tuple[str, str]]) -> list[float]:
        tokenizer = self.model.tokenizer
        question = shorten(question, tokenizer, self.model.max_tokens // 2)
        passage_numbers, encodings = [], []
        for number, (context, text) in enumerate(passages):
            context = shorten(context, tokenizer, CONTEXT_TOKENS)
            room = self.model.max_tokens - self.model.count(f"{question} {context}") - SPARE_TOKENS
            for start, end in windows(text, tokenizer, room, overlap=64):
                passage_numbers.append(number)
                encodings.append(tokenizer.encode(question, f"{context}\n{text[start:end]}"))
        scores = [float("-inf")] * len(passages)
        for passage_number, logits in zip(passage_numbers, self.model.run(encodings, usable_cores()), strict=True):
            scores[passage_number] = max(scores[passage_number], float(logits[-1]))
        return scores


class LexicalReranker:
    """A reranker that needs no model.

    It scores the share of the question's terms in a passage, with ids counting threefold.
    """

    def score(self, question: str, passages: Sequence[tuple[str, str]]) -> list[float]:
        weights = dict.fromkeys(search_terms(question), 1.0) | {
            id_key(identifier): 3.0 for identifier in find_ids(question)
        }
        total = sum(weights.values()) or 1.0
        passage_terms = [set(search_terms(f"{context}\n{text}")) for context, text in passages]
        return [20 * sum(weights[term] for term in terms & weights.keys()) / total - 10 for terms in passage_terms]


def load_reranker(settings: Settings) -> Reranker:
    """Return the reranker that the settings name."""
    return LexicalReranker() if settings.reranker == LEXICAL else CrossEncoderReranker(settings)
