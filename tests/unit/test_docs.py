"""The manual names every command, option and setting."""

import pytest
from support.manual import missing_from
from typer.main import get_command

from faultbook.cli.main import app
from rag_store.settings import Settings

TOP = get_command(app).commands
COMMANDS = {name: TOP[name] for name in TOP.keys() - {"users"}} | {
    f"users {name}": own for name, own in TOP["users"].commands.items()
}


@pytest.mark.parametrize(("name", "command"), sorted(COMMANDS.items()))
def test_commands_and_options(name, command):
    options = [flag for parameter in command.params for flag in parameter.opts if flag.startswith("--")]
    assert missing_from("cli.md", [name, *options]) == []


def test_settings():
    assert missing_from("settings.md", Settings.model_fields) == []
