"""The Needle agent's answer to "Which figure shows ...?" and "Which table lists ...?"."""

import re

from rag_query.analysis import Query
from rag_query.answers import Answer
from rag_query.citations import cite
from rag_query.retrieval.hybrid import Scored
from rag_query.toolkit import Toolkit

ASKS_FOR_AN_ANCHOR = re.compile(
    r"(?i)\b(?:which|what) (figure|photo(?:graph)?|picture|chart|diagram|table)\b(?: (?:shows|lists|gives|has))?"
)
MIN_RELEVANCE = -3.0
WHOLE_DOCUMENTS = 3


def answer_anchor(query: Query, found: list[Scored], kit: Toolkit) -> Answer | None:
    if not (asked := ASKS_FOR_AN_ANCHOR.search(query.focus)):
        return None
    versions = {document.version for document in query.answering}
    if len(versions) > WHOLE_DOCUMENTS:
        versions &= {one.passage.version for one in found}
    kind = "Table" if asked[1].lower() == "table" else "Figure"
    captioned = [
        one for one in kit.catalog.chunks(versions) if one.section_type == kind and one.spans[0].kind == "caption"
    ]
    captions = [passage.text[: passage.spans[0].end] for passage in captioned]
    scores = kit.reranker.score(query.focus.replace(asked[0], ""), [("", caption) for caption in captions])
    if not scores or max(scores) < MIN_RELEVANCE:
        return None
    best = scores.index(max(scores))
    citations = cite(kit.catalog, captioned[best], 0, len(captions[best]))
    label = re.match(r"\D*[\d.-]*\d\w?|\S+ \S+", captions[best])
    value = label[0] if label else None
    return (
        Answer(agent="needle", status="answered", answer=captions[best], value=value, citations=citations)
        if citations
        else None
    )
