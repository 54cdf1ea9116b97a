"""The assets of the whole library."""

from collections import Counter

import dagster as dg

from rag_assets.commit.state import LibraryState, commit
from rag_assets.defs.checks import expected_errors_as_failures
from rag_assets.defs.resources import WorkspaceResource
from rag_store.catalog.reader import Catalog


class CatalogConfig(dg.Config):
    """The options of a catalog commit."""

    staged: bool = False  # set by a batch, which holds the lock and has written the state to commit


@dg.asset(deps=["indexed_chunks"], group_name="library")
def catalog(config: CatalogConfig, workspace: WorkspaceResource) -> dg.MaterializeResult:  # type: ignore[type-arg]  # Dagster knows only the bare name
    """catalog.duckdb: one row for each document, and its live version's chunks, tables, cells and figures."""
    with expected_errors_as_failures():
        open_workspace = workspace.open()
        if config.staged:
            documents = commit(open_workspace, LibraryState.staged(open_workspace))
        else:
            with open_workspace.writing():
                documents = commit(open_workspace, LibraryState.committed(open_workspace), whole=True)
    statuses = Counter(document.status for document in documents)
    return dg.MaterializeResult(
        metadata={"documents": len(documents), **{str(status): count for status, count in statuses.items()}}
    )


@dg.asset(deps=[catalog], group_name="library")
def library_quality(workspace: WorkspaceResource) -> dg.MaterializeResult:  # type: ignore[type-arg]
    """One number for each measure at each commit: statuses, pass rates, token sizes, OCR share and table quality."""
    with expected_errors_as_failures(), Catalog(workspace.open()) as committed:
        return dg.MaterializeResult(metadata=committed.quality())
