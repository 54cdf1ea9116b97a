"""The assets of one document, from its source file to its entries in the index."""

from collections.abc import Callable
from contextlib import closing

import dagster as dg

from rag_assets import stages
from rag_assets.defs.checks import DOCUMENTS, explained, specs_for, to_result
from rag_assets.defs.resources import DocumentResource, WorkspaceResource
from rag_assets.ingest import heartbeat
from rag_assets.reading.blocks import ReadOptions
from rag_assets.versioning import code_version, file_sha256
from rag_store.index import open_index
from rag_store.versions import VersionFiles

GROUP = "documents"

Stage = Callable[[VersionFiles, DocumentResource], stages.Done]


def document_asset(*deps: str) -> Callable[[Stage], dg.AssetsDefinition]:
    """Makes a stage an asset with a partition for each document, and with the checks listed for its name."""

    def define(stage: Stage) -> dg.AssetsDefinition:
        @dg.asset(
            name=stage.__name__,
            description=stage.__doc__,
            deps=deps,
            partitions_def=DOCUMENTS,
            check_specs=specs_for(stage.__name__),
            group_name=GROUP,
            code_version=code_version(),
        )
        def asset(
            context: dg.AssetExecutionContext, workspace: WorkspaceResource, document: DocumentResource
        ) -> dg.MaterializeResult:  # type: ignore[type-arg]  # Dagster knows only the bare name
            heartbeat.beat()
            with explained():
                files = document.files(workspace.open(), context.partition_key)
                return to_result(stage(files, document), files.version)

        return asset

    return define


@document_asset()
def source_file(files: VersionFiles, document: DocumentResource) -> stages.Done:
    """One report's bytes, copied into the workspace."""
    source = document.source_path() or files.original
    return stages.store_source(files, source, document.sha256 or file_sha256(source))


@document_asset("source_file")
def parsed_document(files: VersionFiles, document: DocumentResource) -> stages.Done:
    """One report's headings, paragraphs, grids and figures, in reading order."""
    options = ReadOptions(files.workspace.settings, document.skip_pages, heartbeat.beat)
    return stages.parse(files, options, strict=document.strict)


@document_asset("parsed_document")
def tables(files: VersionFiles, _: DocumentResource) -> stages.Done:
    """One row for each table, with its CSV and Markdown, and one for each cell, with its number and unit."""
    return stages.extract_tables(files)


@document_asset("parsed_document")
def figures(files: VersionFiles, _: DocumentResource) -> stages.Done:
    """One row for each figure, with its caption, the sentences that refer to it and a PNG."""
    return stages.extract_figures(files, heartbeat.beat)


@document_asset("tables", "figures")
def chunks(files: VersionFiles, _: DocumentResource) -> stages.Done:
    """One row for each passage, with its anchors, summary and metadata."""
    return stages.cut_chunks(files)


@document_asset("chunks")
def indexed_chunks(files: VersionFiles, _: DocumentResource) -> stages.Done:
    """One index entry for each window of each chunk. Nobody sees them until the catalog names their version."""
    with closing(open_index(files.workspace)) as index:
        return stages.index_chunks(files, index, heartbeat.beat)
