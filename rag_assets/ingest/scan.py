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
    """`listed` are the folders that were seen whole, but for `unlisted` below them: only there is absence a deletion."""

    files: list[Path] = field(default_factory=list)
    listed: list[Path] = field(default_factory=list)
    unlisted: list[Path] = field(default_factory=list)
    unsupported: list[Path] = field(default_factory=list)
    sheets: list[Path] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)

    def would_have_seen(self, path: Path) -> bool:
        return _is_below(path, self.listed) and not self.is_unlisted(path)

    def is_unlisted(self, path: Path) -> bool:
        return _is_below(path, self.unlisted)


def _is_below(path: Path, folders: list[Path]) -> bool:
    return any(path.is_relative_to(printable(folder)) for folder in folders)


def require_paths(paths: list[Path], home: Path) -> None:
    if missing := [printable(path) for path in paths if not path.exists()]:
        raise UsageError(f"No such file or folder: {', '.join(missing)}. Nothing was changed.")
    if any(path.is_dir() and path.resolve() == home for path in paths):
        raise UsageError(f"{printable(home)} is the workspace; keep the reports in a folder of their own.")


def scan(paths: list[Path], home: Path) -> Scan:
    found = Scan()
    for path in paths:
        if path.is_dir():
            _walk(path.resolve(), home, found)
        elif path.name.startswith("~$") or path.name.lower() == SHEET_NAME:
            continue  # a shell's * takes these in
        elif path.suffix.lower() in SUFFIXES:
            found.files.append(path.parent.resolve() / path.name)
        else:
            found.unsupported.append(path)
    found.files = sorted(set(found.files))
    return found


def _walk(folder: Path, home: Path, found: Scan) -> None:
    def cannot_list(error: OSError) -> None:
        found.unlisted.append(Path(error.filename))
        found.problems.append(f"{printable(Path(error.filename))}: {error.strerror}; nothing in it was removed")

    files, is_empty = [], True
    for parent, folders, names in os.walk(folder, onerror=cannot_list):
        folders[:] = [name for name in folders if not _is_hidden(name) and not _is_workspace(Path(parent, name), home)]
        found.unsupported += [Path(parent, name) for name in folders if Path(parent, name).is_symlink()]
        for path in (Path(parent, name) for name in sorted(names) if not _is_hidden(name)):
            is_empty = False
            if path.suffix.lower() in SUFFIXES:
                files.append(path)
            else:
                (found.sheets if path.name.lower() == SHEET_NAME else found.unsupported).append(path)
    found.files += files
    if not is_empty:  # an unmounted share looks like an empty folder
        found.listed.append(folder)
    elif folder not in found.unlisted:
        found.unlisted.append(folder)
        found.problems.append(
            f"{printable(folder)} holds no file; nothing was removed. If that is meant, use `faultbook remove`."
        )


def _is_hidden(name: str) -> bool:
    return name.startswith((".", "~$")) or name.lower() in _SYSTEM_FILES


def _is_workspace(folder: Path, home: Path) -> bool:
    return folder == home or (os.path.isfile(folder / "workspace.json") and os.path.isfile(folder / "write.lock"))  # noqa: PTH113 (Path.is_file raises where it may not look)
