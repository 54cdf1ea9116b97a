"""The manual names every command, option, setting, check and catalog column."""

import pytest
from helpers import PROJECT
from typer.main import get_command

from faultbook.cli.main import app
from rag_store.settings import Settings


def missing_from(page, names):
    text = (PROJECT / "docs" / page).read_text("utf-8")
    return [name for name in names if f"`{name}`" not in text and f"`{name} " not in text]


@pytest.mark.parametrize(("name", "command"), get_command(app).commands.items())
def test_commands_and_options(name, command):
    options = [flag for parameter in command.params for flag in parameter.opts if flag.startswith("--")]
    assert missing_from("cli.md", [name, *options]) == []


def test_settings():
    assert missing_from("settings.md", Settings.model_fields) == []


def test_checks(demo):
    assert missing_from("ingesting.md", [check.name for check in demo.documents()[0].checks]) == []


def test_catalog_columns(demo):
    rows = demo.sql(
        "SELECT table_name, column_name FROM information_schema.columns WHERE table_catalog = 'faultbook'"
    ).rows
    assert rows
    assert missing_from("catalog.md", {name for row in rows for name in row}) == []
