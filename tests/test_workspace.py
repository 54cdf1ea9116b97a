import shutil
from contextlib import closing

import pytest
from helpers import PROJECT, faultbook, json_lines
from test_index_contract import entry

from faultbook.cli.demo import SAMPLES
from rag_assets.ingest.batch import ingest
from rag_query import Library
from rag_store.errors import FaultbookError, IndexUnavailable, UsageError
from rag_store.index import open_index
from rag_store.workspace import Workspace


def test_flags_beat_variables_and_variables_beat_the_file(tmp_path, monkeypatch):
    (tmp_path / "faultbook.toml").write_text("workers = 3\nmax_pages = 30\nsql_rows = 300\n", encoding="utf-8-sig")
    monkeypatch.setenv("FAULTBOOK_MAX_PAGES", "40")
    monkeypatch.setenv("FAULTBOOK_SQL_ROWS", "400")
    settings = Workspace.open(tmp_path, sql_rows=500).settings
    assert (settings.workers, settings.max_pages, settings.sql_rows) == (3, 40, 500)


@pytest.mark.parametrize(
    ("text", "cause"),
    [("wrokers = 3", "wrokers: no such setting"), ("workers = 0", "workers"), ("workers =", "faultbook.toml")],
)
def test_a_wrong_setting_is_named(tmp_path, text, cause):
    (tmp_path / "faultbook.toml").write_text(text)
    with pytest.raises(UsageError, match=cause):
        Workspace.open(tmp_path)


def test_a_newer_format_is_refused(tmp_path):
    (tmp_path / "workspace.json").write_text('{"format": 99, "id": "x"}')
    with pytest.raises(FaultbookError, match="Upgrade Faultbook"):
        Workspace.open(tmp_path)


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
        findings = json_lines(faultbook("doctor", "--json", *flags, home=demo_copy, **settings))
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
    found = faultbook("doctor", "--json", home=demo_copy)
    assert found.returncode == 1
    assert "1 document(s) out of step (bearing-fluting-BF-2211.pdf), 1 stray" in json_lines(found)[-1]["detail"]
    assert faultbook("doctor", "--mend", home=demo_copy).returncode == 0
    with closing(open_index(Workspace.open(demo_copy))) as index:
        assert index.counts() == before


def test_an_ingest_refills_a_lost_index(demo, demo_copy):
    shutil.rmtree(demo_copy / "index")
    assert ingest([SAMPLES], demo_copy).ok
    assert Library(demo_copy).search("breather cap")[0] == demo.search("breather cap")[0]
