"""The interface of an index. One test suite checks every implementation against it."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

from rag_store.records import Entry


@dataclass(frozen=True)
class Filter:
    """The limits of a search. Only these versions can be hits, which hides uncommitted and retired ones.

    Empty `versions` match nothing, but empty `section_types` match every type.
    """

    versions: Collection[str]
    section_types: Collection[str] = ()


@dataclass(frozen=True)
class Hit:
    """A chunk that a search found, with its score."""

    chunk_id: str
    score: float


class Index(Protocol):
    """A store of entries that can be searched by vector and by keyword."""

    @property
    def name(self) -> str:
        """Return a description of where the index is, for messages."""

    def add(self, entries: Sequence[Entry]) -> None:
        """Store the entries, replacing any that have the same entry_id."""

    def drop(self, versions: Collection[str]) -> None:
        """Delete all entries of these versions."""

    def count(self, versions: Collection[str]) -> int:
        """Return the number of these versions' entries that a search can find."""

    def counts(self) -> dict[str, int]:
        """Return the number of entries for every version that has any."""

    def entry_ids(self, version: str) -> list[str]:
        """Return the ids of a version's entries."""

    def dense(self, vector: Sequence[float], where: Filter, limit: int) -> list[Hit]:
        """Return up to `limit` different chunks, best first, each scored by the cosine of its best window."""

    def keyword(self, terms: Sequence[str], where: Filter, limit: int) -> list[Hit]:
        """Return up to `limit` different chunks that hold any of the terms exactly, ranked by BM25."""

    def compact(self) -> None:
        """Optimise the index's storage after writes."""

    def close(self) -> None: ...


@runtime_checkable
class FusingIndex(Protocol):
    """An index whose engine can combine the vector search and the keyword search itself."""

    def fused(
        self, vector: Sequence[float], terms: Sequence[str], where: Filter, limit: int, alpha: float
    ) -> list[Hit]:
        """Return the hits of the engine's own blend of both searches. `alpha` is the weight of the vector."""


def best_chunks(fetch: Callable[[int], list[Hit]], limit: int) -> list[Hit]:
    """Return the best hit of each of the top `limit` chunks. `fetch(n)` must return the top n index entries.

    Several entries of one chunk may lead the ranking, so `fetch` is asked for more until there are enough chunks.
    """
    count = limit * 4
    while True:
        hits = fetch(count)
        best: dict[str, Hit] = {}
        for hit in sorted(hits, key=lambda hit: (-hit.score, hit.chunk_id)):
            best.setdefault(hit.chunk_id, hit)
        if len(best) >= limit or len(hits) < count:
            return list(best.values())[:limit]
        count *= 4
