"""The Needle agent's answer to "Which case ...?" and "Which client ...?", from the record of the report that fits."""

import re

from rag_query.analysis import Query
from rag_query.answers import Answer
from rag_query.citations import cite
from rag_query.retrieval.hybrid import Scored
from rag_query.toolkit import Toolkit
from rag_store.language.text import sentence_bounds

ASKS_FOR_A_RECORD = re.compile(
    r"(?i)^(?:in |under |for )?(?:which|what)(?: (?:is|was) the)? "
    r"(?:(case|report|file|document)(?: (?:number|id|reference))?|(client|customer))(?= (?:is|was|has|had|of|for|did|does|\w+s|\w+ed)\b)"
)
MIN_RELEVANCE = 0.0
CLEAR_LEAD = 1.5


def answer_record(query: Query, found: list[Scored], kit: Toolkit) -> Answer | None:
    """Names a case only if its best passage is clearly ahead of every other case's."""
    asked = ASKS_FOR_A_RECORD.search(query.question)
    if not asked or not found or found[0].relevance < MIN_RELEVANCE:
        return None
    is_file = (asked[1] or "").lower() in ("file", "document")

    def name(one: Scored) -> str | None:
        passage = one.passage
        return passage.client_id if asked[2] else passage.file if is_file else passage.case_id or passage.file

    names = list(dict.fromkeys(name(one) for one in found if one.score > found[0].score - CLEAR_LEAD))
    if not names[0]:
        return None
    if len(names) > 1:
        listed = ", ".join(filter(None, names[:5]))
        return Answer(
            agent="needle", status="ambiguous", answer=f"Several fit about equally: {listed}. Which do you mean?"
        )
    passage = found[0].passage
    bounds = sentence_bounds(passage.text)
    scores = kit.reranker.score(query.question, [("", passage.text[start:end]) for start, end in bounds])
    citations = cite(kit.catalog, passage, *bounds[scores.index(max(scores))])
    if not citations:
        return None
    text = f"{names[0]}: {citations[0].quote}"
    return Answer(agent="needle", status="answered", answer=text, value=names[0], citations=citations)
