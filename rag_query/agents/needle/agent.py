"""The Needle agent: one fact, in the report's own words."""

import re
from dataclasses import replace

from rag_query.agents.needle.candidate import Candidate, Signs, signs_of, unheard_of
from rag_query.agents.needle.evidence import Sentence, best_sentences
from rag_query.analysis import Query
from rag_query.analysis.expectation import Expectation, asks_yes_or_no, expectation_of
from rag_query.analysis.thesaurus import concepts, contradicts
from rag_query.answers import Answer, Citation
from rag_query.citations import cite
from rag_query.retrieval.hybrid import Scored
from rag_query.toolkit import Toolkit
from rag_store.language.text import words
from rag_store.models.reader import Reading

SENTENCES_READ = 10
MIN_CONFIDENCE = 2.0
MIN_COVERAGE = 0.6


def answer_needle(query: Query, found: list[Scored], kit: Toolkit) -> tuple[Answer, float] | None:
    """The answer, and the confidence in it."""
    if asks_yes_or_no(query.focus):
        return _sentence_that_settles(query, found, kit)
    for candidate in candidates_for(query, found, kit):
        if candidate.confidence < MIN_CONFIDENCE:
            break
        if citations := cite(kit.catalog, candidate.sentence.passage, candidate.start, candidate.end):
            return _answer(candidate.sentence, candidate.value, citations), candidate.confidence
    return None


def _sentence_that_settles(query: Query, found: list[Scored], kit: Toolkit) -> tuple[Answer, float] | None:
    """Whether it means yes or no is left to the user, who has it in full."""
    for sentence in best_sentences(query, Expectation("anything"), found, kit)[:1]:
        is_about_it = sentence.coverage >= MIN_COVERAGE and sentence.relevance > 0
        is_about_it &= not contradicts(concepts(query.focus), concepts(sentence.text))
        if is_about_it and (citations := cite(kit.catalog, sentence.passage, sentence.start, sentence.end)):
            return _answer(sentence, None, citations), sentence.relevance
    return None


def _answer(sentence: Sentence, value: str | None, citations: list[Citation]) -> Answer:
    return Answer(agent="needle", status="answered", answer=sentence.text.strip("| "), value=value, citations=citations)


def candidates_for(query: Query, found: list[Scored], kit: Toolkit) -> list[Candidate]:
    wanted = expectation_of(query.focus)
    sentences = best_sentences(query, wanted, found, kit)[:SENTENCES_READ]
    texts = [_lead_in(sentence, query) + sentence.text.replace("|", " ") for sentence in sentences]
    unheard = unheard_of(query, wanted, kit)
    candidates = []
    for reading in kit.reader.read(query.focus, texts):
        sentence = sentences[reading.passage]
        offset = len(texts[reading.passage]) - len(sentence.text)
        for start, end, margin in _spans(reading, texts[reading.passage], offset, wanted):
            candidate = Candidate(sentence, sentence.start + start - offset, sentence.start + end - offset, Signs())
            if not _repeats_the_question(candidate.value, query):
                signs = replace(signs_of(candidate, wanted, query), margin=margin, unheard=unheard)
                candidates.append(replace(candidate, signs=signs))
    return sorted(_favouring_designations(candidates, wanted, query), key=lambda candidate: -candidate.confidence)


def _favouring_designations(candidates: list[Candidate], wanted: Expectation, query: Query) -> list[Candidate]:
    """Where the reports number their sensors, "which sensor" asks for one of those numbers."""

    def designates(one: Candidate) -> bool:
        return (one.start - one.sentence.start, one.end - one.sentence.start) in wanted.designations(one.sentence.text)

    if (
        not wanted.is_open
        or not re.search(r"(?i)\bwhich (?!kind|type|sort)", query.focus)
        or not any(map(designates, candidates))
    ):
        return candidates
    return [replace(one, signs=replace(one.signs, form=0.6 if designates(one) else -0.6)) for one in candidates]


def _lead_in(sentence: Sentence, query: Query) -> str:
    """What "it" or "the part" in the sentence refers to."""
    return (f"{sentence.locator}: " if query.exact_ids else "") + sentence.before


def _spans(reading: Reading, text: str, offset: int, wanted: Expectation) -> list[tuple[int, int, float]]:
    """The reader's own choice, or where a kind of thing is asked for, each thing of that kind with the reader's view of it."""
    own = reading.best(offset)
    if wanted.is_open:
        spans = [(own[0], own[1] + text.startswith(("°C", "°F"), own[1] - 1), own[2])] if own else []
        named = [(offset + start, offset + end) for start, end in wanted.designations(text[offset:])]
        return spans + [(*span, margin) for span in named if (margin := reading.margin_around(*span)) is not None]
    spans = []
    for start, end in ((offset + start, offset + end) for start, end in wanted.spans(text[offset:])):
        if own and own[0] <= start < own[1]:
            # The reader knows where a compound such as "two hours and ten minutes" or "12 loose bolts" ends.
            is_compound = re.fullmatch(
                r" and \w+ [a-z]+" if wanted.dimensions else r" [a-z]+(?: [a-z]+)?", text[end : own[1]]
            )
            spans.append((start, own[1] if is_compound else end, own[2] - (start - own[0]) / 100))
        elif (margin := reading.margin_around(start, end)) is not None:
            spans.append((start, end, margin))
    return spans


def _repeats_the_question(value: str, query: Query) -> bool:
    offers_a_choice = " or " in query.question
    is_numbering = bool(re.fullmatch(r"\d+(?:\.\d+){2,}\.", value))
    return (
        not words(value)
        or is_numbering
        or (set(concepts(value)) <= set(concepts(query.question)) and not offers_a_choice)
    )
