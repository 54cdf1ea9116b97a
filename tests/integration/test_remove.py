import shutil

import pytest
from support.batches import direct_batches
from support.documents import write_note
from support.helpers import changes, invoke, json_lines

from rag_assets.ingest.batch import ingest
from rag_assets.ingest.removal import remove
from rag_query import Library
from rag_store.errors import UsageError

pytestmark = pytest.mark.slow

PDF = "bearing-fluting-BF-2211.pdf"


@pytest.fixture
def two(folder, home):
    for number, name in enumerate("ab"):
        write_note(folder / f"{name}.txt", f"KX-100{number}", "The key sheared.")
    with direct_batches():
        ingest([folder], home)
        yield


def files_in(home):
    with Library(home) as library:
        return [document.file for document in library.documents()]


def test_a_removed_document_is_gone_from_everything_at_once(demo, demo_copy):
    version = demo.lineage(PDF).version
    with Library(demo_copy) as library:
        assert library.search("electrical erosion")[0].file == PDF
        result = invoke("remove", PDF, "--json", home=demo_copy)
        assert [(line["file"], line["change"]) for line in json_lines(result)] == [(PDF, "removed")]
        assert PDF not in {context.file for context in library.search("electrical erosion")}
        for table in ("documents", "chunks", "cells", "pages", "history", "stages"):
            assert library.sql(f"SELECT count(*) FROM {table} WHERE file = '{PDF}'").rows == [(0,)]
    assert not (demo_copy / "versions" / version).exists()
    assert invoke("doctor", home=demo_copy).returncode == 0


def test_a_removal_sticks_through_a_rename_until_the_file_changes(two, folder, home):
    remove([str(folder / "a.txt")], home)
    assert changes(ingest([folder], home)) == {"a.txt": "excluded", "b.txt": "unchanged"}
    (folder / "a.txt").rename(folder / "c.txt")
    assert changes(ingest([folder], home)) == {"c.txt": "excluded", "b.txt": "unchanged"}
    assert files_in(home) == ["b.txt"]
    write_note(folder / "c.txt", "KX-1000", "The key was replaced.")
    assert changes(ingest([folder], home))["c.txt"] == "added"


def test_naming_the_file_brings_it_back(two, folder, home):
    remove(["a"], home)
    assert changes(ingest([folder / "a.txt"], home)) == {"a.txt": "added"}
    assert changes(ingest([folder], home))["a.txt"] == "unchanged"


def test_a_document_goes_with_its_duplicates_and_a_duplicate_alone(two, folder, home):
    for name in ("a", "b"):
        shutil.copy(folder / f"{name}.txt", folder / f"{name}2.txt")
    ingest([folder], home)
    assert changes(remove(["a.txt", "b2.txt"], home)).keys() == {"a.txt", "a2.txt", "b2.txt"}
    ingest([folder], home)
    assert files_in(home) == ["b.txt"]


def test_a_name_that_two_share_removes_nothing_and_a_folder_is_forgotten(two, folder, home, tmp_path):
    ingest([write_note(tmp_path / "other" / "a.txt", "KX-1007", "The belt slipped.").parent], home)
    with pytest.raises(UsageError, match=r"Several documents are called 'a\.txt'"):
        remove(["b.txt", "a.txt"], home)
    assert files_in(home) == ["a.txt", "a.txt", "b.txt"]
    remove([str(folder)], home)
    assert Library(home).sql("SELECT name, file FROM roots, documents").rows == [("other", "a.txt")]


@pytest.mark.parametrize("name", ["", " ", ".", "/"])
def test_a_folder_above_the_sources_or_an_empty_name_removes_nothing(two, folder, home, monkeypatch, name):
    monkeypatch.chdir(folder if not name.strip() else folder.parent)
    with pytest.raises(UsageError):
        remove([name], home, purge=True)
    assert files_in(home) == ["a.txt", "b.txt"]


def test_purging_a_subfolder_takes_what_was_removed_from_it_before(two, folder, home):
    for number, name in enumerate(["sub/c.txt", "sub/d.txt"]):
        write_note(folder / name, f"KX-200{number}", "The pin sheared.")
    ingest([folder], home)
    remove(["c.txt"], home)
    assert changes(remove([str(folder / "sub")], home, purge=True)) == {"sub/c.txt": "removed", "sub/d.txt": "removed"}
