"""The witness: a small instruction-tuned model that gives a second opinion on answers. It never writes one."""

from collections.abc import Sequence

import numpy as np

from rag_store.models.embedder import SPARE_TOKENS
from rag_store.models.runtime import load_model
from rag_store.models.signature import INPUT_NAMES
from rag_store.models.windows import shorten
from rag_store.settings import Settings


class Witness:
    """The T5 model that the settings name."""

    def __init__(self, settings: Settings) -> None:
        self.model = load_model("witness", settings.witness, settings)

    def log_probabilities(self, passage: str, request: str, replies: Sequence[str]) -> list[float]:
        """Return, for each reply, the log probability that the model gives it to a request about the passage."""
        tokenizer = self.model.tokenizer
        request = shorten(request, tokenizer, self.model.max_tokens // 2)
        passage = shorten(passage, tokenizer, self.model.max_tokens - self.model.count(request) - SPARE_TOKENS)
        texts = [tokenizer.encode(text).ids for text in (f"{passage}\n\n{request}", *replies)]
        tokens = np.array([[token for text in texts for token in text]], dtype=np.int64)
        segments = np.array([[number for number, text in enumerate(texts) for _ in text]], dtype=np.int64)
        by_token = self.model.run_one(dict(zip(INPUT_NAMES, (tokens, np.ones_like(tokens), segments), strict=True)))
        return [float(total) for total in np.bincount(segments[segments > 0], by_token)[1:]]
