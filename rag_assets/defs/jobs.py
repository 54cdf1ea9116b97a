"""The jobs that a batch runs."""

import dagster as dg

from rag_assets.defs.documents import GROUP

DOCUMENT_JOB = dg.define_asset_job(
    "ingest_document", dg.AssetSelection.groups(GROUP), description="Reads and indexes one report."
)
CATALOG_JOB = dg.define_asset_job(
    "commit_catalog", dg.AssetSelection.assets("catalog"), description="Makes the work live."
)
