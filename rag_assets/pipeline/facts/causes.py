"""Candidates for the cause: the sentences of the verdict, with the reader's view of whether each says why."""

import re
from dataclasses import dataclass, replace
from math import log

from rag_assets.pipeline.facts.fitted import Candidate, Weights
from rag_assets.pipeline.facts.names import LOWEST_MARGIN
from rag_assets.pipeline.facts.report import Sentence
from rag_assets.pipeline.facts.stance import stance_example, stances_of
from rag_assets.pipeline.facts.verdict import Verdict
from rag_store.language.negation import denies_causing
from rag_store.language.text import stems
from rag_store.records import Certainty

SENTENCES_READ = 6
QUESTION = "What was the cause of the failure?"
_QUALIFIED = re.compile(r"(?i)\b(root|probable|immediate|direct|primary|main|underlying)[ -]causes?\b")
# "The root cause was ...", "Cause: ..." and "| Cause | ... |"
_OPENING = re.compile(
    r"(?i)^[^.;]{0,110}?\bcause(?:s|\(s\))?(?: of [^.;:|]{1,70}?)?(?: (?:was|were|is|are|to be):?|:| \|) +(?:\| )?(?:that )?"
)
_CLOSING = re.compile(
    r"(?i)(?: (?:was|is) the (?:\w+ )?cause| \(paragraphs? [^)]*\))\.?$"
)  # the second is a cross-reference


@dataclass(frozen=True)
class Reason:
    """A sentence that may state the cause, with its stance on the words that the reader marked."""

    candidate: Candidate
    sentence: Sentence
    stances: dict[Certainty, float]


def qualifier_of(sentence: Sentence) -> str | None:
    """Return the report's own word for the kind of cause, such as root or immediate."""
    texts = (sentence.text, sentence.lead_in, sentence.span.locator)
    return next((match[1].lower() for text in texts if (match := _QUALIFIED.search(text))), None)


def reasons_in(verdict: Verdict, weights: Weights) -> list[Reason]:
    best, models, reasons = verdict.best("cause", SENTENCES_READ), verdict.report.models, []
    marked = []
    for place, sentence, score in (entry for entry in best if not denies_causing(entry[1].text)):
        text = f"{sentence.lead_in} {sentence.text}".strip()
        start, end, margin = next(
            iter(models.reader.read(QUESTION, [text])[0].best_spans(1)), (0, len(text), LOWEST_MARGIN)
        )
        stances = stances_of(stance_example(text, start, end, models), weights)
        marked.append(text[start:end])
        features = {
            "sentence": score / 3,
            "below_best_sentence": (score - best[0][2]) / 3,
            "report_length": verdict.report.length,
            "contributes": verdict.score("contributing_cause", place) / 3,
            "margin": max(LOWEST_MARGIN, margin) / 5,
            "log_found": log(max(stances["confirmed"] + stances["likely"], 1e-3)) / 2,
            "ruled_out": stances["ruled_out"],
            "is_called_so": 2.0 * bool(qualifier_of(sentence) or _OPENING.match(sentence.text)),
            "says_only_how": 2.0 * _says_only_how(text, start, verdict),
            "only_leads_in": float(sentence.text.endswith(":")),
            "like_the_others": sum(
                float(models.vector(sentence.text) @ models.vector(other.text)) for _, other, _ in best
            )
            / len(best),
        }
        reasons.append(Reason(Candidate(cause_in(sentence.text), sentence, features), sentence, stances))
    opinions = models.witnessed([reason.sentence for reason in reasons], QUESTION, marked)
    return [
        replace(reason, candidate=replace(reason.candidate, features={**reason.candidate.features, **opinion}))
        for reason, opinion in zip(reasons, opinions, strict=True)
    ]


def _says_only_how(text: str, start: int, verdict: Verdict) -> bool:
    """Return whether the answer that begins at an offset is a mode that ends the sentence, as in "it failed by fatigue"."""
    rest = verdict.report.models.vocabulary.mode_pattern.sub("", text[start:].lower())
    return rest != text[start:].lower() and len(stems(rest)) <= 1


def cause_in(text: str) -> str:
    """Return a sentence without the words that only announce its cause, unless those hold a denial."""
    opening = _OPENING.match(text)
    value = text[opening.end() :] if opening and not re.search(r"(?i)\bnot?\b", text[: opening.end() + 4]) else text
    value = _CLOSING.sub("", value).strip(" .|;") or text
    return value[:1].upper() + value[1:]
