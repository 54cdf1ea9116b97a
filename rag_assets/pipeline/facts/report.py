"""A report as its record is drawn from it: its statements, and the models that read them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from math import log1p
from typing import Literal

import numpy as np

from rag_query.agents.second_opinion import LOWEST_LOG_PROBABILITY
from rag_query.linear import softmax
from rag_store.language.quotes import is_on_page
from rag_store.language.statements import Statement, statements_of
from rag_store.language.vocabulary import Vocabulary, load_vocabulary
from rag_store.models.embedder import Embedder
from rag_store.models.nli import Nli
from rag_store.models.reader import Reader
from rag_store.models.signature import Array
from rag_store.models.witness import Witness
from rag_store.records import Chunk, Profile, SourcePage
from rag_store.settings import DEFAULT_EMBEDDER, Settings
from rag_store.workspace.versions import VersionFiles

Sentence = Statement[Chunk]
LONG_SENTENCES = 80


@dataclass
class Models:
    """The models that the settings name, each loaded on first use."""

    settings: Settings
    _vectors: dict[str, Array] = field(default_factory=dict)

    @cached_property
    def embedder(self) -> Embedder:
        """The embedder that the weights were fitted to, whichever one the index uses."""
        return Embedder(self.settings.model_copy(update={"embedder": DEFAULT_EMBEDDER}))

    @cached_property
    def reader(self) -> Reader:
        return Reader(self.settings)

    @cached_property
    def witness(self) -> Witness:
        return Witness(self.settings)

    @cached_property
    def nli(self) -> Nli:
        return Nli(self.settings)

    @property
    def vocabulary(self) -> Vocabulary:
        return load_vocabulary(self.settings.vocabulary_file)

    def vector(self, text: str) -> Array:
        """Return the unit vector of the start of a text."""
        if text not in self._vectors:
            self._vectors[text] = np.array(self.embedder.embed(self.embedder.windows(text or "-")[:1])[0], np.float32)
        return self._vectors[text]

    def witnessed(self, sentences: Sequence[Sentence], question: str, values: Sequence[str]) -> list[dict[str, float]]:
        """Return, for each value, how probable the witness finds it as the answer when it reads the sentences together."""
        replies, passage = list(dict.fromkeys(values)), " ".join(dict.fromkeys(one.text for one in sentences))
        scores = self.witness.log_probabilities(passage, question, replies) if replies else []
        features = {
            reply: {
                "witness_share": share,
                "witness_per_word": max(LOWEST_LOG_PROBABILITY, score / (1 + len(reply.split()))) / 2,
            }
            for reply, score, share in zip(replies, scores, softmax(scores), strict=True)
        }
        return [features[value] for value in values]


@dataclass(frozen=True)
class Report:
    """A version's chunks and profile, and those of its sentences that their pages bear out."""

    version: str
    chunks: list[Chunk]
    profile: Profile
    sentences: list[Sentence]
    models: Models

    @property
    def length(self) -> float:
        """Its length as a feature. In a long report, more can be mistaken for its verdict."""
        return log1p(len(self.sentences)) - 3

    @property
    def size(self) -> Literal["short", "long"]:
        """Which of an arbiter's thresholds apply to it."""
        return "long" if len(self.sentences) >= LONG_SENTENCES else "short"

    @classmethod
    def of(cls, files: VersionFiles, models: Models | None = None) -> "Report":
        chunks, profile = files.read(Chunk), files.read_profile()
        pages = {page.page: page.text for page in files.read(SourcePage)}
        sentences = [
            sentence
            for sentence in statements_of(chunks, profile.stated)
            if is_on_page(quote_of(sentence, sentence.start, sentence.end), pages.get(sentence.span.page, ""))
        ]
        return cls(files.version, chunks, profile, sentences, models or Models(files.workspace.settings))


def quote_of(sentence: Sentence, start: int, end: int) -> str:
    """Return the chunk's text between two offsets, as far as the sentence's first page goes."""
    return sentence.chunk.text[start : min(end, sentence.span.end)].strip()
