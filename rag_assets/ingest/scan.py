"""Finding the reports below the paths that the user named."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from rag_assets.pipeline.metadata.sheet import SHEET_NAME
from rag_assets.pipeline.reading.formats import SUFFIXES
from rag_store.errors import UsageError
from rag_store.files.names import printable

_SYSTEM_FILES = frozenset(["thumbs.db", "desktop.ini", "__macosx", "$recycle.bin"])


@dataclass
class Scan:
    """The files and folders found below some paths.

    `listed` are the folders that were seen whole, except for the `unlisted` paths below them. Only there does a missing
    file count as deleted. `emptied` are the subfolders that hold no file at any depth.
    """

    files: list[Path] = field(default_factory=list)
    listed: list[Path] = field(default_factory=list)
    unlisted: list[Path] = field(default_factory=list)
    emptied: list[Path] = field(default_factory=list)
    unsupported: list[Path] = field(default_factory=list)
    sheets: list[Path] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)

    def would_have_seen(self, path: Path) -> bool:
        """Return whether the scan would have found a file at this path."""
        return _is_below(path, self.listed) and not self.is_unlisted(path)

    def is_unlisted(self, path: Path) -> bool:
        """Return whether the path is, or lies below, one that could not be listed."""
        return _is_below(path, self.unlisted)

    def is_emptied(self, path: Path) -> bool:
        """Return whether the path lies below a subfolder that holds no file, as a share does that has lost its mount."""
        return _is_below(path, self.emptied)


def _is_below(path: Path, folders: list[Path]) -> bool:
    return any(path.is_relative_to(printable(folder)) for folder in folders)


def require_paths(paths: list[Path], home: Path) -> None:
    """Raise UsageError if a path does not exist or is `home`, the workspace folder."""
    if missing := [printable(path) for path in paths if not path.exists()]:
        raise UsageError(f"No such file or folder: {', '.join(missing)}. Nothing was changed.")
    if any(path.is_dir() and path.resolve() == home for path in paths):
        raise UsageError(f"{printable(home)} is the workspace; keep the reports in a folder of their own.")


def scan(paths: list[Path], home: Path) -> Scan:
    """Return the reports, cases.csv files and unsupported files at or below the paths, skipping workspaces."""
    scanned = Scan()
    for path in paths:
        if path.is_dir():
            _walk(path.resolve(), home, scanned)
        elif path.name.startswith("~$") or path.name.lower() == SHEET_NAME:
            continue  # a shell's * also matches Word's lock files and cases.csv
        elif path.suffix.lower() in SUFFIXES:
            scanned.files.append(path.parent.resolve() / path.name)
        else:
            scanned.unsupported.append(path)
    scanned.files = sorted(set(scanned.files))
    return scanned


def _walk(folder: Path, home: Path, scanned: Scan) -> None:
    """Add everything below the folder to `scanned`, leaving out hidden files and workspaces."""

    def cannot_list(error: OSError) -> None:
        scanned.unlisted.append(Path(error.filename))
        scanned.problems.append(f"{printable(Path(error.filename))}: {error.strerror}; nothing in it was removed")

    files, walked, filled = list[Path](), list[Path](), set[Path]()
    for parent, folders, names in os.walk(folder, onerror=cannot_list):
        folders[:] = [name for name in folders if not _is_hidden(name) and not _is_workspace(Path(parent, name), home)]
        scanned.unsupported += [Path(parent, name) for name in folders if Path(parent, name).is_symlink()]
        walked.append(here := Path(parent))
        if shown := [here / name for name in sorted(names) if not _is_hidden(name)]:
            filled.update([here, *here.parents])
        for path in shown:
            if path.name.lower() == SHEET_NAME:
                scanned.sheets.append(path)
            else:
                (files if path.suffix.lower() in SUFFIXES else scanned.unsupported).append(path)
    scanned.files += files
    if folder in filled:  # an unmounted share looks like an empty folder
        scanned.listed.append(folder)
        scanned.emptied += [below for below in walked if below not in filled and below.parent in filled]
    elif folder not in scanned.unlisted:
        scanned.unlisted.append(folder)
        scanned.problems.append(held_back(folder))


def held_back(folder: Path) -> str:
    """Return the message that an empty folder's documents stay."""
    return (
        f"{printable(folder)} holds no file; nothing was removed. If that is meant, `faultbook remove FOLDER` does it."
    )


def _is_hidden(name: str) -> bool:
    """Return whether the name is that of a dot file, a Word lock file, or a system file such as Thumbs.db."""
    return name.startswith((".", "~$")) or name.lower() in _SYSTEM_FILES


def _is_workspace(folder: Path, home: Path) -> bool:
    """Return whether the folder is `home` or any other Faultbook workspace."""
    return folder == home or (os.path.isfile(folder / "workspace.json") and os.path.isfile(folder / "write.lock"))  # noqa: PTH113 (Path.is_file raises where it may not look)
