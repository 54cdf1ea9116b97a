import pytest
from pydantic import AnyHttpUrl

from rag_store.index.weaviate_server import endpoints


@pytest.mark.parametrize(
    ("url", "grpc_url", "grpc"),
    [
        ("http://localhost:8080", None, ("localhost", 50051, False)),
        ("https://search.example", "https://grpc.example:444", ("grpc.example", 444, True)),
        ("https://abc.c0.gcp.weaviate.cloud", None, ("grpc-abc.c0.gcp.weaviate.cloud", 443, True)),
        ("https://abc.weaviate.network", None, ("abc.grpc.weaviate.network", 443, True)),
    ],
)
def test_the_grpc_endpoint_follows_from_the_url(url, grpc_url, grpc):
    assert endpoints(AnyHttpUrl(url), grpc_url and AnyHttpUrl(grpc_url))[1] == grpc
