"""The manual names every check and catalog column."""

from support.manual import missing_from


def test_checks(demo):
    assert missing_from("ingesting.md", [check.name for check in demo.documents()[0].checks]) == []


def test_catalog_columns(demo):
    rows = demo.sql(
        "SELECT table_name, column_name FROM information_schema.columns WHERE table_catalog = 'faultbook'"
    ).rows
    assert rows
    assert missing_from("catalog.md", {name for row in rows for name in row}) == []
