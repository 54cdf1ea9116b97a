import shutil

import dagster as dg
import pytest
from support.documents import write_note
from support.helpers import changes, contents, stored_files

from faultbook.cli.demo import SAMPLES
from rag_assets.definitions import defs
from rag_assets.ingest.batch import ingest
from rag_query import Library
from rag_store.errors import UsageError

NOTE = "lab-note-GW-2304.docx"


def test_dagster_holds_each_check_for_each_document(demo, demo_home):
    doc_ids = {document.file: document.doc_id for document in demo.documents()}
    checks = {key.name for key in defs.resolve_asset_graph().asset_check_keys if key.asset_key.path != ["evaluation"]}
    with dg.DagsterInstance.from_config(str(demo_home)) as instance:
        assert sorted(instance.get_dynamic_partitions("documents")) == sorted(doc_ids.values())
        events = [
            record.event_log_entry.dagster_event.event_specific_data
            for run in instance.get_runs()
            for record in instance.get_records_for_run(
                run.run_id, of_type=dg.DagsterEventType.ASSET_CHECK_EVALUATION
            ).records
        ]
    passed = {(event.partition, event.check_name): event.passed for event in events}
    assert passed.keys() == {(doc_id, check) for doc_id in doc_ids.values() for check in checks}
    assert [file for file, doc_id in doc_ids.items() if not passed[doc_id, "min_pages"]] == [NOTE]


def test_each_table_has_its_csv_on_disk_and_its_summary_in_the_catalog(demo, demo_home):
    rows = demo.sql("SELECT csv, summary FROM tables").rows
    assert len(rows) == 17
    assert all((demo_home / path).stat().st_size and summary for path, summary in rows)


def test_ingesting_again_does_nothing(demo_copy):
    before = stored_files(demo_copy), (demo_copy / "catalog.duckdb").stat().st_mtime_ns
    assert set(changes(ingest([SAMPLES], demo_copy)).values()) == {"unchanged"}
    assert (stored_files(demo_copy), (demo_copy / "catalog.duckdb").stat().st_mtime_ns) == before


@pytest.mark.slow
def test_strict_blocks_a_short_report(demo_copy):
    report = ingest([SAMPLES], demo_copy, strict=True)
    assert not report.ok
    assert [(file, change) for file, change in changes(report).items() if change != "unchanged"] == [(NOTE, "blocked")]
    with Library(demo_copy) as library:
        assert library.chunks(NOTE) == []
        assert NOTE not in {context.file for context in library.search("quartz in the sludge")}


@pytest.mark.slow
def test_after_edits_renames_and_deletions_the_library_equals_a_fresh_build(folder, home, tmp_path, monkeypatch):
    monkeypatch.setenv("FAULTBOOK_GRACE_SECONDS", "0")
    for name, number in [("edited", 1), ("renamed", 2), ("deleted", 3)]:
        write_note(folder / f"{name}.txt", f"KX-100{number}", f"The crack was {number}1 mm long.")
    shutil.copy(folder / "deleted.txt", folder / "twin.txt")
    assert changes(ingest([folder], home))["twin.txt"] == "duplicate"
    with Library(home) as library:
        kept = library.chunks("renamed.txt")[0].version
        untouched = {path: time for path, time in stored_files(home).items() if kept in path.parts}

        write_note(folder / "edited.txt", "KX-1001", "The crack was 77 mm long.")
        (folder / "old").mkdir()
        (folder / "renamed.txt").rename(folder / "old" / "moved.txt")
        (folder / "deleted.txt").unlink()
        assert changes(ingest([folder], home)) == {
            "edited.txt": "updated", "old/moved.txt": "added", "renamed.txt": "removed", "deleted.txt": "removed", "twin.txt": "added",
        }  # fmt: skip

        assert library.ask("How long was the crack in case KX-1001?").value == "77 mm"
        assert {path.name for path in home.glob("versions/*")} == {document.version for document in library.documents()}
    assert untouched.items() <= stored_files(home).items()
    ingest([folder], tmp_path / "fresh")
    assert contents(home) == contents(tmp_path / "fresh")


