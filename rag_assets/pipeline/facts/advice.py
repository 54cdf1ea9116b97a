"""Candidates for the recommendations, and each one's extent and number."""

import re
from statistics import fmean

from rag_assets.pipeline.facts.fitted import Candidate
from rag_assets.pipeline.facts.report import Sentence
from rag_assets.pipeline.facts.verdict import Verdict

SENTENCES_READ = 50

_NUMBER = r"[A-Z]{0,4}[-/]?\d{1,4}(?:[-/.]\d{1,4}){0,3}[a-z]?"
_AFTER = re.compile(rf"[.\s]*\((?:[Rr]ecommendation )?(?P<number>(?=[^)]*[-/]){_NUMBER})\)")
_BEFORE = re.compile(
    rf"(?:\| )?(?:(?i:(?:safety )?recommendation|action)(?: no\.| number:?)? )?\(?(?P<number>{_NUMBER})[.):]?(?: (?![a-z])|$)"
)


def recommendation_candidates(verdict: Verdict) -> list[Candidate]:
    """Return the sentences that may be recommendations, each with how far its neighbours look like them too."""
    sentences, candidates = verdict.report.sentences, list[Candidate]()
    for place, sentence, score in verdict.best("recommendation", SENTENCES_READ):
        section = [
            verdict.score("recommendation", at)
            for at, other in enumerate(sentences)
            if other.heading == sentence.heading
        ]
        features = {
            "sentence": score / 2,
            "best_in_section": max(section) / 2,
            "mean_in_section": fmean(section) / 2,
            "best_in_report": max(verdict.scores["recommendation"].values()) / 2,
            "goes_on_from_one": 0 if sentence.opens_paragraph else verdict.score("recommendation", place - 1) / 2 + 3,
            "is_item_of_one": float(any(one.value == sentence.lead_in for one in candidates)),
            "opens_paragraph": float(sentence.opens_paragraph),
            "has_number": float(bool(number_of(sentence, sentence.end))),
            "report_length": verdict.report.length,
        }
        candidates.append(Candidate(sentence.text, sentence, features))
    return candidates


def with_its_list(sentence: Sentence, sentences: list[Sentence]) -> tuple[str, int]:
    """Return the text of a recommendation, with the items of a list that it opens, and the offset where it ends."""
    items = [other for other in sentences if other.lead_in == sentence.text and other.chunk is sentence.chunk]
    return " ".join(one.text.strip("| ") for one in (sentence, *items)), max(one.end for one in (sentence, *items))


def number_of(sentence: Sentence, end: int) -> str | None:
    """Return a recommendation's number: in brackets behind it, or else at the start of its paragraph or its heading."""
    text = sentence.chunk.text
    first, last = text.rfind("\n", 0, sentence.start) + 1, (text + "\n").index("\n", end)
    previous = text[text.rfind("\n", 0, max(0, first - 1)) + 1 : first]
    behind = _AFTER.search(text, max(sentence.start, end - 20), last + 16)
    heading = None if sentence.span.locator[:1].isdigit() else _BEFORE.match(sentence.span.locator)
    # A numbered statement of purpose may stand above the recommendation itself.
    above = (
        _BEFORE.match(previous)
        if "recommendation" in previous.lower() and not previous.endswith(":\n") and previous.endswith(".\n")
        else None
    )
    return next((match["number"] for match in (behind, _BEFORE.match(text, first), heading, above) if match), None)
