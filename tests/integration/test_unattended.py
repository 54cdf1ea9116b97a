import shutil
from datetime import UTC, datetime
from unittest.mock import patch

import dagster as dg
import pytest
from dagster._utils.schedules import schedule_execution_time_iterator
from support.batches import direct_batches
from support.documents import write_note
from support.helpers import changes, invoke, json_lines
from support.sensor import sensor_ticks

from faultbook import attention, remove
from rag_assets.automation import reconcile_library, unattended_definitions
from rag_assets.defs.orphans import BATCH_TAG, close_orphans, holding_run_lock
from rag_assets.defs.resources import WorkspaceResource
from rag_assets.ingest.batch import ingest
from rag_assets.ingest.unattended import reconcile
from rag_assets.workers.runs import open_instance
from rag_query import Library
from rag_store.workspace import Workspace

pytestmark = pytest.mark.slow


@pytest.fixture
def batches(folder, home, monkeypatch):
    monkeypatch.setenv("FAULTBOOK_SETTLE_SECONDS", "0")
    write_note(folder / "a.txt", "KX-1001", "The key sheared.")
    with direct_batches() as direct:
        ingest([folder], home)
        direct.read.clear()
        yield direct


def unattended(home, **options):
    return reconcile(Workspace.open(home), **options)[0]


def test_a_failed_file_is_tried_again_only_when_it_changes_or_on_request(batches, folder, home):
    (folder / "bad.pdf").write_bytes(b"%PDF-1.7 cut short")
    assert changes(unattended(home))["bad.pdf"] == "failed"
    (folder / "bad.pdf").touch()
    assert changes(unattended(home))["bad.pdf"] == "failed"
    assert batches.read == ["bad.pdf"]
    unattended(home, retry=True)
    (folder / "bad.pdf").write_bytes(b"%PDF-1.7 still cut short")
    unattended(home)
    assert batches.read == ["bad.pdf"] * 3


def test_a_change_of_settings_makes_documents_stale(batches, home, monkeypatch):
    monkeypatch.setenv("FAULTBOOK_DATE_ORDER", "day-first")
    assert changes(unattended(home)) == {"a.txt": "updated"}


def test_a_file_that_is_still_growing_waits_and_the_others_do_not(batches, folder, home):
    write_note(folder / "done.txt", "KX-1002", "The belt slipped.")
    with patch("rag_assets.ingest.unattended.time.sleep", lambda _: write_note(folder / "a.txt", "KX-1001", "Half a")):
        report, signature = reconcile(Workspace.open(home))
    assert (changes(report), signature) == ({"done.txt": "added"}, None)
    assert "sheared" in Library(home).chunks("a.txt")[0].text


@pytest.mark.parametrize("leaves_the_folder", [False, True])
def test_an_unmounted_share_loses_nothing_and_the_others_go_on(
    batches, folder, home, tmp_path, monkeypatch, leaves_the_folder
):
    other = tmp_path / "other"
    other.mkdir()
    shutil.copy(folder / "a.txt", other / "copy.txt")
    monkeypatch.setenv("FAULTBOOK_WATCH", f'["{other}"]')
    write_note(other / "new.txt", "KX-1002", "The belt slipped.")
    (folder / "a.txt").unlink() if leaves_the_folder else folder.rename(tmp_path / "away")
    report = unattended(home)
    assert changes(report) == {"copy.txt": "duplicate", "new.txt": "added"}
    assert [str(folder) in problem and "nothing was removed" in problem for problem in report.problems] == [True]


def test_the_sensor_launches_once_for_each_change_that_has_come_to_rest(batches, folder, home):
    workspace = Workspace.open(home)
    with open_instance(workspace) as instance:
        launches = sensor_ticks(instance, workspace)
        assert [launches() for _ in range(3)] == [False, True, False]
        (folder / "bad.pdf").write_bytes(b"%PDF-1.7 cut short")
        with workspace.writing():
            assert [launches() for _ in range(2)] == [False, False]
        assert [launches() for _ in range(4)] == [False, True, False, False]
        (folder / "cases.csv").write_text("file,client\na.txt,North\n")
        assert [launches() for _ in range(3)] == [False, True, False]
    assert (batches.read, Library(home).documents()[0].client_id) == (["bad.pdf"], "North")


