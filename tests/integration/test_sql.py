import pytest

from rag_query import Library
from rag_store.errors import FaultbookError


def test_cells_can_be_queried(demo):
    query = "SELECT row_label, number, unit FROM cells WHERE col_label = 'Silicon (ppm)' ORDER BY number DESC LIMIT 1"
    assert demo.sql(query).records() == [{"row_label": "June", "number": 214, "unit": "ppm"}]


@pytest.mark.parametrize(
    "query",
    [
        "DELETE FROM documents",
        "WITH gone AS (DELETE FROM documents RETURNING *) SELECT * FROM gone",
        "SELECT 1; DROP TABLE chunks",
        "SELECT * FROM read_text('{path}')",
        "COPY documents TO '{path}'",
        "SET enable_external_access = true",
        "",
    ],
)
def test_only_reading_the_catalog_is_allowed(demo, tmp_path, query):
    (tmp_path / "other.txt").write_text("untouched")
    with pytest.raises(FaultbookError):
        demo.sql(query.format(path=tmp_path / "other.txt"))
    assert (tmp_path / "other.txt").read_text() == "untouched"
    assert demo.sql("SELECT count(*) FROM documents").rows == [(3,)]


@pytest.mark.parametrize(
    ("setting", "query", "cause"),
    [
        ({"sql_rows": 5}, "SELECT * FROM cells", "sql_rows"),
        ({"sql_seconds": 0.2}, "SELECT sum(hash(range)) FROM range(1000000000000)", "sql_seconds"),
        ({"sql_memory_mb": 32}, "SELECT list(range) FROM range(100000000)", "Out of Memory"),
        ({"sql_memory_mb": 64}, "SELECT * FROM chunks, cells, pages LIMIT 100000", "sql_memory_mb"),
    ],
)
def test_limits(demo_home, setting, query, cause):
    with pytest.raises(FaultbookError, match=cause):
        Library(demo_home, **setting).sql(query)


def test_the_catalog_has_the_storage_format_of_duckdb_1_0(demo_home):
    header = (demo_home / "catalog.duckdb").read_bytes()[8:20]
    assert (header[:4], int.from_bytes(header[4:], "little")) == (b"DUCK", 64)