@pytest.mark.slow
def test_a_failed_update_leaves_the_previous_version_answering(folder, home):
    path = write_note(folder / "a.txt", "KX-1001", "The crack was 11 mm long.")
    ingest([folder], home)
    path.write_bytes(b"PK\x03\x04")
    assert changes(ingest([folder], home)) == {"a.txt": "failed"}
    with Library(home) as library:
        assert library.documents()[0].reason.endswith("its previous version still answers")
        assert library.ask("How long was the crack?").value == "11 mm"


@pytest.mark.usefixtures("direct")
def test_flags_and_the_sheet_change_the_case_without_reading_again(folder, home):
    write_note(folder / "a.txt", "KX-1001", "The key sheared.")
    ingest([folder / "a.txt"], home, case="JOB-7")
    stored = stored_files(home)
    (folder / "Cases.CSV").write_text("file;case;client;date\nb.txt;SH-1;North;14.03.2021\n")
    (folder / "a.txt").rename(folder / "b.txt")
    assert ingest([folder], home).ok
    with Library(home) as library:
        [document] = library.documents()
    assert (document.case_id, document.client_id, str(document.incident_date)) == ("JOB-7", "North", "2021-03-14")
    assert document.aliases == ["JOB-7", "SH-1", "KX-1001"]
    assert stored_files(home) == stored


@pytest.mark.usefixtures("direct")
def test_an_empty_or_missing_folder_removes_nothing_and_a_moved_one_is_rebound(folder, home, tmp_path):
    write_note(folder / "a.txt", "KX-1001", "The key sheared.")
    ingest([folder], home)
    before = contents(home)
    moved = folder.rename(tmp_path / "elsewhere")
    folder.mkdir()
    assert "nothing was removed" in ingest([folder], home).problems[0]
    folder.rmdir()
    with pytest.raises(UsageError, match="No such file or folder"):
        ingest([folder], home)
    assert changes(ingest([moved], home)) == {"a.txt": "unchanged"}
    assert contents(home) == before


@pytest.mark.usefixtures("direct")
def test_two_folders_may_each_hold_a_file_of_one_name(tmp_path, home):
    paths = [
        write_note(tmp_path / site / "reports" / "a.txt", f"KX-100{n}", "It broke.")
        for n, site in enumerate(["east", "west"])
    ]
    ingest([path.parent for path in paths], home)
    assert set(changes(ingest([paths[0].parent], home)).values()) == {"unchanged"}
    with Library(home) as library:
        assert [(document.file, document.case_id) for document in library.documents()] == [
            ("a.txt", "KX-1000"),
            ("a.txt", "KX-1001"),
        ]


@pytest.mark.slow
def test_a_partition_and_the_catalog_can_be_materialised_from_dagster(demo, demo_copy, monkeypatch):
    monkeypatch.setenv("DAGSTER_HOME", str(demo_copy))
    before = contents(demo_copy)
    with dg.DagsterInstance.get() as instance:
        key = demo.documents()[0].doc_id
        assert defs.resolve_job_def("ingest_document").execute_in_process(instance=instance, partition_key=key).success
        assert defs.resolve_job_def("commit_catalog").execute_in_process(instance=instance).success
    assert contents(demo_copy) == before


@pytest.mark.usefixtures("direct")
def test_flags_follow_the_bytes(folder, home):
    first, second = (write_note(folder / f"{name}.txt", f"KX-100{n}", "It broke.") for n, name in enumerate("ab"))
    ingest([first], home, case="JOB-1")
    ingest([second], home, case="JOB-2")
    shutil.copy(first, folder / "copy.txt")
    second.replace(first)
    ingest([folder], home)
    with Library(home) as library:
        assert {document.file: document.case_id for document in library.documents()} == {
            "a.txt": "JOB-2",
            "copy.txt": "JOB-1",
        }
