"""The Needle agent's candidates: the reader's spans, each with a second opinion from the witness."""

from math import log

from rag_query.agents.candidate import Candidate, same_value
from rag_query.agents.needle.sentences import Sentence, SentenceSearch
from rag_query.agents.needle.spans import Span, read_spans
from rag_query.agents.second_opinion import LOWEST_MARGIN, witness_features
from rag_query.analysis.qualifiers import is_other_order, qualifiers_in
from rag_query.answers import Answer
from rag_query.citations import cite
from rag_store.language.text import search_terms, words

MAX_CASES = 2
MAX_SENTENCES = 4  # the witness reads these together, and its time grows with their length
MAX_VALUES = 6


def needle_candidates(search: SentenceSearch) -> list[Candidate]:
    """Return the values that running text offers. Each case is judged apart, so that two can both be right."""
    by_case: dict[str, list[Span]] = {}
    for span in read_spans(search):
        by_case.setdefault(search.kit.catalog.live[span.sentence.passage.version].case, []).append(span)
    cases = sorted(by_case, key=lambda case: -by_case[case][0].margin - log(search.intent.scope.probability[case]))
    return [candidate for case in cases[:MAX_CASES] for candidate in _candidates_of_case(by_case[case], search)]


def _candidates_of_case(spans: list[Span], search: SentenceSearch) -> list[Candidate]:
    """Return a candidate for each of the best values among one case's spans, which come best first."""
    sentences = list(dict.fromkeys(span.sentence for span in spans))[:MAX_SENTENCES]
    by_value: dict[tuple[str, ...], Span] = {}
    for span in spans:
        if span.sentence in sentences and len(by_value) < MAX_VALUES:
            by_value.setdefault(tuple(words(span.value)), span)
    chosen = list(by_value.values())
    opinions = witness_features(passage_of(sentences), search.intent.focus, [span.value for span in chosen], search.kit)
    candidates = []
    search.relevance(sentences)  # in one call, so that they are scored side by side
    for span, opinion in zip(chosen, opinions, strict=True):
        if not (citations := cite(search.kit.catalog, span.sentence.passage, span.start, span.end)):
            continue
        features = search.features(span.sentence) | _span_features(span, spans, search) | opinion
        text = span.sentence.text.strip("| ")
        answer = Answer(agent="needle", status="answered", answer=text, value=span.value, citations=citations)
        candidates.append(Candidate(answer, features, span.sentence.locator))
    return candidates


def passage_of(sentences: list[Sentence]) -> str:
    """Return the sentences in the report's order, each after the one that it follows there, without repeats."""
    lines = []
    reached: dict[str, int] = {}  # by chunk_id, where the last sentence taken from it ends
    for sentence in sorted(
        sentences, key=lambda sentence: (sentence.passage.file, sentence.passage.ordinal, sentence.start)
    ):
        start = max(sentence.lead, reached.get(sentence.passage.chunk_id, 0))
        lines.append(sentence.passage.text[start : sentence.end].replace("|", " ").strip())
        reached[sentence.passage.chunk_id] = sentence.end
    return " ".join(lines)


def _span_features(span: Span, spans: list[Span], search: SentenceSearch) -> dict[str, float]:
    """Return the reader's view of a span's value over all its readings, and how the value suits the question."""
    intent, operations = search.intent, search.intent.operations
    agreeing = [other for other in spans if same_value(span.value, other.value)]
    margins = {
        view: max([LOWEST_MARGIN, *(other.margin for other in agreeing if other.view == view)])
        for view in ("passage", "sentence")
    }
    rival = max([LOWEST_MARGIN, *(other.margin for other in spans if other not in agreeing)])
    terms, stated = search_terms(span.value), qualifiers_in(span.sentence.in_context)
    return {
        "margin": max(LOWEST_MARGIN, span.margin) / 5,
        "passage_margin": margins["passage"] / 5,
        "sentence_margin": margins["sentence"] / 5,
        "lead_over_rival": max(LOWEST_MARGIN, span.margin - rival) / 5,
        "log_agreeing_sentences": log(len({other.sentence for other in agreeing}) or 1),
        "echoes_question": sum(term in intent.terms | intent.scope.naming_terms for term in terms) / max(1, len(terms)),
        "log_words": log(len(span.value.split())),
        "asks_to_work_out": float(
            bool(operations.conditions or operations.exclusions)
            or any(operator.binding for operator in operations.operators)
        ),
        "lacks_qualifier": float(not intent.qualifiers <= stated),
        "other_order": float(is_other_order(intent.qualifiers, stated)),
    }
