"""How many tokens an endpoint's model can read. The OpenAI API has no field for it, so each server has its own."""

from contextlib import suppress
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from openai import OpenAI

OLLAMA = "fp_ollama"  # its system_fingerprint


def context_size(client: "OpenAI", model: str, *, is_ollama: bool) -> int | None:
    """Return the size of the model's context, or None if the server does not say. Ollama must have loaded the model."""
    from openai import OpenAIError

    with suppress(OpenAIError, AttributeError, KeyError, StopIteration, TypeError, ValueError):
        if is_ollama:
            loaded: Any = client.get(str(client.base_url.join("../api/ps")), cast_to=object)
            names = (model, f"{model}:latest")
            return next(int(entry["context_length"]) for entry in loaded["models"] if entry["name"] in names)
        models = [entry.to_dict() for entry in client.models.list()]
        listed: Any = next(entry for entry in models if entry["id"] == model or len(models) == 1)
        # vLLM's field, OpenRouter's, and llama-server's.
        return int(listed.get("max_model_len") or listed.get("context_length") or listed["meta"]["n_ctx"])
    return None
