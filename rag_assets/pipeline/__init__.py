"""One document from its bytes to its records, as plain functions that need no Dagster."""
