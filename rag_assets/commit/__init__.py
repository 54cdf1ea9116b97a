"""The library's state (documents, source folders, corrections), and writing it as a new catalog."""
