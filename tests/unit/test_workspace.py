import pytest

from rag_store.errors import FaultbookError, UsageError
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
