"""Source folders as named roots, and each document's id below its root."""

import hashlib
import re
import unicodedata
from contextlib import suppress
from itertools import count
from pathlib import Path, PurePosixPath

from rag_assets.commit.state import LibraryState, source_path
from rag_assets.ingest.scan import Scan
from rag_store.files.checksums import file_sha256
from rag_store.files.names import printable
from rag_store.records import Root


def doc_id_of(root: str, file: str) -> str:
    """Return the id of the document at a path below a root.

    It is short and plain, because Dagster's UI cannot select a partition whose key has a comma or a bracket.
    """
    return f"{slug_of(PurePosixPath(file).stem)}-{hashlib.sha256(f'{root}/{file}'.encode()).hexdigest()[:8]}"


def slug_of(name: str) -> str:
    """Return the name as at most 40 lower-case ASCII letters, digits and hyphens, or "report" if nothing is left."""
    plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode().lower()
    return re.sub(r"[^a-z0-9]+", "-", plain)[:40].strip("-") or "report"


def locate(path: Path, roots: list[Root]) -> tuple[str, str] | None:
    """Return the name of the root that holds the path, and the path below that root, or None if no root does."""
    printable_path = Path(printable(path))
    for root in roots:
        if printable_path.is_relative_to(root.path) and (root.whole or printable_path.parent == Path(root.path)):
            return root.name, printable_path.relative_to(root.path).as_posix()
    return None


def bind_roots(state: LibraryState, scanned: Scan) -> LibraryState:
    """Return a new state in which every scanned folder and file lies in a root.

    A root whose folder has moved keeps its name and gets the new path. A lone file gets its parent folder as a root
    that is not `whole`. A folder takes over the roots inside it, and their documents get new ids.
    """
    old_roots = list(state.roots)
    for folder in scanned.listed:
        if moved := _find_moved_root(folder, state, old_roots):
            old_roots[old_roots.index(moved)] = moved.model_copy(update={"path": printable(folder)})
    roots = list(old_roots)
    for folder in sorted(scanned.listed):
        printable_path = Path(printable(folder))
        if not any(root.whole and printable_path.is_relative_to(root.path) for root in roots):
            name = next((root.name for root in roots if Path(root.path) == printable_path), None) or _unused_root_name(
                printable_path, roots
            )
            roots = [root for root in roots if not Path(root.path).is_relative_to(printable_path)]
            roots.append(Root(name=name, path=str(printable_path), whole=True))
    for file in scanned.files:
        if not locate(file, roots):
            roots.append(Root(name=_unused_root_name(file.parent, roots), path=printable(file.parent), whole=False))
    documents = {}
    for document in state.documents.values():
        root, relative_path = locate(source_path(document, old_roots), roots) or (document.root, document.file)
        if (doc_id := doc_id_of(root, relative_path)) != document.doc_id:
            document = document.model_copy(
                update={"doc_id": doc_id, "root": root, "file": relative_path, "run_id": None}
            )
        documents[doc_id] = document
    return LibraryState(documents=documents, roots=roots, corrections=state.corrections, purged=state.purged)


def _unused_root_name(folder: Path, roots: list[Root]) -> str:
    """Return the slug of the folder's name, with "-2", "-3" and so on added if one of the roots already has it."""
    base, taken = slug_of(folder.name), {root.name for root in roots}
    return next(name for name in (base if n == 1 else f"{base}-{n}" for n in count(1)) if name not in taken)


def _find_moved_root(folder: Path, state: LibraryState, roots: list[Root]) -> Root | None:
    """Return the root whose folder is gone and most of whose files are in this new folder, if there is one."""
    if any(root.whole and Path(printable(folder)).is_relative_to(root.path) for root in roots):
        return None
    for root in (root for root in roots if not Path(root.path).exists()):
        documents = [document for document in state.on_disk if document.root == root.name]
        with suppress(OSError):
            present = [document for document in documents if (folder / document.file).is_file()]
            if sum(file_sha256(folder / document.file) == document.sha256 for document in present) > len(documents) / 2:
                return root
    return None
