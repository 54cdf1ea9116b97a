"""The Needle agent: one fact, in the report's own words."""

from rag_query.analysis import Query
from rag_query.answers import Answer
from rag_query.citations import cite, sentence_around
from rag_query.retrieval import Scored
from rag_query.toolkit import Toolkit

PASSAGES_READ = 5
MIN_MARGIN = 0.0
NOT_FOUND = Answer(agent="needle", status="not_found", answer="The reports do not say.")


def answer_needle(query: Query, found: list[Scored], kit: Toolkit) -> Answer:
    read = [one for one in found if one.passage.section_type != "Table"][:PASSAGES_READ]
    readings = kit.reader.read(query.focus, [one.passage.text for one in read])
    for reading in sorted(readings, key=lambda reading: -(reading.margin + read[reading.passage].score)):
        passage = read[reading.passage].passage
        if reading.margin > MIN_MARGIN and (citations := cite(kit.catalog, passage, reading.start, reading.end)):
            first, last = sentence_around(passage.text, reading.start, reading.end)
            value = passage.text[reading.start : reading.end].strip()
            return Answer(
                agent="needle", status="answered", answer=passage.text[first:last], value=value, citations=citations
            )
    return NOT_FOUND
