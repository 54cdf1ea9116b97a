"""Commands that a message tells its reader to run."""

import re
import shlex
from pathlib import Path


def command_for(home: Path, arguments: str) -> str:
    """Return the command line that does this to the workspace at `home`, wherever it is typed."""
    return f"faultbook {arguments} --home {shlex.quote(str(home))}"


def aimed_at(home: Path, message: str) -> str:
    """Return the message with each command that it quotes aimed at the workspace. The demo has one of its own."""
    return re.sub(r"`faultbook (?!demo)([^`]+)`", lambda quoted: f"`{command_for(home, quoted[1])}`", message)
