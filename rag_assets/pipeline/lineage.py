"""Recording what made each part of a version. The catalog and Dagster's asset metadata both show it."""

import json
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from rag_assets.pipeline.stages import StageResult
from rag_assets.pipeline.versioning import code_version, hub_revisions, tool_versions
from rag_store.catalog.reader import Catalog
from rag_store.files.names import printable
from rag_store.records import StageRun
from rag_store.workspace import Workspace
from rag_store.workspace.versions import VersionFiles

_SETTINGS_BY_STAGE = {
    "source_file": {"max_file_mb"},
    "parsed_document": {"max_pages", "max_unpacked_mb", "page_seconds"},
    "chunks": {"case_id_patterns", "client_id_patterns", "date_order", "vocabulary_file"},
    "case_facts": {"vocabulary_file"},
    "indexed_chunks": {"embedder", "device"},
}


def record_stage(
    files: VersionFiles, stage: str, stage_result: StageResult, started: datetime, run_id: str
) -> dict[str, Any]:
    """Store the code version, tools, settings and time that made a stage's output, and return them as asset metadata.

    A later run that finds the work done keeps the record of the run that did it.
    """
    recorded = files.read(StageRun) if files.has(StageRun) else []
    stage_run = next((run for run in recorded if run.stage == stage), None)
    if stage_run is None:
        settings = files.workspace.settings
        stage_run = StageRun(
            version=files.version,
            stage=stage,
            code_version=code_version(stage),
            tools=json.dumps(tool_versions(stage, settings) | hub_revisions(stage, settings)),
            settings=settings.model_dump_json(include=_SETTINGS_BY_STAGE.get(stage, set())),
            counts=json.dumps({name: value for name, value in stage_result.facts.items() if type(value) is int}),
            started=started,
            seconds=round((datetime.now(UTC) - started).total_seconds(), 3),
            check_names=[check.name for check in stage_result.checks],
            run_id=run_id,
        )
        files.write(StageRun, [*recorded, stage_run])
    return {
        "code_version": stage_run.code_version,
        "tools": json.loads(stage_run.tools or "{}"),
        "settings": json.loads(stage_run.settings),
        "seconds": stage_run.seconds,
        "made_in_run": stage_run.run_id,
    }


def origin_of(workspace: Workspace, doc_id: str, source: Path) -> dict[str, Any]:
    """Return the document's source path and version history as asset metadata."""
    history = []
    if workspace.catalog.exists():
        with Catalog(workspace) as catalog:
            history = [event.model_dump(mode="json") for event in catalog.history(doc_id)]
    return {"source": printable(source), "history": history}
