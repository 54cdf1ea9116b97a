import json
import re
from importlib.metadata import version

import dagster as dg
import duckdb
import pytest
from support.batches import direct_batches
from support.documents import write_note
from support.helpers import changes, contents, invoke, json_lines, stored_files
from support.sensor import sensor_ticks

from faultbook.cli.demo import SAMPLES
from rag_assets.ingest.batch import ingest
from rag_assets.pipeline.versioning import code_version, hub_revisions, tool_versions
from rag_assets.workers.runs import job_named
from rag_query import Library
from rag_store.files.checksums import file_sha256
from rag_store.models.runtime import weights_version
from rag_store.workspace import Workspace

PDF = "bearing-fluting-BF-2211.pdf"
STAGES = {"source_file", "parsed_document", "tables", "figures", "chunks", "case_facts", "indexed_chunks"}


def metadata(home, asset, partition=None):
    wanted = dg.AssetRecordsFilter(dg.AssetKey(asset), asset_partitions=partition and [partition])
    with dg.DagsterInstance.from_config(str(home)) as instance:
        [record] = instance.fetch_materializations(wanted, limit=1).records
    return {name: entry.value for name, entry in record.asset_materialization.metadata.items()}


def test_show_and_dagster_give_the_source_and_each_stage(demo, demo_home):
    [shown] = json_lines(invoke("show", PDF, "--json", home=demo_home))
    stages = {stage["stage"]: stage for stage in shown["stages"]}
    assert (shown["source"], shown["sha256"]) == (str(SAMPLES / PDF), file_sha256(SAMPLES / PDF))
    assert {name: (stage["code_version"], stage["run_id"]) for name, stage in stages.items()} == {
        name: (code_version(name), shown["run_id"]) for name in STAGES
    }
    assert stages["chunks"]["counts"] == {"chunks": len(demo.chunks(PDF))}
    assert [check for stage in stages.values() for check in stage["checks"]] == shown["checks"]
    indexed = metadata(demo_home, "indexed_chunks", shown["doc_id"])
    assert (indexed["settings"]["embedder"], indexed["seconds"]) == (
        demo.workspace.settings.embedder,
        stages["indexed_chunks"]["seconds"],
    )
    assert metadata(demo_home, "source_file", shown["doc_id"])["source"] == shown["source"]
    assert all(name in invoke("show", PDF, home=demo_home).stdout for name in ("indexed_chunks", shown["sha256"]))


def test_a_cell_or_a_chunk_leads_back_to_its_page(demo):
    [cited] = demo.ask("What was the highest iron in the monthly oil samples?").citations
    cell, chunk = demo.lineage(cited.table_id, (cited.row, cited.col)), demo.lineage(cited.chunk_id)
    assert (cell.file, cell.part.pages, cell.part.text, len(cell.part.box)) == (cited.file, [cited.page], "1380", 4)
    assert (chunk.file, chunk.part.pages) == (cited.file, [cited.page])


def test_history_follows_a_document_through_edits_failures_and_renames(folder, home):
    path = folder / "a.txt"
    with direct_batches():
        for step in (
            lambda: write_note(path, "KX-1001", "The key sheared."),
            lambda: path.touch(),
            lambda: path.write_bytes(b"PK\x03\x04"),
            lambda: write_note(path, "KX-1001", "The key was replaced."),
            lambda: path.rename(folder / "b.txt"),
        ):
            step()
            ingest([folder], home)
    history = Library(home).lineage("b.txt").history
    assert [(event.change, event.file) for event in history] == [
        ("added", "a.txt"),
        ("failed", "a.txt"),
        ("updated", "a.txt"),
        ("renamed", "b.txt"),
    ]
    assert history[0].version == history[1].version != history[2].version == history[3].version


@pytest.mark.slow
def test_quality_is_recorded_at_each_commit_and_given_to_dagster_as_numbers(demo, demo_copy, folder):
    (folder / "empty.pdf").touch()
    ingest([folder], demo_copy)
    library, measures = Library(demo_copy), metadata(demo_copy, "library_quality")
    assert library.sql("SELECT value FROM quality WHERE name = 'failed' ORDER BY measured").rows == [(0,), (1,)]
    sizes = [chunk.tokens for chunk in demo.chunks() if not chunk.table_id and not chunk.figure_id]
    assert [
        measures[name] for name in ("indexed", "failed", "pass_rate_min_pages", "tokens_mean", "ocr_share", "tables")
    ] == pytest.approx([3, 1, 2 / 3, sum(sizes) / len(sizes), 0, 17])
    assert library.sql("SELECT file FROM document_quality WHERE 'min_pages' IN failed_checks").rows == [
        ("lab-note-GW-2304.docx",)
    ]


