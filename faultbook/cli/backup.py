"""The commands `backup` and `restore`."""

from pathlib import Path
from typing import Annotated

import typer

from faultbook.cli.options import Home, Json
from faultbook.cli.output import print_json, say
from rag_store.language.text import counted


def backup(
    file: Annotated[Path, typer.Argument(help="A new .zip file.")], home: Home = None, as_json: Json = False
) -> None:
    """Write the library, people's work and the settings to one archive. The library may be in use."""
    from rag_assets.recovery import backing_up

    taken = backing_up.backup(file, home)
    print_json(taken) if as_json else say(
        f"Wrote {file}: {counted(taken.documents, 'document')}, {taken.size / 1e6:,.1f} MB."
    )


def restore(file: Annotated[Path, typer.Argument(help="A backup.")], home: Home = None, as_json: Json = False) -> None:
    """Unpack a backup into a new or empty workspace, and fill its index."""
    from rag_assets.recovery import restoring

    taken = restoring.restore(file, home)
    when = f"{taken.taken.astimezone():%Y-%m-%d %H:%M}"
    print_json(taken) if as_json else say(f"Restored {counted(taken.documents, 'document')} from the backup of {when}.")
