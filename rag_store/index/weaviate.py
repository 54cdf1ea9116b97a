"""The index as one Weaviate collection, with our own vectors and search terms."""

import time
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial
from typing import Any, TypeVar

from weaviate import WeaviateClient
from weaviate.classes.aggregate import GroupByAggregate
from weaviate.classes.config import Configure, DataType, Property, StopwordsPreset, Tokenization, VectorDistances
from weaviate.classes.data import DataObject
from weaviate.classes.query import Filter as Where
from weaviate.classes.query import HybridFusion, MetadataQuery, Sort
from weaviate.exceptions import UnexpectedStatusCodeError, WeaviateBaseError
from weaviate.util import generate_uuid5

from rag_store.errors import IndexUnavailable
from rag_store.index.protocol import Filter, Hit, best_chunks
from rag_store.index.weaviate_server import Server
from rag_store.records import Entry

T = TypeVar("T")

BATCH_SIZE = 500
EXACT_BELOW = 40_000  # a search among fewer entries compares every vector, and one among more walks the HNSW graph
COUNTED_AT_ONCE = 5_000  # by one search, which must be exact and within the server's cap on results
INDEXING_SECONDS = 120
ALL_GROUPS = 1_000_000  # an aggregation stops at 100 groups unless told otherwise


def _exact_property(name: str, kind: DataType = DataType.TEXT) -> Property:
    """Return a property that is matched only as a whole value.

    With the default tokenization, a filter on an id also matches other ids that hold its parts, and would delete them.
    """
    return Property(name=name, data_type=kind, tokenization=Tokenization.FIELD, index_searchable=False)


_PROPERTIES = [
    *map(_exact_property, ("entry_id", "chunk_id", "version", "locator", "section_type", "table_id", "figure_id")),
    *(_exact_property(name, DataType.TEXT_ARRAY) for name in ("keywords", "entities", "incident_types")),
    Property(name="pages", data_type=DataType.INT_ARRAY),
    # Terms arrive stemmed and with ids and decimals whole.
    Property(name="terms", data_type=DataType.TEXT, tokenization=Tokenization.WHITESPACE, index_filterable=False),
]


