"""Small tables for the tests of plans, with a database of their cells. Nothing is ingested."""

import duckdb
import pyarrow as pa
import pytest

from rag_assets.pipeline.reading.plain import read_markdown
from rag_assets.pipeline.tables.storage import write_tables
from rag_query.agents.table.compile import compile_plan
from rag_store.records import PlacedTable
from rag_store.workspace import Workspace
from rag_store.workspace.versions import VersionFiles

TABLES = {
    "tests": """
| Test | Vibration (mm/s) | Accuracy (%) | Temperature (°C) | Oil | Date |
|-|-|-|-|-|-|
| T1 | 2.5 | 91 | 41 | Mineral | 2 March 2020 |
| T2 | 7.1 | 97 | 58 | Synthetic | 19 November 2021 |
| T3 | 4.4 | 83 | 73 | Mineral | 7 July 2020 |
| T4 | 1.2 | 95 | 36 | Mineral | 5 May 2022 |
| T5 | 3.0 | 88 | 50-55 | Synthetic | 9 June 2022 |""",
    "costs": """
| Test | Cost ($) |
|-|-|
| T2 | 640 |
| T1 | 120 |
| T3 | 310 |
| T4 | 275 |""",
    "accounts": """
|  | Year ended |  |  |
|-|-|-|-|
|  | 2021 | 2020 | 2019 |
| Spares | $1,500 | $1,200 | $900 |
| Labour | 600 | 750 | 700 |
| Refunds | (100) | (50) | (20) |
| Total | $2,000 | $1,900 | $1,580 |""",
    "pins": """
| Pin | Load | Left wear (mm) | Right wear (mm) |
|-|-|-|-|
| P1 | 1.2 kN | 0.11 | 0.31 |
| P2 | 900 N | 0.52 | 0.22 |
| P3 | 1500 N | 0.23 | 0.43 |""",
    "form": """
| Item | Value |
|-|-|
| Maker | Norvik |
| Lubricant | Grease |
| Design pressure | 16 bar |
| Working pressure | 11 bar |
| Drive | Belt |""",
}


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    return Workspace.open(tmp_path_factory.mktemp("plans"))


@pytest.fixture(scope="module")
def tables(workspace):
    placed = {}
    for name, markdown in TABLES.items():
        [table], cells = write_tables(read_markdown(markdown), VersionFiles(workspace, name))
        placed[name] = PlacedTable(**dict(table), doc_id=name, file=name, cells=cells)
    return placed


@pytest.fixture(scope="module")
def run_sql(tables):
    cells = pa.Table.from_pylist([dict(cell, file=table.file) for table in tables.values() for cell in table.cells])
    with duckdb.connect() as connection:
        connection.from_arrow(cells).create("cells")

        def run(plan):
            query = compile_plan(plan, {table.table_id: table for table in tables.values()})
            return [{"value": row[0]} for row in connection.execute(query).fetchall()]

        yield run
