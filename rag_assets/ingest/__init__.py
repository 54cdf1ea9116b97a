"""A batch: finds what changed, has workers run Dagster on each document, and commits the catalog."""
