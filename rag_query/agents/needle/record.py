"""The Needle agent's answer to "Which case ...?" and "Which client ...?", from the record of the report that fits."""

from rag_query.agents.needle.sentences import SentenceSearch
from rag_query.answers import Answer
from rag_query.citations import cite

MIN_RELEVANCE = 0.0
CLEAR_LEAD = 1.5


def answer_from_record(search: SentenceSearch) -> Answer | None:
    """Return the case or client, as the intent's form says, whose sentence is clearly ahead of every other's."""
    sentences = search.best
    scores = search.relevance(sentences)
    if not sentences or scores[0] < MIN_RELEVANCE:
        return None
    close = [
        sentence.passage for sentence, score in zip(sentences, scores, strict=True) if score > scores[0] - CLEAR_LEAD
    ]
    is_client = search.intent.form == "client"
    names = list(
        dict.fromkeys(passage.client_id if is_client else passage.case_id or passage.file for passage in close)
    )
    citations = cite(search.kit.catalog, sentences[0].passage, sentences[0].start, sentences[0].end)
    if not names[0] or not citations:
        return None
    if len(names) > 1:
        listed = ", ".join(filter(None, names[:5]))
        return Answer(
            agent="needle", status="ambiguous", answer=f"Several fit about equally: {listed}. Which do you mean?"
        )
    return Answer(
        agent="needle",
        status="answered",
        answer=f"{names[0]}: {citations[0].quote}",
        value=names[0],
        citations=citations,
    )
