"""The values that the reader marks in the best passages and the best sentences."""

import re
from dataclasses import dataclass, replace
from typing import Literal

from rag_query.agents.needle.sentences import Sentence, SentenceSearch
from rag_query.agents.second_opinion import as_question
from rag_query.analysis.orders import is_order
from rag_store.language.amounts import amounts_in
from rag_store.language.text import stems

PASSAGES_READ = 3
SENTENCES_READ = 5
SPANS_PER_READING = 2


@dataclass(frozen=True)
class Span:
    """Words of a sentence that the reader marked, with their margin over "no answer" and what it was reading."""

    sentence: Sentence
    start: int
    end: int
    margin: float
    view: Literal["passage", "sentence"]

    @property
    def value(self) -> str:
        """Return the words without a table's bars and without reference marks."""
        text = self.sentence.passage.text[self.start : self.end].replace(" | ", " ")
        return re.sub(r" ?\[[\w,]{1,7}\]", "", text).strip(" ,;|").removesuffix(".")


def read_spans(search: SentenceSearch) -> list[Span]:
    """Return the reader's best spans, best first. It reads the best passages whole, and the best sentences alone."""
    passages = [scored.passage for scored in search.retrieved if not scored.passage.table_id][:PASSAGES_READ]
    sentences = search.best[:SENTENCES_READ]
    # A record's id may stand only in its heading.
    headings = [f"{sentence.locator}: " if search.intent.exact_ids else "" for sentence in sentences]
    texts = [passage.text for passage in passages]
    texts += [heading + sentence.in_context for heading, sentence in zip(headings, sentences, strict=True)]
    spans = []
    for reading in search.kit.reader.read(as_question(search.intent.focus), texts):
        if (number := reading.passage - len(passages)) < 0:
            for start, end, margin in reading.best_spans(SPANS_PER_READING):
                if holder := search.sentence_at(passages[reading.passage].chunk_id, start):
                    spans.append(_whole_span(holder, start, end, margin, "passage"))
        else:
            sentence = sentences[number]
            shift = sentence.lead - len(headings[number])
            for start, end, margin in reading.best_spans(SPANS_PER_READING, sentence.start - shift):
                spans.append(_whole_span(sentence, start + shift, end + shift, margin, "sentence"))
    orders = {sentence for sentence in {span.sentence for span in spans} if is_order(sentence.text, search.kit)}
    kept = (span for span in spans if stems(span.value) and span.sentence not in orders)
    trimmed = (_without_echo(span, search.intent.terms) for span in kept)
    return sorted(trimmed, key=lambda span: -span.margin)


def _without_echo(span: Span, asked: frozenset[str]) -> Span:
    """Return the span up to its measurement if the rest only repeats the question, as "long" does in "12 mm long"."""
    text = span.sentence.passage.text[span.start : span.end]
    for _, end, unit in amounts_in(text):
        if unit and len(text[end:].split()) == 1 and stems(text[end:]) and asked.issuperset(stems(text[end:])):
            return replace(span, end=span.start + end)
    return span


def _whole_span(sentence: Sentence, start: int, end: int, margin: float, view: Literal["passage", "sentence"]) -> Span:
    """Return the span held to its sentence, and widened so that it cuts no range in two and no number from its unit."""
    end = min(end, sentence.end)
    for low, high, _ in amounts_in(sentence.text):
        if sentence.start + low < end and start < sentence.start + high:
            start, end = min(start, sentence.start + low), max(end, sentence.start + high)
    return Span(sentence, start, end, margin, view)
