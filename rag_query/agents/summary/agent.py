"""The Summary agent: a document, a case or a theme, in the reports' own sentences."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from itertools import groupby
from math import log

from rag_query.analysis import Query
from rag_query.analysis.thesaurus import concepts
from rag_query.answers import Answer, Citation
from rag_query.citations import add_citations, cite
from rag_query.retrieval.hybrid import Scored
from rag_query.toolkit import Toolkit
from rag_store.language.statements import Statement, statements_of
from rag_store.records import FOUND_CERTAINTIES, CaseFields, Fact, LiveDocument, Passage

WORD_BUDGET = 270
MAX_DOCUMENTS = 5
A_RESULT = 1.5
_ASKING = frozenset(
    concepts(
        "summarise summarize summary overview give explain describe compare main say tell done came happened please walk rundown account short brief "
        "sum went wrong found show key report study paper accident incident case failure finding conclusion new"
    )
)
_OF_THE_WHOLE = re.compile(r"(?i)\bwhat (?:happened|went wrong)\b|\bwhy\b|\bcause")
CAUSAL_WORDING = re.compile(
    r"(?i)\b(?:caus(?:e[sd]?|al)|due to|because|result(?:ed|ing)? (?:of|from|in)|led to|factors?|failed (?:by|in))\b"
)
_FINDING = re.compile(r"(?i)\b(?:found|show(?:s|ed)?|revealed|conclu\w+|propos\w+|this (?:paper|study|work)|we )\b")
_ADVICE = re.compile(r"(?i)\b(?:recommend\w*|should)\b")
_BOILERPLATE = re.compile(
    r"(?i)copyright|©|licen[cs]e|@|https?:|liability|blame|sole purpose|keywords|www\.|this (?:document|publication)"
)
_IMPRINT = re.compile(r"(?i)copyright|©|re-use|enquiries|published by|\bISBN\b|\bfax\b|all rights reserved")


@dataclass(frozen=True)
class Line:
    passage: Passage
    start: int
    end: int
    terms: frozenset[str]
    prior: float

    @property
    def text(self) -> str:
        return self.passage.text[self.start : self.end]


def answer_summary(query: Query, found: list[Scored], kit: Toolkit) -> Answer | None:
    documents = scope_of(query, found)
    paragraphs: list[str] = []
    citations: list[Citation] = []
    for document in documents:
        sentences = []
        for line in _chosen(query, document, found, kit, WORD_BUDGET // len(documents)):
            if own := cite(kit.catalog, line.passage, line.start, line.end):
                sentences.append(f"{line.text}{add_citations(citations, own)}")
        if sentences:
            paragraphs.append((f"{document.file}: " if len(documents) > 1 else "") + " ".join(sentences))
    return (
        Answer(agent="summary", status="answered", answer="\n\n".join(paragraphs), citations=citations)
        if citations
        else None
    )


def is_a_result(fact: Fact) -> bool:
    return fact.kind == "cause" or fact.certainty in FOUND_CERTAINTIES


def scope_of(query: Query, found: list[Scored]) -> list[LiveDocument]:
    """The documents asked about or, for a theme, those with a passage about it."""
    if len(query.answering) <= MAX_DOCUMENTS and (query.firm or query.named):
        return query.answering
    relevant = [one.passage.doc_id for one in found if one.relevance > -4 and one.score > found[0].score - 5]
    by_id = {document.doc_id: document for document in query.answering}
    return [by_id[doc_id] for doc_id in dict.fromkeys(relevant) if doc_id in by_id][:MAX_DOCUMENTS]


def _chosen(query: Query, document: LiveDocument, found: list[Scored], kit: Toolkit, budget: int) -> list[Line]:
    """Greedily, the sentence that adds the most not yet said; then in the report's order, advice last."""
    passages = [
        one
        for one in kit.catalog.chunks([document.version])
        if one.matter == "body" and not one.table_id and not one.figure_id
    ]
    passages = [one for one in passages if not query.sections or one.section_type in query.sections]
    asked = set(concepts(query.focus)) - _ASKING - query.describing_terms
    # What the title says is the whole report's subject, and no part of it.
    is_narrow = any(query.background.get(term, 1) > 0.5 for term in asked) and not _OF_THE_WHOLE.search(query.question)
    ranked = [one for one in found if one.passage.version == document.version and not one.passage.figure_id]
    # Where the question has a subject of its own, the passages about it count for as much as the report's own summary.
    standing = {one.passage.chunk_id: 1 / (1 + rank) for rank, one in enumerate(ranked)} if asked else {}
    passages = [one for one in passages if len(_IMPRINT.findall(one.text)) < 2] or passages
    statements = statements_of(passages, CaseFields(case_id=document.case_id, incident_date=document.incident_date))
    statements = [one for one in statements if is_narrow or not one.is_of_another]
    lines = [
        line
        for chunk_id, own in groupby(statements, key=lambda one: one.chunk.chunk_id)
        for line in _lines(list(own), chunk_id == passages[0].chunk_id, standing.get(chunk_id, 0), asked, is_narrow)
    ]
    if not is_narrow:
        facts = kit.catalog.facts([document.version])
        results = {(one.chunk_id, one.start) for one in facts if is_a_result(one)}
        lines = [
            replace(one, prior=one.prior * A_RESULT) if (one.passage.chunk_id, one.start) in results else one
            for one in lines
        ]
    gist = Counter(
        term for passage in passages for term in set(concepts(" ".join([passage.summary, *passage.keywords])))
    )
    gist.update(term for line in lines if line.prior > 1 for term in line.terms)
    weights = {term: 0.5 + log(1 + gist[term]) for line in lines for term in line.terms}
    chosen: list[Line] = []
    said: set[str] = set()
    while fitting := [
        line for line in lines if len(line.text.split()) <= budget and len(line.terms - said) > len(line.terms) / 3
    ]:
        best = max(
            fitting,
            key=lambda line: (
                line.prior * sum(weights[term] for term in line.terms - said) / len(line.text.split()) ** 0.75
            ),
        )
        chosen.append(best)
        said |= best.terms
        budget -= len(best.text.split())
        if budget < 15:
            break
    return sorted(chosen, key=lambda line: (bool(_ADVICE.search(line.text)), line.passage.ordinal, line.start))


