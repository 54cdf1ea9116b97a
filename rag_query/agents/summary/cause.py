"""Why something failed. A cause is a chain: a short value leads, and the summary gives the rest."""

import re

from rag_query.agents.summary.agent import CAUSAL_WORDING, answer_summary, is_a_result
from rag_query.analysis import Query
from rag_query.answers import Answer
from rag_query.retrieval.hybrid import Scored
from rag_query.toolkit import Toolkit

# A span such as "the board finds the probable cause" announces a cause without giving it.
_LEAD_IN = re.compile(r"(?i)\bcauses?\b")


def answer_cause(query: Query, found: list[Scored], needle: Answer | None, kit: Toolkit) -> Answer | None:
    summary = answer_summary(query, found, kit)
    if not needle or not _gives_a_cause(needle, query, kit):
        return summary
    if not summary:
        return needle
    shift = len(needle.citations)
    text = re.sub(r"(?<=\S)\[(\d+)\]", lambda mark: f"[{int(mark[1]) + shift}]", summary.answer)
    return summary.model_copy(
        update={"value": needle.value, "answer": text, "citations": needle.citations + summary.citations}
    )


def _gives_a_cause(needle: Answer, query: Query, kit: Toolkit) -> bool:
    """The reader finds a span in any sentence about a failure, so the report itself must put this one forward."""
    if not needle.value or _LEAD_IN.search(needle.value):
        return False
    if any(CAUSAL_WORDING.search(one.quote) for one in needle.citations):
        return True
    chunks = {one.chunk_id for one in needle.citations}
    facts = kit.catalog.facts([document.version for document in query.answering])
    return any(is_a_result(one) and one.chunk_id in chunks and needle.value in (one.quote or "") for one in facts)
