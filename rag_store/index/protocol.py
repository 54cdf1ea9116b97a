"""What an index must do. tests/test_index_contract.py holds every implementation to it."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

from rag_store.records import Entry


@dataclass(frozen=True)
class Filter:
    """Only entries of these versions can be hits, which keeps uncommitted and retired ones out of sight."""

    versions: Collection[str]
    section_types: Collection[str] = ()


@dataclass(frozen=True)
class Hit:
    chunk_id: str
    score: float


class Index(Protocol):
    @property
    def name(self) -> str:
        """Says where the index is, for messages."""

    def add(self, entries: Sequence[Entry]) -> None:
        """Adding an entry again replaces it."""

    def drop(self, versions: Collection[str]) -> None: ...

    def count(self, versions: Collection[str]) -> int:
        """Of the entries that a search can find."""

    def counts(self) -> dict[str, int]:
        """Entries held, for every version that has any."""

    def entry_ids(self, version: str) -> list[str]: ...

    def dense(self, vector: Sequence[float], where: Filter, limit: int) -> list[Hit]:
        """Up to `limit` different chunks, best first, each scored by the cosine of its best window."""

    def keyword(self, terms: Sequence[str], where: Filter, limit: int) -> list[Hit]:
        """Up to `limit` different chunks that hold any of the terms exactly, by BM25."""

    def compact(self) -> None: ...

    def close(self) -> None: ...


@runtime_checkable
class FusingIndex(Protocol):
    def fused(
        self, vector: Sequence[float], terms: Sequence[str], where: Filter, limit: int, alpha: float
    ) -> list[Hit]:
        """The engine's own blend of both searches; `alpha` is the weight of the vector."""


def best_chunks(fetch: Callable[[int], list[Hit]], limit: int) -> list[Hit]:
    """Several windows of one chunk may lead the ranking, so fetches more until there are `limit` chunks."""
    wanted = limit * 4
    while True:
        hits = fetch(wanted)
        best: dict[str, Hit] = {}
        for hit in sorted(hits, key=lambda hit: (-hit.score, hit.chunk_id)):
            best.setdefault(hit.chunk_id, hit)
        if len(best) >= limit or len(hits) < wanted:
            return list(best.values())[:limit]
        wanted *= 4
