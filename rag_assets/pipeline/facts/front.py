"""What the front of a document tells: candidates for its title, and the signs of its kind."""

from collections import Counter
from itertools import pairwise
from math import log1p

import numpy as np

from rag_assets.pipeline.facts.fitted import Candidate, Example, meaning_features
from rag_assets.pipeline.facts.report import Report
from rag_assets.pipeline.facts.verdict import LEAST_SCORE, Verdict, tokens_of
from rag_store.language.dates import find_dates
from rag_store.language.text import STOPWORDS, stems, words

LINES_READ = 14
MOST_TITLE_WORDS = 45
COMMONEST_WORDS = 40


def opening_lines(report: Report) -> list[tuple[str, bool, int]]:
    """Return the first lines of the document: each one's text, whether it is a heading, and its page."""
    lines = [
        (line.strip(), span.kind == "heading", span.page or 1)
        for chunk in report.chunks[:4]
        for span in chunk.spans
        for line in chunk.text[span.start : span.end].splitlines()
        if line.strip() and span.kind in ("heading", "prose", "labels")
    ]
    return lines[:LINES_READ]


def title_candidates(report: Report) -> list[Candidate]:
    """Return the title that the file's reader chose, each opening line, each run of headings, and each without a label."""
    if not report.chunks:
        return []
    lines, chosen = opening_lines(report), report.profile.title or ""
    subject = np.mean([report.models.vector(chunk.summary or chunk.text) for chunk in report.chunks[:8]], axis=0)
    options = {chosen: {"is_heading": 1.0}} if chosen else {}
    for place, (_, is_heading, page) in enumerate(lines):
        for count in (1, 2, 3):
            run = [line[0] for line in lines[place : place + count] if count == 1 or line[1:] == (True, page)]
            if len(run) == count:
                features = {
                    "is_heading": float(is_heading),
                    "place": log1p(place),
                    "later_page": float(page > lines[0][2]),
                }
                # A title that wraps goes on in mid-phrase, unlike one that follows a publisher's heading.
                wraps = sum(
                    after[0].islower() or before[-1] == "," or before.split()[-1] in STOPWORDS
                    for before, after in pairwise(run)
                )
                options.setdefault(" ".join(run), features | {"wraps": wraps, "breaks": count - 1.0 - wraps})
    for text, features in list(options.items()):  # "Final report 12-345: ..." or "Subject: ..."
        options.setdefault(text.partition(": ")[2], features | {"after_label": 1.0})
    uses = Counter(term for chunk in report.chunks for term in set(stems(chunk.text)))
    return [
        Candidate(text, None, features | _title_features(text, chosen, uses, subject, report), text)
        for text, features in options.items()
        if stems(text) and len(text.split()) <= MOST_TITLE_WORDS
    ]


def _title_features(
    text: str, chosen: str, uses: Counter[str], subject: np.ndarray, report: Report
) -> dict[str, float]:
    terms, vector = set(stems(text)), report.models.vector(text)
    return {
        "chosen": float(words(text) == words(chosen)),
        "shares_chosen": len(terms & set(stems(chosen))) / len(terms | set(stems(chosen))),
        "length": log1p(len(text.split())),
        "short": float(len(text.split()) < 4),
        "long": float(len(text.split()) > 25),
        "full_stop": float(text.endswith(".")),
        "has_date": float(bool(find_dates(text))),
        "has_colon": float(":" in text),
        "recurs": sum(uses[term] > 1 for term in terms) / len(terms),
        "on_subject": 3 * float(vector @ subject),
    } | meaning_features(vector)


def kind_example(verdict: Verdict) -> Example:
    """Return a document as the classifier of kinds sees it: its size and form, its opening, and its verdict's strength."""
    report, stated = verdict.report, verdict.report.profile.stated
    opening = " ".join(chunk.text for chunk in report.chunks[:2])
    strengths = [max([LEAST_SCORE, *verdict.scores[role].values()]) / 2 for role in ("component", "mode", "cause")]
    size = log1p(sum(chunk.tokens for chunk in report.chunks))
    form = [
        min(size, 7.0),
        max(size, 7.0) / 2,
        float(bool(stated.case_id)),
        float(bool(stated.incident_date)),
        float(any(chunk.matter == "references" for chunk in report.chunks)),
    ]
    vector = report.models.vector
    uses = Counter(token for sentence in report.sentences for token in tokens_of(sentence.text))
    past, present = (sum(uses[verb] for verb in verbs) for verbs in (("was", "were", "had"), ("is", "are", "can")))
    form += [4 * (past + 1) / (past + present + 2)]  # a case is told in the past tense, and knowledge in the present
    headings = {f"heading {token}" for sentence in report.sentences for token in tokens_of(sentence.span.locator)[:3]}
    grams = [
        *(token for token, _ in uses.most_common(COMMONEST_WORDS)),
        *tokens_of(opening)[:COMMONEST_WORDS],
        *headings,
    ]
    numbers = np.concatenate([strengths, form, 2 * vector(report.profile.title or opening), 2 * vector(opening)])
    return Example.of(grams, 6 * numbers)  # scaled up, since the many words would otherwise outweigh them
