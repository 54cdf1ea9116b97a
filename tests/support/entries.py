"""Index entries made by hand."""

from rag_store.language.text import search_terms
from rag_store.records import Entry


def entry(version, chunk, text="gear", vector=(1, 0, 0), window=0, section="Text"):
    return Entry(
        entry_id=f"{version}-{chunk}-{window}",
        chunk_id=f"{version}-{chunk}",
        version=version,
        terms=" ".join(search_terms(text)),
        vector=list(vector),
        pages=[],
        locator="Findings",
        section_type=section,
    )


def ids(hits):
    return [hit.chunk_id for hit in hits]
