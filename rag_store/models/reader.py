"""The extractive reader: marks the words of a passage that answer a question."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from tokenizers import Encoding

from rag_store.models.embedder import SPARE_TOKENS
from rag_store.models.runtime import Array, load_model
from rag_store.models.windows import shorten, windows
from rag_store.settings import Settings, usable_cores

MAX_ANSWER_TOKENS = 30


@dataclass(frozen=True)
class Reading:
    """`margin` is how far the span's logit stands above that of "this passage holds no answer"."""

    passage: int
    start: int
    end: int
    margin: float


class Reader:
    def __init__(self, settings: Settings) -> None:
        self.model = load_model("reader", settings.reader, settings)

    def read(self, question: str, passages: Sequence[str]) -> list[Reading]:
        """The best span of each window of each passage."""
        tokenizer = self.model.tokenizer
        question = shorten(question, tokenizer, self.model.max_tokens // 3)
        room = self.model.max_tokens - self.model.count(question) - SPARE_TOKENS
        pieces = [
            (number, start, tokenizer.encode(question, text[start:end]))
            for number, text in enumerate(passages)
            for start, end in windows(text, tokenizer, room, overlap=64)
            if text[start:end].strip()
        ]
        outputs = self.model.run([encoding for _, _, encoding in pieces], usable_cores())
        readings = []
        for (number, offset, encoding), logits in zip(pieces, outputs, strict=True):
            start, end, margin = _best_span(encoding, logits)
            readings.append(Reading(number, offset + start, offset + end, margin))
        return readings


def _best_span(encoding: Encoding, logits: Array) -> tuple[int, int, float]:
    inside = np.flatnonzero([sequence == 1 for sequence in encoding.sequence_ids])
    scores = logits[0][inside, None] + logits[1][None, inside]
    length = inside[None, :] - inside[:, None]
    scores[(length < 0) | (length >= MAX_ANSWER_TOKENS)] = -np.inf
    first, last = np.unravel_index(np.argmax(scores), scores.shape)
    margin = float(scores[first, last] - logits[0][0] - logits[1][0])
    return encoding.offsets[inside[first]][0], encoding.offsets[inside[last]][1], margin
