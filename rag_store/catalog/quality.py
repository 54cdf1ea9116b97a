"""The quality records: a row for each live document, and the library's measures at each commit."""

from datetime import datetime
from pathlib import Path

import duckdb

from rag_store.catalog.connection import attach_as

_IS_TEXT = "table_id IS NULL AND figure_id IS NULL"
_CREATE_DOCUMENT_QUALITY = f"""
    CREATE OR REPLACE TABLE document_quality AS
    SELECT doc_id, file, version, chunks, mean_tokens, pages, ocr_pages,
           coalesce(tables, 0) AS tables, coalesce(weak_tables, 0) AS weak_tables, failed_checks
    FROM (SELECT doc_id, file, version FROM documents WHERE version IS NOT NULL)
    LEFT JOIN (SELECT doc_id, count(*) AS chunks, avg(tokens) FILTER ({_IS_TEXT}) AS mean_tokens
               FROM chunks GROUP BY ALL) USING (doc_id)
    LEFT JOIN (SELECT doc_id, count(page) AS pages, coalesce(list(page ORDER BY page) FILTER (ocr), []) AS ocr_pages
               FROM pages GROUP BY ALL) USING (doc_id)
    LEFT JOIN (SELECT doc_id, count(*) AS tables, count(*) FILTER (len(problems) > 0) AS weak_tables
               FROM tables GROUP BY ALL) USING (doc_id)
    LEFT JOIN (SELECT doc_id, coalesce(list(name ORDER BY name) FILTER (NOT passed), []) AS failed_checks
               FROM checks GROUP BY ALL) USING (doc_id)"""
_MEASURES = f"""
    SELECT 'documents' AS name, count(*)::DOUBLE AS value FROM documents
    UNION ALL SELECT status, count(doc_id)
        FROM (SELECT unnest(['indexed', 'failed', 'blocked', 'duplicate']) AS status)
        LEFT JOIN documents USING (status) GROUP BY status
    UNION ALL SELECT 'pass_rate', avg(passed::INT) FROM checks
    UNION ALL SELECT 'pass_rate_' || name, avg(passed::INT) FROM checks GROUP BY name
    UNION ALL SELECT 'chunks', count(*) FROM chunks
    UNION ALL SELECT unnest(['tokens_p10', 'tokens_median', 'tokens_p90', 'tokens_mean', 'tokens_in_band']),
        unnest([quantile_cont(tokens, 0.1), median(tokens), quantile_cont(tokens, 0.9), avg(tokens),
                avg((tokens BETWEEN 250 AND 500)::INT)]) FROM chunks WHERE {_IS_TEXT}
    UNION ALL SELECT 'ocr_share', avg(ocr::INT) FROM pages WHERE page IS NOT NULL
    UNION ALL SELECT 'tables', count(*) FROM tables
    UNION ALL SELECT 'sound_table_share', avg((len(problems) = 0)::INT) FROM tables"""


def add_quality(connection: duckdb.DuckDBPyConnection, previous: Path | None, at: datetime) -> None:
    """Create a new catalog's quality tables: the measures in the catalog file `previous`, and new ones dated `at`.

    A measure with nothing to measure, such as the share of sound tables where there are none, is left out.
    """
    connection.execute(_CREATE_DOCUMENT_QUALITY)
    connection.execute("CREATE OR REPLACE TABLE quality (measured TIMESTAMPTZ, name VARCHAR, value DOUBLE)")
    if previous:
        attach_as(connection, previous, "previous")
        if connection.execute(
            "FROM duckdb_tables() WHERE database_name = 'previous' AND table_name = 'quality'"
        ).fetchall():
            connection.execute("INSERT INTO quality FROM previous.quality")
    measure(connection, at)


def measure(connection: duckdb.DuckDBPyConnection, at: datetime | None) -> None:
    """Add the library's present measures to the table `quality`, dated `at`."""
    connection.execute(
        f"INSERT INTO quality SELECT ?, * FROM ({_MEASURES}) WHERE value IS NOT NULL ORDER BY name", [at]
    )
