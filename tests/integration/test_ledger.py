import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import patch

import duckdb
import pytest
from support.lab import write_archive

from faultbook import Change, Complaint, FaultbookError, Library, approve, correct, flag_answer, ingest, remove, undo
from rag_assets.recovery.mending import mend_ledger

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("direct")]

CAUSE = Change(doc="derby-pump", field="cause", value="A split seal")


@pytest.fixture
def library(folder, home, direct):
    ingest([write_archive(folder, ["derby-pump.md", "ripon-gear.md"])], home, client="CL-7")
    with Library(home) as library:
        yield library


def test_two_people_save_at_once_while_a_batch_is_reading(library, folder, home):
    def save_both(done, total):
        if not done:
            with ThreadPoolExecutor() as pool:
                saves = [pool.submit(correct, CAUSE, home), pool.submit(approve, "FA-2104", home)]
            during.extend([*(bool(save.result()) for save in saves), library.record("FA-2103").cause])

    during = []
    ingest([write_archive(folder, ["hull-bracket.md"])], home, on_progress=save_both)
    assert during == [True, True, "A split seal"]
    states = library.sql("SELECT name, review, cause IS NOT DISTINCT FROM 'A split seal' FROM cases ORDER BY name").rows
    assert states == [("FA-2102", "unreviewed", False), ("FA-2103", "unreviewed", True), ("FA-2104", "approved", False)]


def test_the_ledger_and_the_files_give_everything_back(library, folder, home, tmp_path):
    correct(CAUSE, home)
    approve("FA-2103", home)
    remove(["ripon-gear.md"], home)
    (tmp_path / "new").mkdir()
    shutil.copy(home / "ledger.sqlite", tmp_path / "new")
    (folder / "derby-pump.md").rename(folder / "renamed.md")
    ingest([folder], tmp_path / "new")
    with Library(tmp_path / "new") as rebuilt:
        [record] = rebuilt.records()
    assert (record.file, record.client_id, record.cause, record.review) == (
        "renamed.md",
        "CL-7",
        CAUSE.value,
        "approved",
    )


def test_a_save_whose_catalog_was_never_written_shows_after_the_next_batch(library, folder, home):
    with (
        patch("rag_assets.commit.state.write_catalog", side_effect=KeyboardInterrupt),
        pytest.raises(KeyboardInterrupt),
    ):
        correct(CAUSE, home)
    assert library.corrections() == []
    ingest([folder], home)
    assert library.record("FA-2103").cause == CAUSE.value


def as_format_2(library, home):
    library.close()
    for name in ("ledger.sqlite", "spare.duckdb"):
        (home / name).unlink()
    with duckdb.connect(shutil.copy(home / "catalog.duckdb", home / "old.duckdb")) as catalog:
        catalog.execute("UPDATE library SET format = 2")
    (home / "old.duckdb").replace(home / "catalog.duckdb")


def test_the_corrections_file_of_format_2_is_taken_over(library, folder, home):
    document = library.documents()[0]
    old = {"correction": 4, "doc_id": document.doc_id, "file": document.file, "field": "cause", "original": "Water"}
    old |= {"sha256": document.sha256, "last_sha256": document.sha256, "value": "Acid", "certainty": "confirmed"}
    as_format_2(library, home)
    (home / "corrections.json").write_text(json.dumps([old | {"author": "R. Lab", "made": "2024-01-02T03:04:05Z"}]))
    ingest([folder], home)
    assert (library.record("FA-2103").cause, (home / "corrections.json").exists()) == ("Acid", False)
    assert undo(correct(CAUSE, home).correction, home).correction == 5
    assert library.record("FA-2103").cause == "Acid"


@pytest.mark.parametrize(
    ("harm", "cause"),
    [
        (lambda path: path.unlink(), "is missing"),
        (lambda path: path.write_text(""), "empty"),
        (lambda path: path.write_text("x" * 200), "damaged"),
    ],
)
def test_a_lost_ledger_is_named_and_the_library_keeps_what_it_showed(library, folder, home, harm, cause):
    correct(CAUSE, home)
    harm(home / "ledger.sqlite")
    for _ in range(2):
        with pytest.raises(FaultbookError, match=rf"ledger\.sqlite.*{cause}"):
            ingest([write_archive(folder, ["hull-bracket.md"])], home)
    assert library.record("FA-2103").cause == CAUSE.value


def test_a_lost_corrections_file_of_format_2_is_named_whatever_is_done_first(library, folder, home):
    correct(CAUSE, home)
    as_format_2(library, home)
    assert (library.feedback(), (home / "ledger.sqlite").exists()) == ([], False)
    with pytest.raises(FaultbookError, match=r"corrections\.json is missing"):
        ingest([folder], home)
    flag_answer(library, Complaint(question="Why?", given="No"))
    with pytest.raises(FaultbookError, match="older than the catalog"):
        ingest([folder], home)
    mend_ledger(library.workspace)
    assert (ingest([folder], home).ok, library.record("FA-2103").cause) == (True, CAUSE.value)
