"""Candidates for the fields whose value is a few words: the reader's answers to fixed questions, and forms' values."""

import re
from collections.abc import Iterator
from itertools import chain, pairwise, takewhile
from math import exp, log1p

from rag_assets.pipeline.facts.fitted import Candidate, meaning_features
from rag_assets.pipeline.facts.life import find_life, is_other_span
from rag_assets.pipeline.facts.report import Models, Sentence
from rag_assets.pipeline.facts.verdict import Verdict
from rag_store.language.text import STOPWORDS, stems
from rag_store.records import FactKind

QUESTIONS: dict[FactKind, str] = {
    "asset": "Which machine was it?",
    "model": "What was the make and model?",
    "operator": "Which company operated it?",
    "material": "What material was it made of?",
    "component": "Which part failed?",
    "service_life": "How long had it been in service?",
}
SENTENCES_READ = dict.fromkeys(QUESTIONS, 2) | {"component": 6, "asset": 3}
WITNESSED = (
    "component",
    "asset",
)  # many things in a report are parts and machines, so the reader needs a second opinion
MOST_WORDS = 12
LOWEST_MARGIN = -12.0
_FORM_FIELD = re.compile(r"(?:^|\| )(?P<label>[^\W\d][^|:]{1,40}?)(?::? \| |: )(?P<value>[^|]*[^|:\s])(?= \||$)")


def name_candidates(kind: FactKind, verdict: Verdict) -> list[Candidate]:
    """Return the candidates for one field, from the sentences that most probably state it."""
    report, models = verdict.report, verdict.report.models
    best, question = verdict.best(kind, SENTENCES_READ[kind]), QUESTIONS[kind]
    found = [
        (value, sentence, features | {"sentence": score / 3, "verdict": verdict.score("cause", place) / 3})
        for place, sentence, score in best
        for raw, features in chain(answers_in(sentence.text, question, models), _parts_in(sentence.text, kind, models))
        if (value := _as_value(kind, raw)) and not (kind == "service_life" and is_other_span(value, sentence.text))
    ]
    if not found:
        return []
    if kind in WITNESSED:
        opinions = models.witnessed(
            [sentence for _, sentence, _ in best], question, [value.lower() for value, *_ in found]
        )
        for (_, _, features), opinion in zip(found, opinions, strict=True):
            features |= opinion
    texts = [f" {' '.join(stems(sentence.text))} " for sentence in report.sentences]
    findings = {
        place: 1 / (1 + exp(-max(verdict.score("cause", place), verdict.score("mode", place))))
        for place in verdict.scores["cause"]
    }
    title, candidates = set(stems(report.profile.title or "")), []
    for value, sentence, features in found:
        terms, head = set(stems(value)), _head(value)
        agreeing = {id(other) for text, other, _ in found if _head(text) == head}
        uses = [sum(f" {phrase} " in text for text in texts) for phrase in (head, " ".join(stems(value)))]
        features |= {
            "report_length": report.length,
            "in_title": len(terms & title) / len(terms),
            "head_in_title": float(head in title),
            "head_uses": log1p(uses[0]) - log1p(len(texts)) / 2,
            "whole_uses": log1p(uses[1]) - log1p(uses[0]),
            "in_findings": 2
            * sum(share for place, share in findings.items() if f" {head} " in texts[place])
            / sum(findings.values()),
            "sentences_agreeing": log1p(len(agreeing)),
            "length": log1p(len(value.split())),
            "one_word": float(len(value.split()) == 1),
            "has_digit": float(any(character.isdigit() for character in value)),
            "capitalised": sum(word[0].isupper() for word in value.split()) / len(value.split()),
            "known_part": float(bool(models.vocabulary.parts(value))),
            "names_a_mode": float(bool(models.vocabulary.mentions(value))),
        }
        candidates.append(Candidate(value, sentence, features | meaning_features(models.vector(value)), head))
    return candidates


def answers_in(text: str, question: str, models: Models) -> Iterator[tuple[str, dict[str, float]]]:
    """Yield the reader's two best answers from a text, and the value of each form field in it, with their features."""
    for reading in models.reader.read(question, [text])[:1]:
        for rank, (start, end, margin) in enumerate(reading.best_spans(2)):
            yield text[start:end], {"margin": max(LOWEST_MARGIN, margin) / 5, "first_span": float(not rank)}
    for match in _FORM_FIELD.finditer(text):
        fit = float(models.vector(match["label"]) @ models.vector(question))
        unit = " hours" * (match["value"][-1].isdigit() and "hours" in match["label"].lower())
        yield match["value"] + unit, {"form_field": 1.0, "label_fit": 5 * fit}


def _parts_in(text: str, kind: FactKind, models: Models) -> Iterator[tuple[str, dict[str, float]]]:
    """Yield each part that the vocabulary knows, with the words before it back to a small word or a comma."""
    for match in models.vocabulary.part_pattern.finditer(text.lower()) if kind == "component" else ():
        before = reversed(re.split(r"[,;:.|()]", text[: match.start()])[-1].split()[-3:])
        leading = list(takewhile(lambda word: word.lower() not in STOPWORDS and not word.endswith("ed"), before))
        yield " ".join([*leading[::-1], text[match.start() : match.end()]]), {"from_vocabulary": 1.0}


def addressee_candidates(sentence: Sentence, models: Models) -> list[Candidate]:
    """Return who may be meant to act on a recommendation, from it and from the heading and the words above it."""
    text = f"{sentence.span.locator}. {sentence.lead_in} {sentence.text}"
    return [
        Candidate(
            value,
            sentence,
            features
            | {"capitalised": float(value[0].isupper()), "opens": float(value in sentence.text[: len(value) + 4])}
            | meaning_features(models.vector(value)),
            value.casefold(),
        )
        for raw, features in answers_in(text, "Who is asked to do this?", models)
        if (value := _as_value("operator", raw))
    ]


def _as_value(kind: FactKind, text: str) -> str | None:
    """Return the words without an article and stray marks, or None if they cannot be a value of this kind."""
    if kind == "service_life":
        return find_life(text)
    value = re.sub(r"(?i)^(?:the|an?|its) ", "", text.partition("|")[0].strip(" .,;:"))
    value = value if value.count("(") == value.count(")") else value.partition("(")[0].strip(" )")
    if kind == "component":
        value = _noun_phrase(value)
    return value if stems(value) and len(value.split()) <= MOST_WORDS else None


def _noun_phrase(text: str) -> str:
    """Return a name without the clause that follows it: "switch used to detect the door" is "switch"."""
    pieces = text.split()
    for place, (word, following) in enumerate(pairwise([*pieces, ""])):
        is_a_verb = (word.endswith("ed") and following in STOPWORDS) or (word.endswith("ing") and following == "the")
        if place and (is_a_verb or word in STOPWORDS - {"of", "and", "the", "between"}):
            return re.sub(r"(?: (?:of|and|the))+$", "", " ".join(pieces[:place]))
    return text


def _head(value: str) -> str:
    """Return the stem of a name's main noun: the last word before any preposition, bracket or comma."""
    terms = stems(re.split(r" (?:of|on|in|at|for|from|to) |[(,]", value)[0]) or stems(value)
    return next((term for term in reversed(terms) if term.isalpha() and len(term) > 2), terms[-1])
