"""The assets of one document, from its source file to its entries in the index."""

from collections.abc import Callable
from contextlib import closing
from datetime import UTC, datetime
from typing import Any

import dagster as dg

from rag_assets.defs import heartbeat
from rag_assets.defs.checks import DOCUMENTS, check_specs_for, expected_errors_as_failures, to_materialize_result
from rag_assets.defs.resources import DocumentResource, RunInput, WorkspaceResource, look_up_input
from rag_assets.pipeline import stages
from rag_assets.pipeline.lineage import origin_of, record_stage
from rag_assets.pipeline.parsed.blocks import ReadOptions
from rag_assets.pipeline.versioning import code_version, recipe
from rag_store.errors import IndexUnavailable
from rag_store.files.atomic import write_file
from rag_store.index import open_index
from rag_store.workspace import Workspace
from rag_store.workspace.versions import VersionFiles

GROUP = "documents"
FIRST_STAGE, LAST_STAGE = "source_file", "indexed_chunks"

Stage = Callable[[VersionFiles, RunInput], stages.StageResult]


def document_asset(*deps: str) -> Callable[[Stage], dg.AssetsDefinition]:
    """Return a decorator that makes a stage an asset, with a partition for each document and the stage's checks.

    `deps` name the assets that come before it. The stage's name and docstring become the asset's name and description.
    """

    def define(stage: Stage) -> dg.AssetsDefinition:
        @dg.asset(
            name=stage.__name__,
            description=stage.__doc__,
            deps=deps,
            partitions_def=DOCUMENTS,
            check_specs=check_specs_for(stage.__name__),
            group_name=GROUP,
            code_version=code_version(stage.__name__),
        )
        def asset(
            context: dg.AssetExecutionContext, workspace: WorkspaceResource, document: DocumentResource
        ) -> dg.MaterializeResult:  # type: ignore[type-arg]  # Dagster knows only the bare name
            heartbeat.beat()
            with expected_errors_as_failures():
                open_workspace = workspace.open()
                if batch_input := document.given_input():
                    _require_same_recipe(document, open_workspace)
                    return _materialise(stage, context, open_workspace, batch_input)
                with open_workspace.writing():
                    run_input = look_up_input(open_workspace, context.partition_key, is_first_stage=not deps)
                    result = _materialise(stage, context, open_workspace, run_input)
                    if stage.__name__ == LAST_STAGE:
                        # This mark makes the sensor launch a batch, which finds the work done and commits it.
                        write_file(open_workspace.uncommitted / context.partition_key, "")
                    return result

        return asset

    return define


def _require_same_recipe(document: DocumentResource, workspace: Workspace) -> None:
    """Raise IndexUnavailable, which stops the batch, if this worker's code or settings differ from the batch's."""
    if document.recipe and document.recipe != recipe(workspace.settings):
        raise IndexUnavailable("A worker has other code or settings than its batch; give both the same and restart it.")


def _materialise(
    stage: Stage, context: dg.AssetExecutionContext, workspace: Workspace, document: RunInput
) -> dg.MaterializeResult[Any]:
    """Run a stage, record its lineage, and return the result for Dagster."""
    files, started = VersionFiles(workspace, document.version), datetime.now(UTC)
    stage_result = stage(files, document)
    lineage = record_stage(files, stage.__name__, stage_result, started, context.run.run_id)
    if stage.__name__ == FIRST_STAGE:
        lineage |= origin_of(workspace, context.partition_key, document.source)
    return to_materialize_result(stage_result, files.version, lineage)


@document_asset()
def source_file(files: VersionFiles, document: RunInput) -> stages.StageResult:
    """One report's bytes, copied into the workspace."""
    return stages.store_source(files, document.source, document.sha256)


@document_asset("source_file")
def parsed_document(files: VersionFiles, document: RunInput) -> stages.StageResult:
    """One report's headings, paragraphs, grids and figures, in reading order."""
    options = ReadOptions(files.workspace.settings, document.skip_pages, heartbeat.beat)
    return stages.parse(files, options, strict=document.strict)


@document_asset("parsed_document")
def tables(files: VersionFiles, _: RunInput) -> stages.StageResult:
    """One row for each table, with its CSV and Markdown, and one for each cell, with its number and unit."""
    return stages.extract_tables(files)


@document_asset("parsed_document")
def figures(files: VersionFiles, _: RunInput) -> stages.StageResult:
    """One row for each figure, with its caption, the sentences that refer to it and a PNG."""
    return stages.extract_figures(files, heartbeat.beat)


@document_asset("tables", "figures")
def chunks(files: VersionFiles, _: RunInput) -> stages.StageResult:
    """One row for each passage, with its anchors, summary and metadata."""
    return stages.cut_chunks(files)


@document_asset("chunks")
def case_facts(files: VersionFiles, _: RunInput) -> stages.StageResult:
    """One row for each fact of the report's record, such as its kind, the component, a mode or a cause, with its quote."""
    return stages.find_facts(files)


# This also depends on the facts, so that a version with index entries is complete.
@document_asset("chunks", "case_facts")
def indexed_chunks(files: VersionFiles, _: RunInput) -> stages.StageResult:
    """One index entry for each window of each chunk. Nobody sees them until the catalog names their version."""
    with closing(open_index(files.workspace)) as index:
        return stages.index_chunks(files, index, heartbeat.beat)
