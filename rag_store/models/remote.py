"""Embeddings from an OpenAI-compatible endpoint."""

import os
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING

from rag_store.errors import IndexUnavailable

if TYPE_CHECKING:
    from openai import OpenAI

PREFIX = "openai:"


@cache
def _client(base_url: str | None, key: str) -> "OpenAI":
    from openai import OpenAI  # slow to import, and most workspaces never need it

    return OpenAI(base_url=base_url, api_key=key)


def openai_client(seconds: float, retries: int) -> "OpenAI":
    """Return a client for the endpoint at OPENAI_BASE_URL, or for OpenAI, with this timeout and number of retries."""
    # The client insists on a key, which a local server does not want.
    client = _client(os.environ.get("OPENAI_BASE_URL") or None, os.environ.get("OPENAI_API_KEY") or "none")
    return client.with_options(timeout=seconds, max_retries=retries)


def remote_vectors(name: str, texts: Sequence[str], seconds: float) -> list[list[float]]:
    """Return the remote model's vector for each text, or raise IndexUnavailable."""
    from openai import OpenAIError

    try:
        reply = openai_client(seconds, retries=3).embeddings.create(model=name.removeprefix(PREFIX), input=list(texts))
        # Gemini leaves out `index`, and its vectors are in the texts' order.
        by_index = {
            place if item.index is None else item.index: item.embedding for place, item in enumerate(reply.data)
        }
        return [by_index[index] for index in range(len(texts))]
    except (OpenAIError, AttributeError, KeyError, TypeError, ValueError) as error:  # replies are not validated
        raise IndexUnavailable(f"The embedder {name} failed: {type(error).__name__}: {str(error)[:200]}") from error
