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

BATCH = 500
ALL_GROUPS = 1_000_000  # an aggregation stops at 100 groups unless told otherwise


def _whole(name: str, kind: DataType = DataType.TEXT) -> Property:
    """With the default tokenization a filter on an id matches others that hold its parts, and would delete them."""
    return Property(name=name, data_type=kind, tokenization=Tokenization.FIELD, index_searchable=False)


_PROPERTIES = [
    *map(_whole, ("entry_id", "chunk_id", "version", "locator", "section_type", "table_id", "figure_id")),
    *(_whole(name, DataType.TEXT_ARRAY) for name in ("keywords", "entities", "incident_types")),
    Property(name="pages", data_type=DataType.INT_ARRAY),
    # Terms arrive stemmed and with ids and decimals whole.
    Property(name="terms", data_type=DataType.TEXT, tokenization=Tokenization.WHITESPACE, index_filterable=False),
]


class WeaviateIndex:
    def __init__(self, server: Server, collection: str) -> None:
        self.server, self.collection = server, collection

    @property
    def name(self) -> str:
        return f"Weaviate at {self.server.address} (collection {self.collection})"

    def add(self, entries: Sequence[Entry]) -> None:
        self.server.call(self._create)
        for start in range(0, len(entries), BATCH):
            objects = [
                DataObject(
                    entry.model_dump(exclude={"vector"}, exclude_none=True),
                    generate_uuid5(entry.entry_id),
                    {"default": entry.vector},
                )
                for entry in entries[start : start + BATCH]
            ]
            self.server.call(partial(self._insert, objects))

    def drop(self, versions: Collection[str]) -> None:
        def delete(collection: Any) -> None:
            # One call deletes at most the server's QUERY_MAXIMUM_RESULTS.
            while (result := collection.data.delete_many(_of_versions(versions))).matches:
                if result.failed or not result.successful:
                    raise WeaviateBaseError(f"{result.failed} of {result.matches} deletions failed")

        if versions:
            self._if_present(delete, None)

    def count(self, versions: Collection[str]) -> int:
        return self._if_present(partial(_searchable, versions), 0) if versions else 0

    def counts(self) -> dict[str, int]:
        def grouped(collection: Any) -> dict[str, int]:
            by_version = GroupByAggregate(prop="version", limit=ALL_GROUPS)
            groups = collection.aggregate.over_all(group_by=by_version, total_count=True).groups
            objects = {group.grouped_by.value: group.total_count for group in groups}
            if not objects or _searchable(objects, collection) == sum(objects.values()):
                return objects
            return {version: _searchable([version], collection) for version in objects}

        return self._if_present(grouped, {})

    def entry_ids(self, version: str) -> list[str]:
        def paged(collection: Any) -> list[str]:
            ids: list[str] = []
            # By key, because offset and limit together are capped too.
            while page := collection.query.fetch_objects(
                filters=_of_versions([version]) & Where.by_property("entry_id").greater_than(ids[-1] if ids else "!"),
                sort=Sort.by_property("entry_id"),
                limit=BATCH,
                return_properties=["entry_id"],
            ).objects:
                ids += [found.properties["entry_id"] for found in page]
            return ids

        return self._if_present(paged, [])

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
        """The server compacts by itself."""

    def close(self) -> None:
        self.server.close()

    def _search(self, method: str, where: Filter, limit: int, **query: Any) -> list[Hit]:
        if not where.versions:
            return []
        filters = _of_versions(where.versions)
        if where.section_types:
            filters &= Where.by_property("section_type").contains_any(list(where.section_types))
        by_distance = method == "near_vector"
        metadata = MetadataQuery(distance=by_distance, score=not by_distance)

        def search(collection: Any) -> list[Hit]:
            def fetch(wanted: int) -> list[Hit]:
                found = getattr(collection.query, method)(
                    **query, filters=filters, limit=wanted, return_properties=["chunk_id"], return_metadata=metadata
                )
                return [
                    Hit(one.properties["chunk_id"], 1 - one.metadata.distance if by_distance else one.metadata.score)
                    for one in found.objects
                ]

            return best_chunks(fetch, limit)

        return self._if_present(search, [])

    def _if_present(self, action: Callable[[Any], T], otherwise: T) -> T:
        """Reading never creates the collection, so a key that may only read is enough for it."""
        name = self.collection
        return self.server.call(
            lambda client: action(client.collections.use(name)) if client.collections.exists(name) else otherwise
        )

    def _create(self, client: WeaviateClient) -> None:
        if client.collections.exists(self.collection):
            return
        try:
            client.collections.create(
                self.collection,
                description="A Faultbook workspace's index. It can be filled again from the workspace.",
                properties=_PROPERTIES,
                vector_config=Configure.Vectors.self_provided(
                    # Exact, as LanceDB is, and so a search can count the vectors that the server really has.
                    vector_index_config=Configure.VectorIndex.flat(distance_metric=VectorDistances.COSINE)
                ),
                inverted_index_config=Configure.inverted_index(stopwords_preset=StopwordsPreset.NONE),
            )
        except UnexpectedStatusCodeError:
            if not client.collections.exists(self.collection):  # else another worker was first
                raise

    def _insert(self, objects: list[Any], client: WeaviateClient) -> None:
        # The client raises only if every object fails.
        if errors := client.collections.use(self.collection).data.insert_many(objects).errors:
            causes = "; ".join(dict.fromkeys(error.message for error in errors.values()))
            raise WeaviateBaseError(f"{len(errors)} of {len(objects)} objects were rejected: {causes}")


def _of_versions(versions: Collection[str]) -> Any:
    return Where.by_property("version").contains_any(list(versions))


def _searchable(versions: Collection[str], collection: Any) -> int:
    """Counted by a vector search: a server that is killed can lose its last vectors and keep their objects."""
    filters = _of_versions(versions)
    if not (objects := collection.aggregate.over_all(filters=filters, total_count=True).total_count):
        return 0
    [one] = collection.query.fetch_objects(filters=filters, limit=1, include_vector=True, return_properties=[]).objects
    found = collection.aggregate.near_vector(
        one.vector["default"], object_limit=objects, filters=filters, total_count=True
    )
    return int(found.total_count or 0)
