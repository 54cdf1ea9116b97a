"""Each kind of file in a workspace, cut short or deleted: the cause is named, mending works, and no loss is silent."""

import os
import re
import shutil
from contextlib import suppress

import pytest
from support.browsing import client_of, served
from support.documents import write_note
from support.helpers import invoke
from support.lab import write_archive
from support.sharing import built_once
from support.team import bearer

from faultbook import Change, FaultbookError, Library, approve, backup, correct, ingest, remove, users
from faultbook.doctor import examine_files
from rag_store.workspace import Workspace

pytestmark = pytest.mark.slow

HARMS = {
    "cut": lambda path: path.write_bytes(path.read_bytes()[: path.stat().st_size // 2]),
    "deleted": lambda path: path.unlink(),
}
# Nothing is lost with these: a version's checksums, which are taken again, or a file that Lance no longer reads.
NEEDLESS = r"versions/.*/checksums\.json|index/.*"


def build(folder):
    reports, home = write_archive(folder / "reports", ["leeds-shaft.md"]), folder / "home"
    write_note(reports / "removed.txt", "KX-1001", "The key sheared.")
    ingest([reports], home, client="CL-7")
    remove(["removed.txt"], home)
    correct(Change(doc="leeds-shaft", field="cause", value="A blunt tool"), home)
    correct(Change(doc="leeds-shaft", field="cell", table="1", row=1, col=1, value="613"), home)
    approve("FA-2101", home)
    users.add_user("ada", home, role="admin")


@pytest.fixture
def whole(tmp_path_factory):
    return built_once(tmp_path_factory, "whole", build) / "home"


def shown(home):
    with Library(home) as library:
        return (
            [row.model_dump(include={"file", "status", "client_id", "title"}) for row in library.documents()],
            [row.file for row in library.snapshot().removed],
            [(row.cause, row.review, row.recommendations) for row in library.records()],
            [row.value for row in library.corrections() if row.in_use],
            [(home / table.csv).read_text() for table in library.tables()],
            [context.text for context in library.search("hardness of the surface")],
        )


def examined(home, *, mend):
    return list(examine_files(Workspace.unchecked(home), mend=mend))


def files_to_harm(home):
    """One file of each name, where ids count as equal. Unless every file is asked for, a version and the index give a few."""
    paths = sorted(
        path.relative_to(home).as_posix() for path in home.rglob("*") if path.is_file() and path.stat().st_size
    )
    if os.environ.get("FAULTBOOK_TEST_EVERY_FILE"):
        return paths
    few = r"(?!versions|index|schedules).*|.*/(facts\.parquet|original\.md|.*-corrected-.*csv|data/.*|.*invert\.lance)"
    return {re.sub(r"[0-9a-f-]{8,}|\d+", "", path): path for path in paths if re.fullmatch(few, path)}.values()


@pytest.mark.parametrize("harm", HARMS)
def test_each_file_in_turn(whole, tmp_path, harm):
    expected = shown(shutil.copytree(whole, tmp_path / "control"))
    kept = expected[2][0][2], "removed.txt"
    names = files_to_harm(whole)
    assert {"catalog.duckdb", "ledger.sqlite", "history/runs.db", "workspace.json"} <= set(names)
    for number, name in enumerate(names):
        home = shutil.copytree(whole, tmp_path / str(number))
        HARMS[harm](home / name)
        problems = " ".join(finding.detail for finding in examined(home, mend=False) if not finding.ok)
        if problems:
            assert ("index" if name.startswith("index/") else name) in problems, name
            assert "doctor --mend" in problems, name
        else:
            assert re.fullmatch(NEEDLESS, name), f"{name} went unnoticed"
        # Whatever still works is right, and whatever does not says why.
        with suppress(FaultbookError):
            correct(Change(doc="leeds-shaft", field="cause", value="A blunt tool"), home)
            with Library(home) as library:
                assert (library.record("FA-2101").recommendations, library.snapshot().removed[0].file) == kept, name
        mended = examined(home, mend=True)
        assert [finding.detail for finding in mended if not finding.ok] == [], name
        assert ("LOST: any accounts" in str(mended)) == (name == "ledger.sqlite"), name
        now = shown(home)
        assert (now[:3], sorted(now[3]), now[4:]) == (expected[:3], sorted(expected[3]), expected[4:]), name


@pytest.mark.parametrize(
    "name", ["catalog.duckdb", "ledger.sqlite", "history/runs.db", "dagster.yaml", "workspace.json"]
)
def test_an_ingest_names_the_damage_and_changes_nothing(whole, tmp_path, folder, name):
    home = shutil.copytree(whole, tmp_path / "home")
    HARMS["cut"](home / name)
    result = invoke("ingest", write_note(folder / "new.txt", "KX-1002", "The belt slipped."), home=home)
    assert (result.returncode, f"{name} is damaged" in result.stderr, "doctor --mend" in result.stderr) == (
        1,
        True,
        True,
    )


def test_a_lost_ledger_opens_no_door_and_one_from_a_backup_gives_the_accounts_back(whole, tmp_path):
    home = shutil.copytree(whole, tmp_path / "home")
    headers = bearer("ada", home)
    backup(tmp_path / "b.zip", home)
    correct(Change(doc="leeds-shaft", field="asset", value="A later correction"), home)
    with served(home) as address, client_of(address) as client:
        (home / "accounts_on").rename(tmp_path / "mark")
        assert client.get("/api/documents").status_code == 401
        (tmp_path / "mark").rename(home / "accounts_on")
        (home / "ledger.sqlite").unlink()
        assert client.get("/api/documents").status_code == 503
        examined(home, mend=True)
        assert client.get("/api/documents").status_code == client.get("/api/me", headers=headers).status_code == 401
        shutil.unpack_archive(tmp_path / "b.zip", tmp_path / "unpacked")
        shutil.copy(tmp_path / "unpacked" / "ledger.sqlite", home)
        with pytest.raises(FaultbookError, match="older than the catalog"):
            approve("FA-2101", home)
        examined(home, mend=True)
        assert client.get("/api/me", headers=headers).status_code == 401
        assert client.get("/api/corrections", headers=bearer("ada", home)).json()[-1]["value"] == "A later correction"
