"""Attached files as sources. Reading a file shows what it holds, so a batch finds them one level at a time."""

from collections.abc import Collection, Iterator
from pathlib import Path

from rag_assets.commit.history import UNREAD
from rag_assets.ingest.roots import doc_id_of
from rag_assets.ingest.sources import Source, size_refusal
from rag_store.records import Attachment, Document
from rag_store.workspace import Workspace
from rag_store.workspace.versions import VersionFiles


def attached_sources(parents: list[Source], known: dict[str, Document], workspace: Workspace) -> list[Source]:
    """Return a source for each file that the parents, and their attachments in turn, are known to hold.

    `known` are the committed rows. What a file holds follows its bytes through a rename, and belongs to one copy only.
    """
    read = {document.sha256: document for document in known.values() if document.status == "indexed"}
    done: set[str | None] = set()
    sources: list[Source] = []
    for depth in range(1, workspace.settings.max_nesting + 2):
        children: list[Source] = []
        for parent in sorted(
            parents, key=lambda source: (not source.is_read, source.document.file, source.document.root)
        ):
            # An edited file answers from its old version, and another client's copy from its own.
            holder = parent.before if parent.is_read else read.get(parent.document.sha256) or parent.before
            is_out = (
                parent.before and parent.before.status == "removed" and parent.before.sha256 == parent.document.sha256
            )
            if holder and holder.version and holder.version not in done and not is_out:
                done.add(holder.version)
                files = VersionFiles(workspace, holder.version)
                children += [_source(attachment, parent, files, known, depth) for attachment in holder.attachments]
        sources, parents = sources + children, children
    return sources


def _source(
    attachment: Attachment, parent: Source, files: VersionFiles, known: dict[str, Document], depth: int
) -> Source:
    settings, root, file = files.workspace.settings, parent.document.root, f"{parent.document.file}/{attachment.name}"
    before, refusal = known.get(doc_id_of(root, file)), size_refusal(attachment.size, settings)
    if depth > settings.max_nesting:
        refusal = f"it is attached {depth} deep, over the limit of {settings.max_nesting} (the setting max_nesting)"
    document = Document(
        doc_id=doc_id_of(root, file),
        root=root,
        file=file,
        status="failed",
        reason=refusal or UNREAD,
        sha256=None if refusal else attachment.sha256,
        attached_to=parent.document.attached_to or parent.document.doc_id,
    )
    if before and not parent.seen and before.sha256 == document.sha256:
        return Source(before, files.attachment(attachment), before, seen=False)
    return Source(document, files.attachment(attachment), before, seen=True, size=attachment.size, refusal=refusal)


def named_attachments(sources: list[Source], named_files: Collection[Path]) -> Iterator[Path]:
    """Yield the paths of the attachments of the files that the user named."""
    named_ids = {source.document.doc_id for source in sources if source.path in named_files}
    return (source.path for source in sources if source.document.attached_to in named_ids)
