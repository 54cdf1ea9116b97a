"""What `dagster dev` loads."""

import dagster as dg

from rag_assets.defs.documents import chunks, figures, indexed_chunks, parsed_document, source_file, tables
from rag_assets.defs.jobs import CATALOG_JOB, DOCUMENT_JOB
from rag_assets.defs.library import catalog
from rag_assets.defs.resources import DocumentResource, WorkspaceResource

defs = dg.Definitions(
    assets=[source_file, parsed_document, tables, figures, chunks, indexed_chunks, catalog],
    jobs=[DOCUMENT_JOB, CATALOG_JOB],
    resources={"workspace": WorkspaceResource(), "document": DocumentResource()},
    executor=dg.in_process_executor,
)
