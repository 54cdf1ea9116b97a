"""The hybrid index: Weaviate where a server is set, else LanceDB in the workspace."""

from rag_store.index.protocol import Filter, Hit, Index
from rag_store.workspace import Workspace

__all__ = ["Filter", "Hit", "Index", "open_index"]


def open_index(workspace: Workspace) -> Index:
    """Return the workspace's index, which connects on first use.

    Each engine's client is slow to import, so only the one in use is imported.
    """
    if url := workspace.settings.weaviate_url:
        from rag_store.index.weaviate import WeaviateIndex
        from rag_store.index.weaviate_server import Server

        return WeaviateIndex(Server(url, workspace.settings), f"Faultbook_{workspace.identity}")
    from rag_store.index.lance import LanceIndex

    return LanceIndex(workspace.embedded_index, workspace.settings.grace_seconds)
