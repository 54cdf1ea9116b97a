"""The sentences most likely to hold an answer, found by the question's words and ordered by the reranker."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from math import log

from rag_query.analysis import Intent
from rag_query.analysis.qualifiers import is_other_position, qualifiers_in
from rag_query.citations import span_at
from rag_query.retrieval.ranking import Scored
from rag_query.toolkit import Toolkit
from rag_store.language.identifiers import find_ids, id_key, id_shape
from rag_store.language.text import search_terms, sentence_bounds
from rag_store.records import Passage, Span, versions_of

RERANKED = 12  # from each of two lists: the documents as a whole, and their best passages
BEST_PASSAGES = 4
MAX_WHOLE_DOCUMENTS = 3  # up to this many are searched sentence by sentence, beyond the retrieved passages
MIN_CELL_WORDS = 5
MAX_ROW_WORDS = 60
_FIELD = re.compile(r"\| ([^|]+: \| [^|]*[^|:\s]) (?=\|)")
_terms_of = lru_cache(maxsize=50_000)(lambda text: frozenset(search_terms(text)))


@dataclass(frozen=True, eq=False)
class Sentence:
    """A sentence of a passage, by its offsets. `lead` is where the sentence before it in its paragraph begins."""

    passage: Passage
    lead: int
    start: int
    end: int
    locator: str

    @property
    def text(self) -> str:
        return self.passage.text[self.start : self.end]

    @property
    def in_context(self) -> str:
        """Return the sentence with the one before it, which says what "it" or "the part" is."""
        return self.passage.text[self.lead : self.end].replace("|", " ")

    @cached_property
    def terms(self) -> frozenset[str]:
        return _terms_of(self.text)

    @cached_property
    def nearby_terms(self) -> frozenset[str]:
        """Return the search terms of the sentence, of the one before it and of its heading."""
        return self.terms | _terms_of(self.passage.text[self.lead : self.start].strip()) | _terms_of(self.locator)


class SentenceSearch:
    """The sentences that may answer one question, with the measures of how well each fits it."""

    def __init__(self, intent: Intent, retrieved: list[Scored], kit: Toolkit) -> None:
        self.intent, self.kit = intent, kit
        versions = versions_of(intent.scope.answering)
        self.retrieved = [
            scored for scored in retrieved if scored.passage.version in versions and scored.passage.matter == "body"
        ]
        passages = [scored.passage for scored in self.retrieved]
        if len(versions) <= MAX_WHOLE_DOCUMENTS and not intent.scope.sections:
            passages = [passage for passage in kit.catalog.chunks(versions) if passage.matter == "body"]
        everything = [sentence for passage in passages for sentence in _sentences_of(passage)]
        self.sentences = [sentence for sentence in everything if not _is_about_something_else(sentence, intent)]
        uses = Counter(term for sentence in everything for term in sentence.terms & intent.terms)
        # A word that the documents never use is probably a synonym, so it counts as an ordinary word and not a rare one.
        self._weights = {
            term: log(1 + len(everything) / (uses[term] or len(everything) / 8 or 1)) for term in sorted(intent.terms)
        }
        self._relevance: dict[Sentence, float] = {}

    def coverage(self, terms: frozenset[str]) -> float:
        """Return the share of the question's terms that are among these, with rare terms counting for more."""
        return sum(weight for term, weight in self._weights.items() if term in terms) / (
            sum(self._weights.values()) or 1
        )

    def relevance(self, sentences: Sequence[Sentence]) -> list[float]:
        """Return the reranker's score for each sentence."""
        new = [sentence for sentence in dict.fromkeys(sentences) if sentence not in self._relevance]
        texts = [(sentence.locator if self.intent.exact_ids else "", sentence.in_context) for sentence in new]
        self._relevance |= zip(new, self.kit.reranker.score(self.intent.focus, texts), strict=True)
        return [self._relevance[sentence] for sentence in sentences]

    @cached_property
    def best(self) -> list[Sentence]:
        """Return the sentences with the most of the question's words, in the reranker's order."""
        by_words = sorted(
            self.sentences, key=lambda sentence: -self.coverage(sentence.terms) - self.coverage(sentence.nearby_terms)
        )
        best_chunks = {scored.passage.chunk_id for scored in self.retrieved[:BEST_PASSAGES]}
        in_best_passages = [sentence for sentence in by_words[RERANKED:] if sentence.passage.chunk_id in best_chunks]
        shortlist = by_words[:RERANKED] + in_best_passages[:RERANKED]
        relevance = dict(zip(shortlist, self.relevance(shortlist), strict=True))
        return sorted(shortlist, key=lambda sentence: -relevance[sentence])

    def sentence_at(self, chunk_id: str, offset: int) -> Sentence | None:
        """Return the sentence that holds a character of a chunk, unless that sentence may not answer."""
        in_chunk = (sentence for sentence in self.sentences if sentence.passage.chunk_id == chunk_id)
        return next((sentence for sentence in in_chunk if sentence.start <= offset < sentence.end), None)

    def features(self, sentence: Sentence) -> dict[str, float]:
        """Return what the arbiter needs to know of how well a sentence fits the question."""
        ranks = {scored.passage.chunk_id: rank for rank, scored in enumerate(self.retrieved)}
        rank = ranks.get(sentence.passage.chunk_id)
        [relevance], [best_relevance] = self.relevance([sentence]), self.relevance(self.best[:1])
        numbers = {term for term in self.intent.terms if not term.isalpha()}
        return {
            "relevance": relevance / 5,
            "relevance_below_best": min(0.0, relevance - best_relevance) / 5,
            "coverage": self.coverage(sentence.terms),
            "nearby_coverage": self.coverage(sentence.nearby_terms),
            "passage_rank": 0.0 if rank is None else 1 / (1 + rank),
            "lacks_a_number": float(not numbers <= _terms_of(sentence.passage.text) | sentence.nearby_terms),
        }


