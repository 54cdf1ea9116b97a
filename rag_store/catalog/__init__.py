"""catalog.duckdb: what is live. A writer replaces the whole file, so readers never wait."""
