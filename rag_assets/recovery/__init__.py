"""The ways back: backups, and the mending of a damaged workspace."""
