import shutil
from contextlib import closing

import pytest
from support.entries import entry
from support.helpers import PROJECT, invoke, json_lines

from faultbook.cli.demo import SAMPLES
from rag_assets.ingest.batch import ingest
from rag_query import Library
from rag_store.errors import IndexUnavailable, UsageError
from rag_store.index import open_index
from rag_store.workspace import Workspace


def test_another_embedder_is_refused(demo_copy, monkeypatch):
    monkeypatch.setenv("FAULTBOOK_EMBEDDER", "another/model")
    for attempt in (lambda: Library(demo_copy).search("gear"), lambda: ingest([SAMPLES], demo_copy)):
        with pytest.raises(UsageError, match="was embedded with sentence-transformers/all-MiniLM-L6-v2"):
            attempt()


def test_a_new_workspace_gets_the_same_dagster_settings_as_the_default_one(demo_home):
    assert (demo_home / "dagster.yaml").read_text() == (PROJECT / "dagster_home" / "dagster.yaml").read_text()
    assert (PROJECT / "workspace.yaml").read_text() == (PROJECT / "rag_assets" / "defs" / "workspace.yaml").read_text()


def test_doctor_names_what_is_wrong_and_tidies_up_after_a_crash(demo, demo_copy, tmp_path):
    def problems(*flags, **settings):
        findings = json_lines(invoke("doctor", "--json", *flags, home=demo_copy, **settings))
        return {finding["name"] for finding in findings if not finding["ok"]}

    (demo_copy / "unfinished").touch()
    lost = (demo_copy / "versions" / demo.documents()[0].version / "original.pdf").rename(tmp_path / "lost")
    assert problems(watch=f'["{tmp_path / "unmounted"}"]') == {"sources", "versions", "last batch"}
    lost.rename(demo_copy / "versions" / demo.documents()[0].version / "original.pdf")
    assert problems("--mend") == set()
    assert not (demo_copy / "unfinished").exists()


def test_doctor_finds_and_mends_drift(demo, demo_copy):
    with closing(open_index(Workspace.open(demo_copy))) as index:
        before = index.counts()
        index.drop([demo.documents()[0].version])
        index.add([entry("stray", 0, vector=[1.0] * 384)])
    with pytest.raises(IndexUnavailable, match="doctor --mend"):
        Library(demo_copy).ask("What failed?")
    found = invoke("doctor", "--json", home=demo_copy)
    assert found.returncode == 1
    assert "1 document out of step (bearing-fluting-BF-2211.pdf), 1 stray" in json_lines(found)[-1]["detail"]
    assert invoke("doctor", "--mend", home=demo_copy).returncode == 0
    with closing(open_index(Workspace.open(demo_copy))) as index:
        assert index.counts() == before


def test_an_ingest_refills_a_lost_index(demo, demo_copy):
    shutil.rmtree(demo_copy / "index")
    assert ingest([SAMPLES], demo_copy).ok
    assert Library(demo_copy).search("breather cap")[0] == demo.search("breather cap")[0]
