"""Chunks to index entries: one for each window that the embedder reads."""

from collections.abc import Iterator

from rag_store.language.text import search_terms
from rag_store.models.embedder import Embedder
from rag_store.records import Chunk, Entry

_ANCHORS = {name for name in Entry.model_fields if name in Chunk.model_fields}


def entries_of(chunk: Chunk, title: str | None, embedder: Embedder) -> Iterator[Entry]:
    """Each window is searched together with its document's title and its heading, and a table's with its top."""
    top = max((span.end for span in chunk.spans if span.kind == "header"), default=0)
    pieces = embedder.windows(chunk.text, chunk.context(title))
    for number, (piece, vector) in enumerate(zip(pieces, embedder.embed(pieces), strict=True)):
        yield Entry(
            entry_id=f"{chunk.chunk_id}-w{number}",
            terms=" ".join(search_terms(f"{chunk.text[:top]}\n{piece}" if number else piece)),
            vector=vector,
            **chunk.model_dump(include=_ANCHORS),
        )
