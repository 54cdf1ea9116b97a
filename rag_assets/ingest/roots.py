"""Source folders as named roots, and each document's id below its root."""

import hashlib
import re
import unicodedata
from contextlib import suppress
from itertools import count
from pathlib import Path, PurePosixPath

from rag_assets.commit.state import LibraryState, source_of
from rag_assets.ingest.scan import Scan
from rag_assets.pipeline.versioning import file_sha256
from rag_store.files.names import printable
from rag_store.records import Root


def doc_id_of(root: str, file: str) -> str:
    """Short and plain, because Dagster's UI cannot select a partition whose key has a comma or a bracket."""
    return f"{_slug(PurePosixPath(file).stem)}-{hashlib.sha256(f'{root}/{file}'.encode()).hexdigest()[:8]}"


def _slug(name: str) -> str:
    plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode().lower()
    return re.sub(r"[^a-z0-9]+", "-", plain)[:40].strip("-") or "report"


def locate(path: Path, roots: list[Root]) -> tuple[str, str] | None:
    """The root's name, and the path below it."""
    shown = Path(printable(path))
    for root in roots:
        if shown.is_relative_to(root.path) and (root.whole or shown.parent == Path(root.path)):
            return root.name, shown.relative_to(root.path).as_posix()
    return None


def bind_roots(state: LibraryState, found: Scan) -> LibraryState:
    """The state with a root for everything found. A folder takes over the roots inside it, and their documents."""
    before = list(state.roots)
    for folder in found.listed:
        if moved := _moved_root(folder, state, before):
            before[before.index(moved)] = moved.model_copy(update={"path": printable(folder)})
    roots = list(before)
    for folder in sorted(found.listed):
        shown = Path(printable(folder))
        if not any(root.whole and shown.is_relative_to(root.path) for root in roots):
            name = next((root.name for root in roots if Path(root.path) == shown), None) or _free_name(shown, roots)
            roots = [root for root in roots if not Path(root.path).is_relative_to(shown)]
            roots.append(Root(name=name, path=str(shown), whole=True))
    for file in found.files:
        if not locate(file, roots):
            roots.append(Root(name=_free_name(file.parent, roots), path=printable(file.parent), whole=False))
    documents = {}
    for document in state.documents.values():
        root, below = locate(source_of(document, before), roots) or (document.root, document.file)
        if (doc_id := doc_id_of(root, below)) != document.doc_id:
            document = document.model_copy(update={"doc_id": doc_id, "root": root, "file": below, "run_id": None})
        documents[doc_id] = document
    return LibraryState(documents=documents, roots=roots, corrections=state.corrections)


def _free_name(folder: Path, roots: list[Root]) -> str:
    base, taken = _slug(folder.name), {root.name for root in roots}
    return next(name for name in (base if n == 1 else f"{base}-{n}" for n in count(1)) if name not in taken)


def _moved_root(folder: Path, state: LibraryState, roots: list[Root]) -> Root | None:
    """A root whose folder is gone, and most of whose files are in this new one."""
    if any(root.whole and Path(printable(folder)).is_relative_to(root.path) for root in roots):
        return None
    for root in (root for root in roots if not Path(root.path).exists()):
        documents = [document for document in state.documents.values() if document.root == root.name]
        with suppress(OSError):
            present = [document for document in documents if (folder / document.file).is_file()]
            if sum(file_sha256(folder / one.file) == one.sha256 for one in present) > len(documents) / 2:
                return root
    return None
