"""The command `up`, with Dagster's real daemon and a browser."""

import os
import signal
import subprocess

import httpx
import psutil
from playwright.sync_api import expect
from support.browsing import ask_on
from support.documents import write_note
from support.helpers import PROGRAM, invoke
from support.processes import eventually, free_port, is_listening, running

from rag_assets.automation import unattended_definitions
from rag_query import Library
from rag_store.workspace import Workspace


def test_the_schedule_follows_the_settings_and_a_wrong_one_is_refused(home):
    settings = Workspace.open(home, schedule_cron="30 4 * * 1", schedule_timezone="Europe/Oslo").settings
    [nightly] = unattended_definitions(settings).schedules
    assert (nightly.cron_schedule, nightly.execution_timezone, nightly.job_name) == (
        "30 4 * * 1",
        "Europe/Oslo",
        "reconcile_library",
    )
    for name in ("schedule_cron", "schedule_timezone"):
        result = invoke("up", "--port", free_port(), "--dagster-port", free_port(), home=home, **{name: "at night"})
        assert (result.returncode, name in result.stderr) == (2, True)


def test_up_keeps_a_folder_current_with_no_command_typed_and_uploads_outlive_a_restart(folder, home, tmp_path, page):
    port, dagster_port = free_port(), free_port()
    write_note(folder / "old.txt", "KX-1001", "The crack was 11 mm long.")

    def answer(case):
        return (home / "catalog.duckdb").exists() and library.ask(f"How long was the crack in case {case}?")

    command = [PROGRAM, "up", folder, "--home", home, "--port", port, "--dagster-port", dagster_port]
    options = {"stdout": subprocess.PIPE, "text": True, "cwd": tmp_path}
    hurried = {"FAULTBOOK_WATCH_SECONDS": 1, "FAULTBOOK_SETTLE_SECONDS": 0.5}
    with running(*command, options=options, **hurried) as up:
        up.stdout.readline()
        page.goto(f"http://127.0.0.1:{port}/library")
        page.locator("input[type=file]").set_input_files(write_note(tmp_path / "before.txt", "KX-1003", "It broke."))
        page.locator("[data-upload] li").get_by_text("Reading").wait_for()
        os.kill(up.pid, signal.SIGTERM)
        assert up.wait(60) == 0
    new = write_note(tmp_path / "new.txt", "KX-1002", "The crack was 22 mm long.")
    page.locator("input[type=file]").set_input_files(new)
    expect(page.get_by_text("Waiting for the server")).to_have_count(2)

    with running(*command, options=options, **hurried) as up, Library(home) as library:
        try:
            assert f"http://127.0.0.1:{port}" in up.stdout.readline()
            assert f"http://127.0.0.1:{dagster_port}" in up.stdout.readline()
            assert httpx.get(f"http://127.0.0.1:{dagster_port}/server_info", trust_env=False, timeout=60).is_success
            assert eventually(lambda: answer("KX-1001")).value == "11 mm"
            expect(page.get_by_text("Answerable")).to_have_count(2, timeout=240_000)
            (folder / "old.txt").unlink()
            page.get_by_role("link", name="Ask it").last.click()
            ask_on(page, "How long was the crack?")
            assert page.locator(".value").inner_text() == "22 mm"
            eventually(
                lambda: (
                    [(document.file, document.status) for document in library.documents()]
                    == [("before.txt", "indexed"), ("new.txt", "indexed")]
                )
            )
            assert answer("KX-1001").status == "not_found"
        finally:
            family = psutil.Process(up.pid).children(recursive=True)
            os.kill(up.pid, signal.SIGTERM)
            status = up.wait(60)
    assert (status, is_listening(port), is_listening(dagster_port)) == (0, False, False)
    eventually(lambda: not any(child.is_running() and child.status() != psutil.STATUS_ZOMBIE for child in family))