class WeaviateIndex:
    """An `Index` that is stored in one collection on a Weaviate server."""

    def __init__(self, server: Server, collection: str) -> None:
        self.server, self.collection = server, collection

    @property
    def name(self) -> str:
        return f"Weaviate at {self.server.address} (collection {self.collection})"

    def add(self, entries: Sequence[Entry]) -> None:
        self.server.call(self._create)
        for start in range(0, len(entries), BATCH_SIZE):
            objects = [
                DataObject(
                    entry.model_dump(exclude={"vector"}, exclude_none=True),
                    generate_uuid5(entry.entry_id),
                    {"default": entry.vector},
                )
                for entry in entries[start : start + BATCH_SIZE]
            ]
            self.server.call(partial(self._insert, objects))
        for start in range(0, len(entries), BATCH_SIZE):
            self._wait_until_searchable([entry.entry_id for entry in entries[start : start + BATCH_SIZE]])

    def drop(self, versions: Collection[str]) -> None:
        def delete(collection: Any) -> None:
            # One call deletes at most the server's QUERY_MAXIMUM_RESULTS.
            while (result := collection.data.delete_many(_version_filter(versions))).matches:
                if result.failed or not result.successful:
                    raise WeaviateBaseError(f"{result.failed} of {result.matches} deletions failed")

        if versions:
            self._if_present(delete, None)

    def count(self, versions: Collection[str]) -> int:
        """Return the number of entries. Beyond what one search can check, it is that of the objects; `counts` checks all."""

        def count_entries(collection: Any) -> int:
            stored = _count_objects(versions, collection)
            can_check = 0 < stored <= COUNTED_AT_ONCE and _is_exact(collection)
            return _count_searchable(_version_filter(versions), stored, collection) if can_check else stored

        return self._if_present(count_entries, 0) if versions else 0

    def counts(self) -> dict[str, int]:
        def count_by_version(collection: Any) -> dict[str, int]:
            by_version = GroupByAggregate(prop="version", limit=ALL_GROUPS)
            groups = collection.aggregate.over_all(group_by=by_version, total_count=True).groups
            counts = {group.grouped_by.value: group.total_count for group in groups}
            for batch in _in_batches(dict(counts)) if _is_exact(collection) else ():
                if _count_searchable(_version_filter(batch), sum(batch.values()), collection) != sum(batch.values()):
                    counts |= {
                        version: _count_searchable(_version_filter([version]), stored, collection)
                        for version, stored in batch.items()
                    }
            return counts

        return self._if_present(count_by_version, {})

    def entry_ids(self, version: str) -> list[str]:
        def fetch_ids(collection: Any) -> list[str]:
            ids: list[str] = []
            # Paged by key, because the server also caps the sum of offset and limit.
            while page := collection.query.fetch_objects(
                filters=_version_filter([version])
                & Where.by_property("entry_id").greater_than(ids[-1] if ids else "!"),
                sort=Sort.by_property("entry_id"),
                limit=BATCH_SIZE,
                return_properties=["entry_id"],
            ).objects:
                ids += [entry.properties["entry_id"] for entry in page]
            return ids

        return self._if_present(fetch_ids, [])

    def dense(self, vector: Sequence[float], where: Filter, limit: int) -> list[Hit]:
        return self._search("near_vector", where, limit, near_vector=list(vector))

    def keyword(self, terms: Sequence[str], where: Filter, limit: int) -> list[Hit]:
        return self._search("bm25", where, limit, query=" ".join(terms), query_properties=["terms"]) if terms else []

    def fused(
        self, vector: Sequence[float], terms: Sequence[str], where: Filter, limit: int, alpha: float
    ) -> list[Hit]:
        if not terms:
            return self.dense(vector, where, limit)
        blend = {"alpha": alpha, "fusion_type": HybridFusion.RELATIVE_SCORE, "query_properties": ["terms"]}
        return self._search("hybrid", where, limit, query=" ".join(terms), vector=list(vector), **blend)

    def compact(self) -> None:
        """Do nothing, since the server compacts by itself."""

    def close(self) -> None:
        self.server.close()

    def _search(self, method: str, where: Filter, limit: int, **query: Any) -> list[Hit]:
        """Run the client's query method of this name, and return the best hit of each of the top chunks."""
        if not where.versions:
            return []
        filters = _version_filter(where.versions)
        if where.section_types:
            filters &= Where.by_property("section_type").contains_any(list(where.section_types))
        by_distance = method == "near_vector"
        metadata = MetadataQuery(distance=by_distance, score=not by_distance)

        def search(collection: Any) -> list[Hit]:
            def fetch(count: int) -> list[Hit]:
                response = getattr(collection.query, method)(
                    **query, filters=filters, limit=count, return_properties=["chunk_id"], return_metadata=metadata
                )
                return [
                    Hit(
                        match.properties["chunk_id"],
                        1 - match.metadata.distance if by_distance else match.metadata.score,
                    )
                    for match in response.objects
                ]

            return best_chunks(fetch, limit)

        return self._if_present(search, [])

    def _if_present(self, action: Callable[[Any], T], default: T) -> T:
        """Return the result of the action on the collection, or `default` if the collection does not exist.

        Reading never creates the collection, so a read-only key is enough for it.
        """
        name = self.collection
        return self.server.call(
            lambda client: action(client.collections.use(name)) if client.collections.exists(name) else default
        )

    def _create(self, client: WeaviateClient) -> None:
        """Create the collection unless it exists, with HNSW or else with the one index that a free cloud cluster allows."""
        cosine = VectorDistances.COSINE
        hnsw = Configure.VectorIndex.hnsw(distance_metric=cosine, flat_search_cutoff=EXACT_BELOW)
        refusals: list[Exception] = []
        for vector_index in (hnsw, Configure.VectorIndex.hfresh(distance_metric=cosine), None):
            if client.collections.exists(self.collection):  # another worker may have just created it
                return
            if vector_index is None:
                raise refusals[0]
            try:
                client.collections.create(
                    self.collection,
                    description="A Faultbook workspace's index. It can be filled again from the workspace.",
                    properties=_PROPERTIES,
                    vector_config=Configure.Vectors.self_provided(vector_index_config=vector_index),
                    inverted_index_config=Configure.inverted_index(stopwords_preset=StopwordsPreset.NONE),
                )
            except UnexpectedStatusCodeError as error:
                if error.status_code != 422:
                    raise
                refusals.append(error)

    def _wait_until_searchable(self, entry_ids: list[str]) -> None:
        """Wait for a server that indexes asynchronously, which stores an object some time before a search can find it."""

        def is_behind(collection: Any) -> bool:
            if not _is_exact(collection):
                return any(shard.vector_queue_size for shard in collection.config.get_shards())
            wanted = Where.by_property("entry_id").contains_any(entry_ids)
            return _count_searchable(wanted, len(entry_ids), collection) < len(set(entry_ids))

        deadline = time.monotonic() + INDEXING_SECONDS
        while self._if_present(is_behind, False):
            if time.monotonic() > deadline:
                raise IndexUnavailable(f"{self.name} has not indexed what it was sent {INDEXING_SECONDS} s ago.")
            time.sleep(0.1)

    def _insert(self, objects: list[Any], client: WeaviateClient) -> None:
        # The client raises only if every object fails.
        if errors := client.collections.use(self.collection).data.insert_many(objects).errors:
            causes = "; ".join(dict.fromkeys(error.message for error in errors.values()))
            raise WeaviateBaseError(f"{len(errors)} of {len(objects)} objects were rejected: {causes}")


def _version_filter(versions: Collection[str]) -> Any:
    return Where.by_property("version").contains_any(list(versions))


def _is_exact(collection: Any) -> bool:
    """Return whether a search among few entries finds every one, and so can count them."""
    return collection.config.get().vector_config["default"].vector_index_config.vector_index_type() in ("hnsw", "flat")


def _in_batches(counts: dict[str, int]) -> Iterator[dict[str, int]]:
    """Yield the versions' counts in groups that one search can check. A version too large for that is left out."""
    batch, size = dict[str, int](), 0
    for version, count in counts.items():
        if count <= COUNTED_AT_ONCE:
            if size + count > COUNTED_AT_ONCE:
                yield batch
                batch, size = {}, 0
            batch[version], size = count, size + count
    if batch:
        yield batch


def _count_objects(versions: Collection[str], collection: Any) -> int:
    return int(collection.aggregate.over_all(filters=_version_filter(versions), total_count=True).total_count or 0)


def _count_searchable(filters: Any, stored: int, collection: Any) -> int:
    """Return how many of the `stored` objects that pass the filters a vector search finds.

    Counting objects is not enough: a server that is killed can lose its last vectors and keep their objects.
    """
    samples = collection.query.fetch_objects(
        filters=filters, limit=1, include_vector=True, return_properties=[]
    ).objects
    if not samples or not (vector := samples[0].vector.get("default")):
        return 0
    result = collection.aggregate.near_vector(vector, object_limit=stored, filters=filters, total_count=True)
    return int(result.total_count or 0)