def _lines(
    statements: list[Statement[Passage]], is_opening: bool, standing: float, asked: set[str], is_narrow: bool
) -> list[Line]:
    lines = []
    for statement in statements:
        passage, span, text = statement.chunk, statement.span, statement.text
        is_readable = sum(c.isalpha() for c in text) > 0.6 * len(text) and not text.endswith((":", "?"))
        if span.kind != "prose" or len(text.split()) < 6 or not is_readable or _BOILERPLATE.search(text):
            continue
        terms = frozenset(concepts(text))
        is_digest = passage.section_type in ("Summary", "Conclusion") or is_opening
        headings = " ".join([span.locator, *passage.heading_path])
        if is_narrow:
            is_the_advice = "recommend" in asked and "recommend" in concepts(headings)
            place = (
                0.25
                + 0.3 * is_digest
                + 2 * standing
                + len(asked.intersection(concepts(headings))) / len(asked)
                + 2 * is_the_advice
            )
        else:
            place = 0.35 + 0.65 * is_digest + 0.9 * standing
        prior = place * (1 + 0.4 * bool(CAUSAL_WORDING.search(text)) + 0.15 * bool(_FINDING.search(text)))
        prior *= (1 + len(terms & asked) / max(2, len(asked))) * (
            0.6 if _ADVICE.search(f"{span.locator} {text}") and "recommend" not in asked else 1
        )
        lines.append(Line(passage, statement.start, statement.end, terms, prior))
    return lines
