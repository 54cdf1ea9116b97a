"""The catalog (catalog.duckdb), which holds all live data. A writer replaces the whole file, so readers never wait."""
