"""Holds the resources that answering needs."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache

from rag_store.catalog.reader import Catalog
from rag_store.errors import IndexUnavailable
from rag_store.index import Index
from rag_store.models.embedder import Embedder
from rag_store.models.nli import Nli
from rag_store.models.reader import Reader
from rag_store.models.reranker import Reranker, load_reranker
from rag_store.models.witness import Witness
from rag_store.settings import DEFAULT_EMBEDDER
from rag_store.workspace import Workspace


@dataclass
class Toolkit:
    """One committed catalog, with the index and the models, each of which is loaded on first use."""

    workspace: Workspace
    catalog: Catalog
    open_index: Callable[[], Index]

    @cached_property
    def index(self) -> Index:
        """Return the search index. Raise IndexUnavailable if its number of entries differs from the catalog's.

        A search over a part of the library would give wrong answers that look right.
        """
        self.catalog.require_embedder()
        index = self.open_index()
        expected = sum(document.entries for document in self.catalog.live.values())
        if (indexed := index.count(self.catalog.live)) != expected:
            raise IndexUnavailable(
                f"{index.name} holds {indexed:,} entries where the catalog has {expected:,}. "
                "Run `faultbook doctor --mend` to fill it from the stored vectors."
            )
        return index

    @cached_property
    def embedder(self) -> Embedder:
        self.catalog.require_embedder()
        return Embedder(self.workspace.settings)

    @cached_property
    def default_embedder(self) -> Embedder:
        """Return the embedder that the fitted models were fitted to, whichever one the index uses."""
        return Embedder(self.workspace.settings.model_copy(update={"embedder": DEFAULT_EMBEDDER}))

    @cached_property
    def topic_vector(self) -> Callable[[str], list[float]]:
        """Return a function from a short text to its vector by the default embedder, which remembers recent texts."""
        embedder = self.default_embedder
        return lru_cache(maxsize=5000)(embedder.embed_query)

    @cached_property
    def witness(self) -> Witness:
        return Witness(self.workspace.settings)

    @cached_property
    def nli(self) -> Nli:
        return Nli(self.workspace.settings)

    @cached_property
    def reranker(self) -> Reranker:
        return load_reranker(self.workspace.settings)

    @cached_property
    def reader(self) -> Reader:
        return Reader(self.workspace.settings)
