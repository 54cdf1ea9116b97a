"""Running our jobs in this process, on the workspace's Dagster instance."""

from collections.abc import Collection
from functools import cache
from importlib.resources import files
from typing import Any

import dagster as dg

from rag_assets.definitions import defs
from rag_assets.defs.checks import DOCUMENTS, from_evaluation
from rag_assets.defs.jobs import CATALOG_JOB, DOCUMENT_JOB
from rag_assets.ingest.messages import Outcome, Task
from rag_store.errors import FaultbookError
from rag_store.files import write_file
from rag_store.workspace import Workspace

BATCH_TAG = "faultbook/batch"
# Without this tag, a run made in-process is missing from its job's page. The location is named in workspace.yaml.
_TAGS = {".dagster/repository": "__repository__@faultbook", BATCH_TAG: "true"}
_UNFINISHED = [dg.DagsterRunStatus.NOT_STARTED, dg.DagsterRunStatus.STARTING, dg.DagsterRunStatus.STARTED]


@cache
def _job(name: str) -> dg.JobDefinition:
    return defs.resolve_job_def(name)


class Runs:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        if not (config := workspace.home / "dagster.yaml").exists():
            write_file(config, files("rag_assets.defs").joinpath("dagster.yaml").read_bytes())
        self.instance = dg.DagsterInstance.from_config(str(workspace.home))

    def close(self) -> None:
        self.instance.dispose()

    def ingest_document(self, task: Task) -> Outcome:
        document = {"config": task.model_dump(include={"source", "sha256", "version", "strict", "skip_pages"})}
        result = self._execute(
            DOCUMENT_JOB.name,
            {"document": document},
            {},
            {"faultbook/file": task.file},
            partition_key=task.doc_id,
            run_id=task.run_id,
        )
        checks = [from_evaluation(evaluation) for evaluation in result.get_asset_check_evaluations()]
        if not result.success:
            error, stops_batch = _failure(result)
            return Outcome(run_id=result.run_id, checks=checks, error=error, stops_batch=stops_batch)
        entries = next(check.value for check in checks if check.name == "index_complete")
        return Outcome(run_id=result.run_id, version=task.version, checks=checks, entries=int(entries or 0))

    def commit_catalog(self) -> None:
        result = self._execute(CATALOG_JOB.name, {}, {"catalog": {"config": {"staged": True}}}, {})
        if not result.success:
            raise FaultbookError(_failure(result)[0])

    def add_partitions(self, doc_ids: Collection[str]) -> None:
        self.instance.add_dynamic_partitions(str(DOCUMENTS.name), sorted(doc_ids))

    def keep_partitions(self, doc_ids: Collection[str]) -> None:
        for key in set(self.instance.get_dynamic_partitions(str(DOCUMENTS.name))) - set(doc_ids):
            self.instance.delete_dynamic_partition(str(DOCUMENTS.name), key)

    def close_orphans(self) -> None:
        """With the lock held and no worker alive, a batch's run that has not ended never will."""
        for run in self.instance.get_runs(dg.RunsFilter(statuses=_UNFINISHED, tags={BATCH_TAG: "true"})):
            self.instance.report_run_failed(run, "The process that ran this was stopped.")

    def _execute(
        self, job: str, resources: dict[str, Any], ops: dict[str, Any], tags: dict[str, str], **run: Any
    ) -> dg.ExecuteInProcessResult:
        config = {
            "resources": {"workspace": {"config": {"home": str(self.workspace.home)}}, **resources},
            "ops": ops,
            "loggers": {"console": {"config": {"log_level": "CRITICAL"}}},
        }
        return _job(job).execute_in_process(config, self.instance, raise_on_error=False, tags=_TAGS | tags, **run)


def _failure(result: dg.ExecuteInProcessResult) -> tuple[str, bool]:
    """The cause, and whether it would fail every other document too."""
    for event in result.get_step_failure_events():
        data = event.step_failure_data
        if (expected := data.user_failure_data) and expected.description:
            stops_batch = expected.metadata.get("stops_batch")
            return expected.description, bool(stops_batch and stops_batch.value)
        if data.error:
            cause = (data.error.cause or data.error).message.strip()
            return f"unexpected error in {event.step_key}: {cause} (Dagster run {result.run_id} has the trace)", False
    return f"Dagster run {result.run_id} failed", False