def _sentences_of(passage: Passage) -> list[Sentence]:
    """Return a passage's sentences, and those rows of a table that can be read without their header."""
    sentences: list[Sentence] = []
    for span in passage.spans:
        if span.kind == "row":
            sentences += [Sentence(passage, start, start, end, span.locator) for start, end in _in_row(passage, span)]
    for start, end in sentence_bounds(passage.text):
        span = span_at(passage, start)
        if span.kind not in ("header", "labels", "row"):
            follows = sentences and "\n" not in passage.text[sentences[-1].end : start] and sentences[-1].end <= start
            sentences.append(Sentence(passage, sentences[-1].start if follows else start, start, end, span.locator))
    return sentences


def _in_row(passage: Passage, span: Span) -> list[tuple[int, int]]:
    """Return the offsets of a form's fields, or of a row that has prose in it. Bare values need their headers."""
    row = passage.text[span.start : span.end]
    if fields := [match.span(1) for match in _FIELD.finditer(row)]:
        return [(span.start + start, span.start + end) for start, end in fields]
    if not any(len(re.findall(r"\b[^\W\d]{2,}\b", cell)) >= MIN_CELL_WORDS for cell in row.split("|")):
        return []
    bounds = [(0, len(row))] if len(row.split()) <= MAX_ROW_WORDS else sentence_bounds(row)
    return [(span.start + start, span.start + end) for start, end in bounds]


def _is_about_something_else(sentence: Sentence, intent: Intent) -> bool:
    """Return whether the sentence is about the other side, or about a sibling of an id in the question.

    A yes-or-no question keeps the other side, which may be its "no".
    """
    if (
        intent.qualifiers
        and intent.form != "yes_no"
        and is_other_position(intent.qualifiers, qualifiers_in(sentence.text))
    ):
        return True
    for identifier in intent.exact_ids:
        for text in (sentence.text, sentence.in_context, sentence.locator):  # the nearest id of the same shape decides
            if alike := {id_key(other) for other in find_ids(text) if id_shape(other) == id_shape(identifier)}:
                if alike.isdisjoint(intent.exact_terms):
                    return True
                break
    return False
