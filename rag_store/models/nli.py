"""Natural-language inference: whether one text follows from another."""

from collections.abc import Sequence

from rag_store.models.embedder import SPARE_TOKENS
from rag_store.models.runtime import load_model
from rag_store.models.windows import shorten
from rag_store.settings import Settings


class Nli:
    """The natural-language inference model that the settings name."""

    def __init__(self, settings: Settings) -> None:
        self.model = load_model("nli", settings.nli, settings)

    def entailment(self, premises: Sequence[str], claim: str) -> list[float]:
        """Return, for each premise, the probability that the claim follows. Both should be a sentence or two."""
        tokenizer, half = self.model.tokenizer, (self.model.max_tokens - SPARE_TOKENS) // 2
        pairs = [
            tokenizer.encode(shorten(premise, tokenizer, half), shorten(claim, tokenizer, half)) for premise in premises
        ]
        return [float(output[0]) for output in self.model.run(pairs)]
