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
    def score(self, question: str, passages: Sequence[tuple[str, str]]) -> list[float]:
        """For each (context, text), a score from about -10 for unrelated to about 10 for a direct answer."""


class CrossEncoderReranker:
    def __init__(self, settings: Settings) -> None:
        self.model = load_model("reranker", settings.reranker, settings)

    def score(self, question: str, passages: Sequence[tuple[str, str]]) -> list[float]:
        tokenizer = self.model.tokenizer
        question = shorten(question, tokenizer, self.model.max_tokens // 2)
        owners, encodings = [], []
        for number, (context, text) in enumerate(passages):
            context = shorten(context, tokenizer, CONTEXT_TOKENS)
            room = self.model.max_tokens - self.model.count(f"{question} {context}") - SPARE_TOKENS
            for start, end in windows(text, tokenizer, room, overlap=64):
                owners.append(number)
                encodings.append(tokenizer.encode(question, f"{context}\n{text[start:end]}"))
        scores = [float("-inf")] * len(passages)
        for owner, logits in zip(owners, self.model.run(encodings, usable_cores()), strict=True):
            scores[owner] = max(scores[owner], float(logits[-1]))
        return scores


class LexicalReranker:
    """The share of the question's terms that a passage holds, with ids counting threefold. Needs no model."""

    def score(self, question: str, passages: Sequence[tuple[str, str]]) -> list[float]:
        weights = dict.fromkeys(search_terms(question), 1.0) | {id_key(found): 3.0 for found in find_ids(question)}
        total = sum(weights.values()) or 1.0
        held = [set(search_terms(f"{context}\n{text}")) for context, text in passages]
        return [20 * sum(weights[term] for term in terms & weights.keys()) / total - 10 for terms in held]


def load_reranker(settings: Settings) -> Reranker:
    return LexicalReranker() if settings.reranker == LEXICAL else CrossEncoderReranker(settings)
