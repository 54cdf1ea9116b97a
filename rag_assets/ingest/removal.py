"""Taking documents out, and keeping them out while their files stay the same."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from pathlib import Path, PurePosixPath

from rag_assets.commit.state import LibraryState, source_path
from rag_assets.ingest.purging import erase_mentions, erase_traces
from rag_assets.ingest.report import FileResult, Report
from rag_assets.ingest.sources import Source
from rag_assets.ingest.writer import open_writer
from rag_query.filters import one_document
from rag_store.catalog.reader import Catalog, require_catalog
from rag_store.errors import UsageError
from rag_store.files.names import printable
from rag_store.language.text import counted
from rag_store.records import Document
from rag_store.team_records import Person, require_role
from rag_store.workspace import Workspace
from rag_store.workspace.audit import audit_now, name_of


def remove(
    names: Iterable[str], home: str | Path | None = None, *, purge: bool = False, by: Person | None = None
) -> Report:
    """Remove the named documents or source folders from the library, and return what was removed.

    A document's duplicates are removed with it, or they would take its place, and so are its attachments.
    A source folder is forgotten altogether, and a subfolder of one stands for its documents. `purge` also erases every
    trace of them from the workspace, and of whatever was deleted earlier. Only an admin may do it `by` an account.
    """
    require_role(by, "admin")
    workspace = Workspace.open(home)
    require_catalog(workspace)
    with open_writer(workspace) as writer:
        state = writer.committed.model_copy(deep=True)
        going = _take_out(list(names), state, purge=purge)
        with Catalog(workspace) as catalog:
            versions = {event.version for document in going for event in catalog.history(document.doc_id)}
            if purge:
                erase_mentions(catalog, going)
                _keep_only_hashes(going, state)
        versions |= {version for document in going for version in (document.version, document.attempted)}
        writer.finish(state, [], purge=[version for version in versions if version])
        if purge:
            erase_traces(writer, going)
            audit_now(workspace, name_of(by), "purged", counted(len(going), "document"))
        for document in [] if purge else going:
            audit_now(workspace, name_of(by), "removed", document.file, [document.doc_id])
    return Report([FileResult(file=document.file, doc_id=document.doc_id, change="removed") for document in going])


def what_goes(names: Iterable[str], state: LibraryState, *, purge: bool = False) -> list[Document]:
    """Return the documents that `remove` would take out of this state."""
    return _take_out(list(names), state.model_copy(update={"documents": dict(state.documents)}), purge=purge)


def _take_out(names: list[str], state: LibraryState, *, purge: bool) -> list[Document]:
    """Take the named documents and folders out of the state, and return the rows that they had.

    A document that was removed before can still be purged.
    """
    if not all(name.strip() for name in names):  # it would be read as the working folder
        raise UsageError("The name of what to remove is empty.")
    present = [document for document in state.documents.values() if purge or document.status != "removed"]
    paths = {name: printable(Path(name).expanduser().resolve()) for name in names}
    folders = {root.path: root.name for root in state.roots if root.path in paths.values()}
    named = [
        document
        for name, path in paths.items()
        if path not in folders
        for document in _find_documents(name, Path(path), present, state)
    ]
    if purge and (attached := next((document for document in named if document.attached_to), None)):
        raise UsageError(f"{attached.file} is an attachment, and its words would stay. Purge the file that holds it.")
    # The copies of a forgotten folder's documents stay, and the next batch that sees them reads them.
    forgotten = [document for document in state.documents.values() if document.root in folders.values()]
    named_ids = {document.doc_id for document in named}
    to_remove = [
        document
        for document in present
        if document not in forgotten and named_ids & {document.doc_id, document.duplicate_of}
    ]
    holders = {(document.root, document.file) for document in to_remove}
    forgotten += [document for document in state.documents.values() if _is_inside(document, holders)]
    to_remove = [document for document in to_remove if document not in forgotten]
    state.documents |= {document.doc_id: document.as_removed() for document in to_remove}
    for document in forgotten:
        del state.documents[document.doc_id]
    state.roots = [root for root in state.roots if root.path not in folders]
    return [*to_remove, *(document for document in forgotten if document in present)]


def _keep_only_hashes(going: list[Document], state: LibraryState) -> None:
    """Replace the rows that keep these files out by their hashes. A copy of a document that stays needs its row."""
    staying = {document.sha256 for document in state.documents.values() if document.status != "removed"}
    hashes = {document.sha256 for document in going if document.doc_id in state.documents} - staying
    state.documents = {
        doc_id: row for doc_id, row in state.documents.items() if not row.sha256 or row.sha256 not in hashes
    }
    state.purged = sorted({*state.purged, *filter(None, hashes)})


def _find_documents(name: str, path: Path, documents: list[Document], state: LibraryState) -> list[Document]:
    """Return the document whose file is at `path`, else the one that `name` identifies, else those of a subfolder there."""
    files = [(row, source_path(row, state.roots)) for row in documents]
    if at_path := [row for row, file in files if file == path]:
        return at_path[:1]
    try:
        return [one_document(name, documents)]
    except UsageError:
        is_subfolder = any(Path(root.path) in path.parents for root in state.roots) and Path(name).expanduser().is_dir()
        if is_subfolder and (below := [row for row, file in files if path in file.parents and not row.attached_to]):
            return below
        raise


def _is_inside(document: Document, holders: set[tuple[str, str]]) -> bool:
    """Return whether the document is attached, at any depth, to one of the files, which are given as (root, path)."""
    return any((document.root, str(path)) in holders for path in PurePosixPath(document.file).parents)


def split_off_purged(
    files: list[Source], state: LibraryState, named_files: Collection[Path]
) -> tuple[list[Source], list[Source]]:
    """Return the files to ingest, and those that were purged. One in `named_files` comes back, which changes `state`."""
    state.purged = sorted(
        set(state.purged) - {source.document.sha256 for source in files if source.path in named_files}
    )
    hashes = set(state.purged)
    kept = [source for source in files if source.document.sha256 not in hashes]
    return kept, [source for source in files if source.document.sha256 in hashes]


def split_off_removed(
    sources: list[Source], gone: list[Document], named_files: Collection[Path], *, walls: bool = False
) -> tuple[list[Source], list[Source]]:
    """Return the sources to ingest, and those that stay removed.

    A removal follows the file's hash through a rename and, unless there are `walls`, to a copy, which might be another
    client's. A file in `named_files` comes back.
    """
    previous_rows = [*gone, *(source.before for source in sources if source.before)]
    followed = gone if walls else previous_rows
    removed_hashes = {document.sha256 for document in followed if document.status == "removed" and document.sha256}
    removed_hashes -= {document.sha256 for document in previous_rows if document.status != "removed"}
    kept, removed = [], []
    for source in sources:
        before, sha256 = source.before, source.document.sha256
        was_removed = before is not None and before.status == "removed"
        # A file that cannot be opened for the moment has not been shown to have changed.
        is_unchanged = before is not None and was_removed and sha256 in (before.sha256, None)
        if source.path not in named_files and (is_unchanged or sha256 in removed_hashes):
            removed.append(replace(source, document=(source.document if sha256 or not before else before).as_removed()))
        else:
            kept.append(replace(source, before=None) if was_removed else source)
    return kept, removed
