"""The workspace folder, and the versions and evaluations that are stored in it."""

from rag_store.workspace.folder import FORMAT_VERSION, Workspace

__all__ = ["FORMAT_VERSION", "Workspace"]
