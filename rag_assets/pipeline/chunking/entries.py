"""Chunks to index entries: one for each window that the embedder reads."""

from collections.abc import Iterator

from rag_store.language.text import search_terms
from rag_store.models.embedder import Embedder
from rag_store.records import Chunk, Entry

_SHARED_FIELDS = {name for name in Entry.model_fields if name in Chunk.model_fields}


def entries_of(chunk: Chunk, title: str | None, embedder: Embedder) -> Iterator[Entry]:
    """Yield an index entry, with its vector, for each window of the chunk: a part short enough for the embedder.

    Each window is searched together with its document's title and its heading. A table's later windows also get the
    search terms of its caption and header.
    """
    header_end = max((span.end for span in chunk.spans if span.kind == "header"), default=0)
    windows = embedder.windows(chunk.text, chunk.context(title))
    for number, (window, vector) in enumerate(zip(windows, embedder.embed(windows), strict=True)):
        yield Entry(
            entry_id=f"{chunk.chunk_id}-w{number}",
            terms=" ".join(search_terms(f"{chunk.text[:header_end]}\n{window}" if number else window)),
            vector=vector,
            **chunk.model_dump(include=_SHARED_FIELDS),
        )
