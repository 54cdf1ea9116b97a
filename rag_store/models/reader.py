"""The extractive reader, which marks the words of a passage that answer a question."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from tokenizers import Encoding

from rag_store.models.embedder import SPARE_TOKENS
from rag_store.models.runtime import load_model
from rag_store.models.signature import Array
from rag_store.models.windows import shorten, windows
from rag_store.settings import Settings, usable_cores

MAX_ANSWER_TOKENS = 30


@dataclass(frozen=True)
class Reading:
    """The reader's scores for one window of a passage. A margin is how far a span scores above "no answer here"."""

    passage: int
    offsets: list[tuple[int, int]]
    margins: Array  # indexed by a span's first and last token

    def best_spans(self, count: int, low: int = 0) -> list[tuple[int, int, float]]:
        """Return (start, end, margin) of the best spans that do not overlap, from the offset `low` on, best first."""
        margins = self.margins.copy()
        margins[[start < low for start, _ in self.offsets]] = -np.inf
        spans: list[tuple[int, int, float]] = []
        while len(spans) < count and np.isfinite(margins.max()):
            first, last = np.unravel_index(np.argmax(margins), margins.shape)
            spans.append((self.offsets[first][0], self.offsets[last][1], float(margins[first, last])))
            margins[: last + 1, first:] = -np.inf
        return spans


class Reader:
    """The question-answering model that the settings name."""

    def __init__(self, settings: Settings) -> None:
        self.model = load_model("reader", settings.reader, settings)

    def read(self, question: str, passages: Sequence[str]) -> list[Reading]:
        """Return a reading for each window of each passage."""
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
        return [_reading(*piece, logits) for piece, logits in zip(pieces, outputs, strict=True)]


def _reading(passage: int, offset: int, encoding: Encoding, logits: Array) -> Reading:
    """Return the reading for one window's logits, with every span that cannot be an answer scored -inf."""
    inside = np.flatnonzero([sequence == 1 for sequence in encoding.sequence_ids])
    margins = logits[0][inside, None] + logits[1][None, inside] - logits[0][0] - logits[1][0]
    length = inside[None, :] - inside[:, None]
    margins[(length < 0) | (length >= MAX_ANSWER_TOKENS)] = -np.inf
    # A character such as ° may take several tokens, and a span must not end inside it or inside a word.
    word_ids, offsets = encoding.word_ids, encoding.offsets
    margins[[word_ids[i] == word_ids[i - 1] for i in inside], :] = -np.inf
    margins[:, [word_ids[i] == word_ids[i + 1] for i in inside]] = -np.inf
    return Reading(passage, [(offset + offsets[i][0], offset + offsets[i][1]) for i in inside], margins)
