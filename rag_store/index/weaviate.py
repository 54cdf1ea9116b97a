"""The index as one Weaviate collection, with our own vectors and search terms."""

from collections.abc import Callable, Collection, Sequence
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

from rag_store.index.protocol import Filter, Hit, best_chunks
from rag_store.index.weaviate_server import Server
from rag_store.records import Entry

T = TypeVar("T")

BATCH_SIZE = 500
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

    def drop(self, versions: Collection[str]) -> None:
        def delete(collection: Any) -> None:
            # One call deletes at most the server's QUERY_MAXIMUM_RESULTS.
            while (result := collection.data.delete_many(_version_filter(versions))).matches:
                if result.failed or not result.successful:
                    raise WeaviateBaseError(f"{result.failed} of {result.matches} deletions failed")

        if versions:
            self._if_present(delete, None)

    def count(self, versions: Collection[str]) -> int:
        return self._if_present(partial(_count_searchable, versions), 0) if versions else 0

    def counts(self) -> dict[str, int]:
        def count_by_version(collection: Any) -> dict[str, int]:
            by_version = GroupByAggregate(prop="version", limit=ALL_GROUPS)
            groups = collection.aggregate.over_all(group_by=by_version, total_count=True).groups
            object_counts = {group.grouped_by.value: group.total_count for group in groups}
            if not object_counts or _count_searchable(object_counts, collection) == sum(object_counts.values()):
                return object_counts
            return {version: _count_searchable([version], collection) for version in object_counts}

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
        """Create the collection unless it exists."""
        if client.collections.exists(self.collection):
            return
        try:
            client.collections.create(
                self.collection,
                description="A Faultbook workspace's index. It can be filled again from the workspace.",
                properties=_PROPERTIES,
                vector_config=Configure.Vectors.self_provided(
                    # A flat index is exact, as LanceDB is, and lets a search count the vectors that the server has.
                    vector_index_config=Configure.VectorIndex.flat(distance_metric=VectorDistances.COSINE)
                ),
                inverted_index_config=Configure.inverted_index(stopwords_preset=StopwordsPreset.NONE),
            )
        except UnexpectedStatusCodeError:
            if not client.collections.exists(self.collection):  # if it exists, another worker created it first
                raise

    def _insert(self, objects: list[Any], client: WeaviateClient) -> None:
        # The client raises only if every object fails.
        if errors := client.collections.use(self.collection).data.insert_many(objects).errors:
            causes = "; ".join(dict.fromkeys(error.message for error in errors.values()))
            raise WeaviateBaseError(f"{len(errors)} of {len(objects)} objects were rejected: {causes}")


def _version_filter(versions: Collection[str]) -> Any:
    return Where.by_property("version").contains_any(list(versions))


def _count_searchable(versions: Collection[str], collection: Any) -> int:
    """Return the number of these versions' entries that a vector search finds.

    Counting objects is not enough: a server that is killed can lose its last vectors and keep their objects.
    """
    filters = _version_filter(versions)
    if not (object_count := collection.aggregate.over_all(filters=filters, total_count=True).total_count):
        return 0
    [sample] = collection.query.fetch_objects(
        filters=filters, limit=1, include_vector=True, return_properties=[]
    ).objects
    result = collection.aggregate.near_vector(
        sample.vector["default"], object_limit=object_count, filters=filters, total_count=True
    )
    return int(result.total_count or 0)
