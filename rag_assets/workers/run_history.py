"""Dagster's history of runs: erasing a purged document from it, and mending it after damage."""

from contextlib import closing
from pathlib import Path

import dagster as dg

from rag_assets.defs.checks import DOCUMENTS
from rag_assets.defs.dagster_internals import PARTITION_TAG
from rag_assets.defs.orphans import EVALUATION_JOB_NAME, RECONCILE_JOB_NAME
from rag_assets.workers.instance_files import (
    CONFIG_FILE,
    EVENTS_DATABASE,
    RUNS_DATABASE,
    SHARED_DATABASES,
    TICKS_DATABASE,
    check_config,
    check_database,
    delete_database,
    run_log,
    scrub_database,
)
from rag_assets.workers.runs import Runs
from rag_store.catalog.reader import Catalog
from rag_store.errors import Damaged
from rag_store.language.text import counted
from rag_store.records import Document
from rag_store.workspace import Workspace
from rag_store.workspace.folder import SET_ASIDE


def erase_runs(catalog: Catalog, gone: list[Document]) -> None:
    """Delete the runs of documents that the catalog no longer has, and those of evaluations, which quote questions."""
    workspace, doc_ids = catalog.workspace, {document.doc_id for document in catalog.documents}
    # A renamed document's earlier runs are under its earlier id.
    cited = {row["run_id"] for row in catalog.rows("SELECT run_id FROM history UNION SELECT run_id FROM stages")}
    with closing(Runs(workspace)) as runs:
        records = runs.instance.get_run_records()
        finished = [record.dagster_run for record in records if record.dagster_run.is_finished]
        erased = [
            run
            for run in finished
            if run.job_name == EVALUATION_JOB_NAME
            or (PARTITION_TAG in run.tags and run.tags[PARTITION_TAG] not in doc_ids and run.run_id not in cited)
        ]
        for run in erased:
            _delete(runs, run)
    ids = {*(document.doc_id for document in gone), *(run.tags.get(PARTITION_TAG, run.run_id) for run in erased)}
    for name in (RUNS_DATABASE, EVENTS_DATABASE):
        scrub_database(workspace.home / name, ids)
    batch_logs = [run_log(workspace, run.run_id) for run in finished if run.job_name == RECONCILE_JOB_NAME]
    for path in (workspace.home / TICKS_DATABASE, *batch_logs):
        scrub_database(path, [document.file.rpartition("/")[2] for document in gone])


def check_history(workspace: Workspace, documents: list[Document]) -> None:
    """Raise Damaged if a file of Dagster's is damaged or lost, or it has no partition for one of the documents."""
    if not _uses_sqlite(workspace) and not (workspace.home / CONFIG_FILE).exists():
        return  # Dagster has not run here yet
    for name in (CONFIG_FILE, *SHARED_DATABASES * _uses_sqlite(workspace)):
        if not (workspace.home / name).exists():
            raise Damaged(workspace.home / name)
    with closing(Runs(workspace)) as runs:
        if damaged := _with_damaged_logs(runs):
            raise Damaged(run_log(workspace, damaged[0].run_id), "it is no whole database")
        if lost := set(_partitions(documents)) - set(runs.instance.get_dynamic_partitions(str(DOCUMENTS.name))):
            raise Damaged(workspace.home / RUNS_DATABASE, f"it has no partition for {counted(len(lost), 'document')}")


def mend_history(workspace: Workspace, documents: list[Document]) -> str:
    """Give Dagster whole files again, and a partition for each document. Return what was lost by that."""
    losses = []
    try:
        check_config(config := workspace.home / CONFIG_FILE)
    except (Damaged, FileNotFoundError):
        losses.append(f"{CONFIG_FILE} has the defaults again, so add any storage of your own")
        if config.exists():
            config.replace(f"{config}{SET_ASIDE}")
    if _uses_sqlite(workspace) and (
        lost := [name for name in SHARED_DATABASES if not _is_whole(workspace.home / name)]
    ):
        losses.append(f"the history that Dagster kept in {', '.join(lost)} is lost")
        for name in lost:
            delete_database(workspace.home / name)
        for path in (workspace.home / EVENTS_DATABASE).parent.glob("*.db") if RUNS_DATABASE in lost else ():
            delete_database(path)  # the logs of runs that nothing lists any more
    with closing(Runs(workspace)) as runs:
        for run in _with_damaged_logs(runs):
            losses.append(f"the log of run {run.run_id} is lost")
            delete_database(run_log(workspace, run.run_id))
            _delete(runs, run)
        runs.add_partitions(_partitions(documents))
    return "; ".join([*losses, "every document has its partition"])


def _partitions(documents: list[Document]) -> list[str]:
    return [document.doc_id for document in documents if document.status == "indexed"]


def _uses_sqlite(workspace: Workspace) -> bool:
    return any((workspace.home / name).exists() for name in SHARED_DATABASES)


def _is_whole(path: Path) -> bool:
    try:
        check_database(path)
    except Damaged:
        return False
    return path.exists()


def _with_damaged_logs(runs: Runs) -> list[dg.DagsterRun]:
    workspace = runs.workspace
    return [
        run
        for run in (record.dagster_run for record in runs.instance.get_run_records() if _uses_sqlite(workspace))
        if run.is_finished and not _is_whole(run_log(workspace, run.run_id))
    ]


def _delete(runs: Runs, run: dg.DagsterRun) -> None:
    runs.instance.delete_run(run.run_id)
    delete_database(run_log(runs.workspace, run.run_id))
