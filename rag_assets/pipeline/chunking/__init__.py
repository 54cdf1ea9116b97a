"""Blocks to chunks, cut along the document's structure, and chunks to index entries."""
