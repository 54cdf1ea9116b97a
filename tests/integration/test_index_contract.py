"""One contract for both indexes."""

from contextlib import closing

import numpy as np
import pytest
from support.entries import entry, ids

from rag_store.index import Filter, open_index
from rag_store.language.text import search_terms
from rag_store.workspace import Workspace


@pytest.fixture(params=["lancedb", "weaviate"])
def workspace(request, home):
    settings = {}
    if request.param == "weaviate":
        settings = request.getfixturevalue("weaviate_settings")
        request.getfixturevalue("weaviate_homes").append(home)
    opened = Workspace.open(home, **settings)
    with opened.writing():
        return opened


@pytest.fixture
def index(workspace):
    with closing(open_index(workspace)) as opened:
        yield opened


def test_an_empty_index_has_nothing(index):
    index.drop(["a"])
    index.compact()
    assert (index.counts(), index.count(["a"]), index.entry_ids("a")) == ({}, 0, [])
    assert index.dense([1, 0, 0], Filter(["a"]), 5) == index.keyword(["gear"], Filter(["a"]), 5) == []


def test_dense_search_agrees_with_numpy(index):
    vectors = np.random.default_rng(1).normal(size=(200, 16))
    index.add([entry("a", number, vector=vector) for number, vector in enumerate(vectors)])
    query = vectors[0] + vectors[1]
    cosines = vectors @ query / np.linalg.norm(vectors, axis=1) / np.linalg.norm(query)
    best = np.argsort(-cosines)[:10]
    hits = index.dense(query.tolist(), Filter(["a"]), 10)
    assert ids(hits) == [f"a-{number}" for number in best]
    assert [hit.score for hit in hits] == pytest.approx(cosines[best], abs=1e-4)


def test_a_chunk_takes_one_slot_however_many_windows_it_has(index):
    index.add([entry("a", 0, "gear gear", (1, 0.001 * n, 0), window=n) for n in range(30)])
    index.add([entry("a", 1, "gear shaft seal", (1, 1, 0)), entry("a", 2, "bolt", (0, 1, 0))])
    assert ids(index.dense([1, 0, 0], Filter(["a"]), 2)) == ["a-0", "a-1"]
    assert ids(index.keyword(["gear"], Filter(["a"]), 2)) == ["a-0", "a-1"]


@pytest.mark.parametrize("compacted", [False, True])
def test_ids_and_decimals_match_whole(index, compacted):
    texts = ["BRG-6206 at 12 of 5", "BRG-6205 at 12.5", "BRG 62 and 6205 rpm at 112.5"]
    index.add([entry("a", number, text) for number, text in enumerate(texts)])
    if compacted:
        index.compact()
    assert ids(index.keyword(search_terms("brg-6205"), Filter(["a"]), 3))[0] == "a-1"
    assert (
        ids(index.keyword(["brg6205"], Filter(["a"]), 3)) == ids(index.keyword(["12.5"], Filter(["a"]), 3)) == ["a-1"]
    )
    assert index.keyword([], Filter(["a"]), 3) == []


def test_filters_apply_before_the_cut(index):
    index.add([entry("unseen", number, "gear gear gear") for number in range(150)])
    far = {"text": "gear shaft seal bolt", "vector": (0.1, 1, 0)}
    index.add([entry("live", 0, **far), entry("live", 1, **far, section="Table")])
    for where, wanted in [
        (Filter(["live"]), ["live-0", "live-1"]),
        (Filter(["live"], ["Table"]), ["live-1"]),
        (Filter([]), []),
    ]:
        assert sorted(ids(index.dense([1, 0, 0], where, 2))) == sorted(ids(index.keyword(["gear"], where, 2))) == wanted


def test_adding_again_replaces(index):
    index.add([entry("a", 0, "gear")])
    index.add([entry("a", 0, "shaft")])
    assert index.counts() == {"a": 1}
    assert (ids(index.keyword(["gear"], Filter(["a"]), 5)), ids(index.keyword(["shaft"], Filter(["a"]), 5))) == (
        [],
        ["a-0"],
    )


def test_dropping_a_version_spares_those_with_like_names(index):
    index.add([entry(version, 0) for version in ("fa-1", "fa-1-b", "FA-1", "it's")])
    index.drop(["fa-1", "it's"])
    assert index.counts() == {"fa-1-b": 1, "FA-1": 1}


def test_counts_cover_many_versions(index):
    index.add([entry(f"v{number}", 0) for number in range(250)])
    assert index.counts() == {f"v{number}": 1 for number in range(250)}
    assert index.count([f"v{number}" for number in range(100, 400)]) == 150


@pytest.mark.slow
def test_a_version_larger_than_a_server_returns_at_once(index):
    entries = [entry("big", number, vector=(1, number, 0)) for number in range(10_050)]
    index.add([*entries, entry("small", 0)])
    assert sorted(index.entry_ids("big")) == sorted(added.entry_id for added in entries)
    assert index.counts() == {"big": 10_050, "small": 1}
    index.drop(["big"])
    assert index.counts() == {"small": 1}


def test_an_open_reader_sees_later_writes(workspace, index):
    index.add([entry("a", 0)])
    with closing(open_index(workspace)) as reader:
        assert reader.count(["a", "b"]) == 1
        index.add([entry("b", 0, "shaft")])
        index.compact()
        assert ids(reader.keyword(["shaft"], Filter(["a", "b"]), 5)) == ["b-0"]


@pytest.mark.slow
def test_a_large_index_gives_the_same_hits_after_compaction_and_later_writes(index):
    vectors = np.random.default_rng(2).normal(size=(10_200, 16))
    index.add([entry(f"v{number % 100}", number, vector=vector) for number, vector in enumerate(vectors)])
    filters = [Filter(["v7"]), Filter([f"v{number}" for number in range(1, 100)])]

    def hits():
        return [ids(index.dense(vector.tolist(), where, 10)) for vector in vectors[:5] for where in filters]

    exact = hits()
    index.compact()
    assert hits() == exact
    index.drop(["v0"])
    index.add([entry("late", 0, vector=vectors[0])])
    for _ in range(2):
        assert ids(index.dense(vectors[0].tolist(), Filter(["v0", "v7", "late"]), 1)) == ["late-0"]
        assert (hits(), index.count(["v0", "late"])) == (exact, 1)
        index.compact()