def test_only_dead_runs_are_closed(home):
    workspace = Workspace.open(home)
    with workspace.writing(), open_instance(workspace) as instance:
        waiting, killed, starting, nested = (
            instance.create_run_for_job(reconcile_library, status="STARTED", tags=tags).run_id
            for tags in ({}, {}, {}, {BATCH_TAG: "true"})
        )
        with holding_run_lock(workspace, waiting):
            (home / "running" / killed).touch()
            close_orphans(instance, workspace)
        assert [instance.get_run_by_id(run_id).is_finished for run_id in (waiting, killed, starting, nested)] == [
            False,
            True,
            False,
            True,
        ]


def test_the_schedule_fires_a_batch_at_its_hour(batches, folder, home):
    write_note(folder / "b.txt", "KX-1002", "The belt slipped.")
    workspace = Workspace.open(home, schedule_cron="30 4 * * *", schedule_timezone="Europe/Oslo")
    [nightly] = unattended_definitions(workspace.settings).schedules
    due = next(
        schedule_execution_time_iterator(
            datetime(2031, 1, 10, tzinfo=UTC).timestamp(), nightly.cron_schedule, nightly.execution_timezone
        )
    )
    resources = {"workspace": WorkspaceResource(home=str(home))}
    with open_instance(workspace) as instance:
        [request] = nightly.evaluate_tick(dg.build_schedule_context(instance, due)).run_requests
        assert nightly.job.execute_in_process(request.run_config or None, instance, resources=resources).success
    assert (due.astimezone(UTC).isoformat(), batches.read) == ("2031-01-10T03:30:00+00:00", ["b.txt"])


def test_a_folder_that_disappears_is_named_until_it_returns_and_nothing_is_read_again(batches, folder, home, tmp_path):
    workspace = Workspace.open(home)
    with open_instance(workspace) as instance, Library(home) as library:
        launches = sensor_ticks(instance, workspace)
        folder.rename(away := tmp_path / "away")
        assert [launches() for _ in range(3)] == [False, True, False]
        [concern] = json_lines(invoke("attention", "--json", home=home))
        assert (concern["subject"], concern["cause"]) == (
            str(folder),
            "The folder is missing. 1 document still answers from the stored copy.",
        )
        write_note(away / "b.txt", "KX-1002", "The belt slipped.")
        away.rename(folder)
        assert [launches() for _ in range(3)] == [False, True, False]
        assert (attention(library), len(library.documents()), batches.read) == ([], 2, ["b.txt"])


def test_an_emptied_subfolder_loses_nothing_until_that_is_asked_for(batches, folder, home):
    for name in ("share/2020/b.txt", "moved/c.txt", "deleted/d.txt"):
        write_note(folder / name, f"KX-{len(name)}00", f"The {name} broke.")
    shutil.copy(folder / "a.txt", folder / "share" / "2020" / "copy.txt")
    unattended(home)
    shutil.rmtree(folder / "share" / "2020")
    (folder / "moved" / "c.txt").rename(folder / "c.txt")
    shutil.rmtree(folder / "deleted")
    [problem], held = unattended(home).problems, ["share/2020/b.txt", "share/2020/copy.txt"]
    with Library(home) as library:
        assert problem.startswith(f"{folder / 'share'} holds no file")
        assert [document.file for document in library.documents()] == ["a.txt", "c.txt", *held]
        [concern] = attention(library)
        assert changes(remove([concern.source], home)) == dict.fromkeys(held, "removed")
        assert (unattended(home).ok, attention(library), library.snapshot().removed) == (True, [], [])
