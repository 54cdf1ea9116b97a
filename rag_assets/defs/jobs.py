"""The jobs that our commands run, with their assets and resources."""

import dagster as dg

from rag_assets.defs.documents import (
    GROUP,
    case_facts,
    chunks,
    figures,
    indexed_chunks,
    parsed_document,
    source_file,
    tables,
)
from rag_assets.defs.evaluation import evaluation
from rag_assets.defs.library import catalog, library_quality
from rag_assets.defs.orphans import EVALUATION_JOB_NAME
from rag_assets.defs.resources import DocumentResource, WorkspaceResource

DOCUMENT_JOB = dg.define_asset_job(
    "ingest_document", dg.AssetSelection.groups(GROUP), description="Reads and indexes one report."
)
CATALOG_JOB = dg.define_asset_job(
    "commit_catalog", dg.AssetSelection.assets(catalog, library_quality), description="Makes the work live."
)
EVALUATION_JOB = dg.define_asset_job(
    EVALUATION_JOB_NAME, dg.AssetSelection.assets(evaluation), description="Scores a question file."
)
DEFINITIONS = dg.Definitions(
    assets=[
        source_file,
        parsed_document,
        tables,
        figures,
        chunks,
        case_facts,
        indexed_chunks,
        catalog,
        library_quality,
        evaluation,
    ],
    jobs=[DOCUMENT_JOB, CATALOG_JOB, EVALUATION_JOB],
    resources={"workspace": WorkspaceResource(), "document": DocumentResource()},
    executor=dg.in_process_executor,
)
