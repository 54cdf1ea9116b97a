"""Folders that are costly to fill, shared among the processes of one test run."""

import os
import shutil

from filelock import FileLock


def built_once(tmp_path_factory, name, build):
    """Return a folder that `build(folder)` has filled, in whichever process asked first. Copy it, and never open it."""
    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / f"shared-{name}"
    with FileLock(f"{folder}.lock"):
        if not (folder / "built").exists():
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            build(folder)
            (folder / "built").touch()
    return folder
