"""The sentences most likely to hold an answer."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from itertools import islice
from math import log

from rag_query.analysis import Query
from rag_query.analysis.expectation import Expectation
from rag_query.analysis.thesaurus import concepts
from rag_query.citations import span_at
from rag_query.retrieval.hybrid import Scored
from rag_query.toolkit import Toolkit
from rag_store.language.identifiers import find_ids, id_key, id_shape
from rag_store.language.text import sentence_bounds, words
from rag_store.records import Passage, Span

RERANKED = 36
WHOLE_DOCUMENTS = 3  # up to this many are searched sentence by sentence, beyond the retrieved passages
NEIGHBOUR_CREDIT = 0.5
MIN_CELL_WORDS = 5
MAX_ROW_WORDS = 60
_FIELD = re.compile(r"\| ([^|]+: \| [^|]*[^|:\s]) (?=\|)")


@dataclass(frozen=True)
class Sentence:
    """`lead` is where the sentence before it in its paragraph begins. `coverage` is of the question's words, 0 to 1."""

    passage: Passage
    lead: int
    start: int
    end: int
    locator: str
    coverage: float = 0.0
    relevance: float = 0.0
    standing: float = 0.0

    @property
    def text(self) -> str:
        return self.passage.text[self.start : self.end]

    @property
    def before(self) -> str:
        return self.passage.text[self.lead : self.start]


def best_sentences(query: Query, wanted: Expectation, found: list[Scored], kit: Toolkit) -> list[Sentence]:
    """Best first. `standing` is 1 in the best retrieved passage, and falls with the passage's rank."""
    versions = [document.version for document in query.answering]
    ranked = [one.passage for one in found if one.passage.version in versions]
    standing = {passage.chunk_id: 1 / (1 + rank / 2) for rank, passage in enumerate(ranked)}
    passages = kit.catalog.chunks(versions) if len(versions) <= WHOLE_DOCUMENTS and not query.sections else ranked
    # A passage without the 11 of "tooth 11" is about something else, however well its words fit. A year may go unsaid.
    numbers = {
        number
        for number in re.findall(r"(?<=[a-z] )(?!(?:19|20)\d\d\b)\d+\b(?![.,/-]\d)", query.focus)
        if number not in query.background
    }
    passages = [one for one in passages if one.matter == "body" and (not numbers or numbers & set(words(one.text)))]
    sentences = [one for passage in passages for one in _sentences(passage)]
    sentences = [one for one in sentences if not _is_of_a_sibling(one, query.exact_ids)]
    sentences = [
        replace(one, standing=standing.get(one.passage.chunk_id, 0.0)) for one in _with_coverage(sentences, query)
    ]
    sentences.sort(key=lambda one: -(one.coverage + 0.35 * one.standing))
    fitting = (one for one in sentences if wanted.is_open or wanted.spans(one.text))
    shortlist = list(islice(fitting, RERANKED))
    scores = kit.reranker.score(
        query.focus, [(one.locator if query.exact_ids else "", one.before + one.text) for one in shortlist]
    )
    scored = [replace(one, relevance=score) for one, score in zip(shortlist, scores, strict=True)]
    return sorted(scored, key=lambda one: -(one.relevance + 8 * one.coverage + 2 * one.standing))


def _sentences(passage: Passage) -> list[Sentence]:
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
    """A form's fields, or a row with words enough to be read. Bare values mean nothing without their headers."""
    row = passage.text[span.start : span.end]
    if fields := [match.span(1) for match in _FIELD.finditer(row)]:
        return [(span.start + start, span.start + end) for start, end in fields]
    if not any(len(re.findall(r"\b[^\W\d]{2,}\b", cell)) >= MIN_CELL_WORDS for cell in row.split("|")):
        return []
    bounds = [(0, len(row))] if len(row.split()) <= MAX_ROW_WORDS else sentence_bounds(row)
    return [(span.start + start, span.start + end) for start, end in bounds]


def _is_of_a_sibling(sentence: Sentence, asked: list[str]) -> bool:
    """Whether the nearest id of the same form as one asked about is another one."""
    for identifier in asked:
        for text in (sentence.text, sentence.before, sentence.locator):
            if like := {id_key(one) for one in find_ids(text) if id_shape(one) == id_shape(identifier)}:
                if like.isdisjoint(map(id_key, asked)):
                    return True
                break
    return False


def _with_coverage(sentences: list[Sentence], query: Query) -> list[Sentence]:
    asked = set(concepts(query.focus)) - set(concepts(" ".join(query.describing_terms))) or set(concepts(query.focus))
    held = [asked.intersection(concepts(one.text)) for one in sentences]
    spread = Counter(term for terms in held for term in terms)
    # A word that the documents never use is probably a synonym, so it counts as an ordinary word and not a rare one.
    weights = {term: log(1 + len(sentences) / (spread[term] or len(sentences) / 8 or 1)) for term in asked}
    total = sum(weights.values()) or 1.0
    covered = []
    for sentence, terms in zip(sentences, held, strict=True):
        near = asked.intersection(concepts(f"{sentence.locator} {sentence.before}")) - terms
        weight = sum(weights[term] for term in terms) + NEIGHBOUR_CREDIT * sum(weights[term] for term in near)
        covered.append(replace(sentence, coverage=weight / total))
    return covered
