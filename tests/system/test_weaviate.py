"""What is particular to Weaviate. All but the first test need a real server."""

import select
import socket
import socketserver
import threading
from contextlib import closing, contextmanager, suppress

import numpy as np
import pytest
from pydantic import AnyHttpUrl
from support.documents import write_note
from support.entries import entry, ids
from support.helpers import contents, faultbook, json_lines

from rag_assets.ingest.batch import ingest
from rag_query import Library
from rag_store.errors import IndexUnavailable
from rag_store.index import Filter, open_index
from rag_store.index.weaviate import _is_exact
from rag_store.workspace import Workspace

QUESTION = "What voltage was measured on the shaft?"


def test_a_server_that_is_down_is_named(demo_home):
    with socket.socket() as http, socket.socket() as grpc:
        for reserved in (http, grpc):
            reserved.bind(("127.0.0.1", 0))  # bound and not listening, so that it refuses
        url, grpc_url = (f"http://127.0.0.1:{reserved.getsockname()[1]}" for reserved in (http, grpc))
        result = faultbook("ask", QUESTION, home=demo_home, weaviate_url=url, weaviate_grpc_url=grpc_url)
    assert result.returncode == 1
    assert f"Weaviate at {url}" in result.stderr
    assert "Traceback" not in result.stderr


@pytest.fixture
def index(home, weaviate_settings, weaviate_homes):
    workspace = Workspace.open(home, **weaviate_settings)
    with workspace.writing(), closing(open_index(workspace)) as opened:
        weaviate_homes.append(home)
        yield opened


def test_one_rejected_object_fails_the_batch(index):
    index.add([entry("a", 0)])
    with pytest.raises(IndexUnavailable, match="1 of 2 objects were rejected"):
        index.add([entry("b", 0), entry("b", 1, vector=(1, 0))])


def test_a_request_that_is_rejected_is_not_called_an_outage(index):
    index.add([entry("a", 0)])
    with pytest.raises(IndexUnavailable, match=r"is up, but rejects.*already exists"):
        index.server.call(lambda client: client.collections.create(index.collection))


def test_past_the_size_of_an_exact_search_the_graph_finds_the_nearest_and_all_are_counted(index, monkeypatch):
    monkeypatch.setattr("rag_store.index.weaviate.EXACT_BELOW", 50)
    monkeypatch.setattr("rag_store.index.weaviate.COUNTED_AT_ONCE", 40)
    vectors = np.random.default_rng(0).normal(size=(10, 30, 16))
    index.add([entry(f"v{n}", chunk, vector=vectors[n, chunk]) for n in range(10) for chunk in range(30)])
    versions = [f"v{n}" for n in range(10)]
    assert (index.count(versions), index.counts()) == (300, dict.fromkeys(versions, 30))
    assert ids(index.dense(list(vectors[7, 3]), Filter(versions), 1)) == ["v7-3"]


def test_an_object_that_has_lost_its_vector_does_not_count(index):
    index.add([entry("a", 0), entry("b", 0)])
    if not index.server.call(lambda client: _is_exact(client.collections.use(index.collection))):
        pytest.skip("this server allows only an index whose searches cannot count")
    bare = entry("a", 1).model_dump(exclude={"vector"}, exclude_none=True)
    index.server.call(
        lambda client: client.collections.use(index.collection).data.insert(
            bare, uuid="ffffffff-ffff-4fff-bfff-ffffffffffff"
        )
    )
    assert sorted(index.entry_ids("a")) == ["a-0-0", "a-1-0"]
    assert (index.count(["a", "b"]), index.counts()) == (2, {"a": 1, "b": 1})


def test_alpha_is_the_weight_of_the_vector(index):
    index.add([entry("a", 0, "gear", (0, 1, 0)), entry("a", 1, "bolt", (1, 0, 0))])
    assert ids(index.fused([1, 0, 0], ["gear"], Filter(["a"]), 1, alpha=0.9)) == ["a-1"]
    assert ids(index.fused([1, 0, 0], ["gear"], Filter(["a"]), 1, alpha=0.1)) == ["a-0"]


