"""The hybrid index: Weaviate where a server is set, else LanceDB in the workspace."""

from rag_store.index.protocol import Filter, Hit, Index
from rag_store.workspace import Workspace

__all__ = ["Filter", "Hit", "Index", "open_index"]


def open_index(workspace: Workspace) -> Index:
    from rag_store.index.lance import LanceIndex

    return LanceIndex(workspace.home / "index", workspace.settings.grace_seconds)
