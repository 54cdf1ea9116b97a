import zipfile
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import patch

import pytest
from support.helpers import contents, invoke, json_lines
from support.lab import write_archive
from support.processes import eventually

from faultbook import Change, FaultbookError, Library, audit_trail, backup, correct, ingest, remove, restore, users
from faultbook.doctor import examine_files
from rag_assets.recovery import backing_up
from rag_store.workspace import Workspace

pytestmark = pytest.mark.slow

END_PLAY = "What was the end play of the shaft?"


def problems(home):
    return [finding.detail for finding in examine_files(Workspace.open(home), mend=False) if not finding.ok]


def test_a_restore_elsewhere_has_the_same_answers_people_and_work(team_home, tmp_path):
    (team_home / "faultbook.toml").write_text("sql_rows = 77")
    archive, there = tmp_path / "lab.zip", tmp_path / "another machine" / "home"
    assert json_lines(invoke("backup", archive, "--json", home=team_home))[0]["documents"] == 8
    assert archive.stat().st_mode & 0o077 == 0
    assert "Restored 8 documents" in invoke("restore", archive, home=there).stdout
    assert (contents(there), users.users(there), problems(there)) == (contents(team_home), users.users(team_home), [])
    with Library(team_home) as first, Library(there) as second:
        answers = [
            library.opened_for("ann").ask(END_PLAY).model_dump(exclude={"seconds"}) for library in (first, second)
        ]
        assert (answers[0], answers[0]["value"]) == (answers[1], "0.42 mm")
        assert (first.records(), second.workspace.settings.sql_rows) == (second.records(), 77)
    assert {"granted", "corrected", "restored"} <= {entry.action for entry in audit_trail(there)}


def test_a_backup_in_the_middle_of_an_ingest_restores_whole(direct, folder, home, tmp_path, monkeypatch):
    def back_up(done, total):
        if done == 2:
            correct(Change(doc=Library(home).documents()[0].doc_id, field="asset", value="A mixer"), home)
            taken.append((backup(tmp_path / "b.zip", home), contents(home)))

    taken = []
    monkeypatch.setenv("FAULTBOOK_COMMIT_SECONDS", "0")
    ingest([write_archive(folder)], home, on_progress=back_up)
    [(summary, at_the_time)] = taken
    with patch("rag_assets.workers.run_history.mend_history"):
        restore(tmp_path / "b.zip", tmp_path / "new")
    assert (summary.documents, contents(tmp_path / "new"), problems(tmp_path / "new")) == (1, at_the_time, [])
    assert len(Library(tmp_path / "new").corrections()) == 1
    ingest([folder], tmp_path / "new")
    assert contents(tmp_path / "new") == contents(home)


def test_a_removal_waits_for_the_backup_that_is_reading_its_files(direct, team_home, tmp_path):
    def contents_during_a_removal(catalog, held):
        removal.append(pool.submit(remove, ["leeds-shaft"], team_home))
        eventually(lambda: len(Library(team_home).documents()) == 7)
        return listed(catalog, held)

    removal, listed = [], backing_up._contents
    with ThreadPoolExecutor() as pool, patch.object(backing_up, "_contents", contents_during_a_removal):
        assert (backup(tmp_path / "b.zip", team_home).documents, removal[0].result().ok) == (8, True)


def test_a_damaged_archive_is_refused_and_nothing_is_overwritten(team_home, tmp_path):
    backup(whole := tmp_path / "whole.zip", team_home)
    content = whole.read_bytes()
    with zipfile.ZipFile(whole) as source, zipfile.ZipFile(swapped := tmp_path / "swapped.zip", "w") as target:
        for name in source.namelist():
            target.writestr(name, source.read(name) + b" " * (name == "workspace.json"))
    middle = len(content) // 2
    harmed = [
        b"",
        b"text",
        content[:middle],
        content[:middle] + bytes(2000) + content[middle + 2000 :],
        swapped.read_bytes(),
    ]
    for bad in harmed:
        (tmp_path / "bad.zip").write_bytes(bad)
        with pytest.raises(FaultbookError, match=r"bad\.zip is no whole backup"):
            restore(tmp_path / "bad.zip", tmp_path / "new")
        assert not (tmp_path / "new").exists()
    for attempt in (lambda: restore(whole, team_home), lambda: backup(whole, team_home)):
        with pytest.raises(FaultbookError, match="already"):
            attempt()
    assert whole.read_bytes() == content


def test_damage_is_not_backed_up(team_home, tmp_path):
    next(team_home.glob("versions/*/tables/*.csv")).write_text("")
    with pytest.raises(FaultbookError, match=r"\.csv is damaged"):
        backup(tmp_path / "b.zip", team_home)
    assert [path.name for path in tmp_path.iterdir()] == [team_home.name]
