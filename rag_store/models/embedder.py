"""Embedding texts as unit vectors."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from rag_store.models.remote import PREFIX, remote_vectors
from rag_store.models.runtime import describe, load_model
from rag_store.models.windows import shorten, windows
from rag_store.settings import DEFAULT_EMBEDDER, Settings

CONTEXT_TOKENS = 48
OVERLAP_TOKENS = 32
SPARE_TOKENS = 8  # special tokens, and the odd word that tokenizes differently at a window's edge


def local_embedder(settings: Settings) -> str:
    """Return the name of the local model that cuts texts into windows for the embedder.

    A remote embedder gets the default model's windows, which any embedding model can read whole.
    """
    return DEFAULT_EMBEDDER if settings.embedder.startswith(PREFIX) else settings.embedder


class Embedder:
    """The embedding model that the settings name, local or remote."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.model = load_model("embedder", local_embedder(settings), settings)
        self._prompts = describe("embedder", local_embedder(settings), settings).prompts
        self._prompt_tokens = max(map(self.model.count, self._prompts.values()), default=0)

    def windows(self, text: str, context: str = "") -> list[str]:
        """Return the text in pieces that the model can read whole, each starting with the context."""
        tokenizer = self.model.tokenizer
        context = shorten(context, tokenizer, min(CONTEXT_TOKENS, self.model.max_tokens // 4))
        room = self.model.max_tokens - self.model.count(context) - self._prompt_tokens - SPARE_TOKENS
        return [
            f"{context}\n{text[start:end]}".strip() for start, end in windows(text, tokenizer, room, OVERLAP_TOKENS)
        ]

    def embed(self, pieces: Sequence[str], kind: Literal["document", "query"] = "document") -> list[list[float]]:
        """Return a unit vector for each piece, with the prompt that the model wants for this kind of text."""
        pieces = [self._prompts.get(kind, "") + piece for piece in pieces]
        vectors = (
            list(np.array(remote_vectors(self.settings.embedder, pieces, self.settings.llm_seconds), np.float32))
            if self.settings.embedder.startswith(PREFIX)
            else self.model.run([self.model.tokenizer.encode(piece) for piece in pieces])
        )
        return [(vector / np.linalg.norm(vector)).tolist() for vector in vectors]

    def embed_query(self, query: str) -> list[float]:
        """Return one unit vector for a query of any length: the mean of its windows' vectors, normalised."""
        mean = np.mean(self.embed(self.windows(query), "query"), axis=0)
        return [float(value) for value in mean / np.linalg.norm(mean)]