def test_switching_index_refills_it_from_the_stored_vectors(demo, demo_copy, weaviate_settings, weaviate_homes):
    weaviate_homes.append(demo_copy)
    stored = {path: path.stat().st_mtime_ns for path in demo_copy.glob("versions/*/*.parquet")}
    with Library(demo_copy, **weaviate_settings) as library, pytest.raises(IndexUnavailable, match="doctor --mend"):
        library.ask(QUESTION)
    assert faultbook("doctor", "--mend", home=demo_copy, **weaviate_settings).returncode == 0
    assert stored == {path: path.stat().st_mtime_ns for path in demo_copy.glob("versions/*/*.parquet")}
    for fused in (False, True):
        with Library(demo_copy, weaviate_fused=fused, **weaviate_settings) as library:
            assert library.ask(QUESTION).citations == demo.ask(QUESTION).citations != []


def test_a_restore_fills_a_collection_of_its_own_and_a_purge_empties_it(
    demo, demo_copy, tmp_path, weaviate_settings, weaviate_homes
):
    weaviate_homes.append(restored := tmp_path / "restored")
    faultbook("backup", tmp_path / "b.zip", home=demo_copy)
    assert faultbook("restore", tmp_path / "b.zip", home=restored, **weaviate_settings).returncode == 0
    with Library(restored, **weaviate_settings) as library:
        [cited] = library.ask(QUESTION).citations
        assert (cited, (restored / "index").exists()) == (demo.ask(QUESTION).citations[0], False)
        assert faultbook("remove", cited.file, "--purge", home=restored, **weaviate_settings).returncode == 0
        with closing(open_index(library.workspace)) as index:
            assert index.counts().keys() == library.snapshot().live.keys() != demo.snapshot().live.keys()


def test_a_copy_has_its_own_collection(index, home, tmp_path, weaviate_settings):
    copy = tmp_path / "copy"
    copy.mkdir()
    (copy / "workspace.json").write_bytes((home / "workspace.json").read_bytes())
    index.add([entry("a", 0)])
    with closing(open_index(Workspace.open(copy, **weaviate_settings))) as other:
        other.drop(["a"])
    assert index.counts() == {"a": 1}


@contextmanager
def relay(host, port):
    """Passes connections on to the server until the event that it yields is set."""
    cut = threading.Event()

    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            with suppress(OSError), socket.create_connection((host, port)) as server:
                peer = {self.request: server, server: self.request}
                while not cut.is_set():
                    for ready in select.select(list(peer), [], [], 0.05)[0]:
                        if not (data := ready.recv(65536)):
                            return
                        peer[ready].sendall(data)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as listening:
        threading.Thread(target=listening.serve_forever, daemon=True).start()
        yield listening.server_address[1], cut
        cut.set()
        listening.shutdown()


def test_losing_the_server_mid_ingest_leaves_no_half_document(
    folder, tmp_path, monkeypatch, weaviate_settings, weaviate_homes
):
    url = AnyHttpUrl(weaviate_settings["weaviate_url"])
    if url.scheme == "https":
        pytest.skip("a relay on another name cannot pass TLS")
    for number in range(3):
        write_note(folder / f"{number}.txt", f"KX-10{number}", f"The seal leaked after {number + 4} weeks.")
    broken, clean = tmp_path / "broken", tmp_path / "clean"
    weaviate_homes += [broken, clean]
    for name, value in {**weaviate_settings, "workers": "1"}.items():
        monkeypatch.setenv(f"FAULTBOOK_{name.upper()}", value)
    with relay(url.host, url.port) as (port, cut), monkeypatch.context() as patch:
        patch.setenv(
            "FAULTBOOK_WEAVIATE_GRPC_URL", weaviate_settings.get("weaviate_grpc_url", f"http://{url.host}:50051")
        )
        patch.setenv("FAULTBOOK_WEAVIATE_URL", f"http://127.0.0.1:{port}")
        with pytest.raises(IndexUnavailable, match="1 of 3 documents were done"):
            ingest([folder], broken, on_progress=lambda done, total: done and cut.set())
    assert len(json_lines(faultbook("search", "seal", "--json", home=broken))) == 1

    assert ingest([folder], broken).ok
    assert ingest([folder], clean).ok
    assert contents(broken) == contents(clean)
    assert faultbook("doctor", home=broken).returncode == 0
