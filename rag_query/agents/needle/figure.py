"""The Needle agent's answer to a question about a figure or a table as a whole: the one whose caption fits."""

import re

from rag_query.analysis import Intent
from rag_query.answers import Answer
from rag_query.citations import cite
from rag_query.retrieval.ranking import Scored
from rag_query.toolkit import Toolkit
from rag_store.records import versions_of

MIN_RELEVANCE = -3.0
MAX_WHOLE_DOCUMENTS = 3
_LABEL = re.compile(r"\D*[\d.-]*\d\w?|\S+ \S+")


def answer_with_caption(intent: Intent, retrieved: list[Scored], kit: Toolkit) -> Answer | None:
    """Return the figure or table, as the intent's form says, that the question numbers or describes, or None."""
    versions = set(versions_of(intent.scope.answering))
    if len(versions) > MAX_WHOLE_DOCUMENTS:
        versions &= {scored.passage.version for scored in retrieved}
    passages = [
        passage
        for passage in kit.catalog.chunks(versions)
        if passage.section_type.lower() == intent.form and passage.spans[0].kind == "caption"
    ]
    captions = [passage.text[: passage.spans[0].end] for passage in passages]
    scores = kit.reranker.score(intent.focus, [("", caption) for caption in captions])
    if not scores or max(scores) < MIN_RELEVANCE:
        return None
    best = scores.index(max(scores))
    if not (citations := cite(kit.catalog, passages[best], 0, len(captions[best]))):
        return None
    label = _LABEL.match(captions[best])
    notes = ["Values are not read off a picture; look at the figure."] if intent.form == "figure" else []
    return Answer(
        agent="needle",
        status="answered",
        answer=captions[best],
        value=label and label[0],
        citations=citations,
        notes=notes,
    )