def test_each_stage_shows_the_packages_and_models_that_it_used(demo, demo_home):
    lineage, settings = demo.lineage(PDF), demo.workspace.settings
    tools = {stage.stage: stage.tools for stage in lineage.stages}
    assert tools == {name: tool_versions(name, settings) | hub_revisions(name, settings) for name in STAGES}
    assert re.fullmatch("[0-9a-f]{40}", tools["indexed_chunks"][f"{settings.embedder} revision"])
    assert tools["parsed_document"]["pymupdf"] == version("pymupdf")
    assert tools["indexed_chunks"][settings.embedder] == weights_version("embedder", settings.embedder, settings)
    assert metadata(demo_home, "parsed_document", lineage.doc_id)["tools"] == tools["parsed_document"]
    assert f"pymupdf={version('pymupdf')}" in invoke("show", PDF, home=demo_home).stdout


@pytest.mark.slow
def test_a_partition_materialised_from_dagster_reads_the_edited_file_and_goes_live(folder, home, monkeypatch):
    monkeypatch.setenv("FAULTBOOK_SETTLE_SECONDS", "0")
    monkeypatch.setenv("DAGSTER_HOME", str(home))
    write_note(folder / "a.txt", "KX-1001", "The crack was 11 mm long.")
    [added] = ingest([folder], home).files
    workspace = Workspace.open(home)

    def materialise():
        return job_named("ingest_document").execute_in_process(instance=instance, partition_key=added.doc_id)

    def marks():
        return [path.name for path in workspace.uncommitted.glob("*")]

    with dg.DagsterInstance.get() as instance, Library(home) as library:
        launches = sensor_ticks(instance, workspace)
        assert [launches() for _ in range(3)] == [False, True, False]

        materialise()  # no file has changed, so the mark alone wakes the sensor
        assert marks() == [added.doc_id]
        assert ([launches() for _ in range(2)], marks()) == ([True, False], [])

        write_note(folder / "a.txt", "KX-1001", "The crack was 22 mm long.")
        run = materialise()
        made = stored_files(home)
        assert (marks(), "11 mm" in library.chunks()[0].text) == ([added.doc_id], True)
        assert ([launches() for _ in range(3)], marks()) == ([False, True, False], [])

        assert "22 mm" in library.chunks()[0].text
        assert {stage.run_id for stage in library.lineage("a.txt").stages} == {run.run_id}
        assert stored_files(home) == made


@pytest.mark.slow
def test_a_workspace_of_format_1_opens_whole_and_is_migrated_by_the_next_write(demo_home, demo_copy):
    marker = demo_copy / "workspace.json"
    marker.write_text(json.dumps(json.loads(marker.read_text()) | {"format": 1}))
    with duckdb.connect(demo_copy / "catalog.duckdb") as catalog:
        for table in ("removed", "history", "stages", "quality", "document_quality"):
            catalog.execute(f"DROP TABLE {table}")
        catalog.execute("ALTER TABLE documents DROP attempted; UPDATE library SET format = 1")
    for path in (
        *demo_copy.glob("versions/*/stages.parquet"),
        *demo_copy.glob("versions/*/checksums.json"),
        demo_copy / "spare.duckdb",
        demo_copy / "ledger.sqlite",
    ):
        path.unlink()
    identity = Workspace.open(demo_copy).identity
    assert (contents(demo_copy), Library(demo_copy).lineage(PDF).history) == (contents(demo_home), [])

    assert set(changes(ingest([SAMPLES], demo_copy)).values()) == {"unchanged"}

    assert (json.loads(marker.read_text())["format"], Workspace.open(demo_copy).identity) == (4, identity)
    assert (contents(demo_copy), len(Library(demo_copy).lineage(PDF).history)) == (contents(demo_home), 1)
