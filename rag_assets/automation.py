"""The sensor on the watched folders, the nightly schedule, and the one batch that both launch."""

import sys
import time
from collections import Counter
from itertools import takewhile

import dagster as dg

from rag_assets.commit.state import LibraryState, is_behind_ledger
from rag_assets.defs import dagster_internals
from rag_assets.defs.checks import expected_errors_as_failures
from rag_assets.defs.orphans import RECONCILE_JOB_NAME, UNFINISHED, close_orphans, holding_run_lock
from rag_assets.defs.resources import WorkspaceResource
from rag_assets.ingest.requests import open_requests
from rag_assets.ingest.unattended import reconcile, snapshot_sources
from rag_assets.ingest.upkeep import expired_versions
from rag_query.formatting import escape_controls
from rag_store.errors import UsageError
from rag_store.settings import Settings
from rag_store.workspace import Workspace

SIGNATURE_TAG = "faultbook/sources"
MAX_TICKS_WAITED = 4  # one file that never stops growing must not hold up the others
FIRST_PAUSE_SECONDS = 60
RECENT_RUNS = 7  # the pause doubles with each failure in a row, up to 32 minutes


class ReconcileConfig(dg.Config):
    """The options of a batch over the watched folders."""

    retry_failed: bool = False


@dg.op
def reconcile_sources(context: dg.OpExecutionContext, config: ReconcileConfig, workspace: WorkspaceResource) -> None:
    """Make the library match every watched folder, and read again what new code or settings made stale."""
    with expected_errors_as_failures():
        open_workspace = workspace.open()
        with holding_run_lock(open_workspace, context.run_id):
            report, signature = reconcile(open_workspace, retry=config.retry_failed)
    dagster_internals.tag_run(context.instance, context.run_id, {SIGNATURE_TAG: signature or "unsettled"})
    for problem in report.problems:
        context.log.warning(escape_controls(problem))
    counts = Counter(str(result.change) for result in report.files)
    context.add_output_metadata({**counts, "problems": len(report.problems)})
    if counts.keys() & {"added", "updated", "removed", "failed", "blocked"}:
        print(", ".join(f"{count} {change}" for change, count in counts.items()), file=sys.stderr)


@dg.job(name=RECONCILE_JOB_NAME, config={"loggers": {"console": {"config": {"log_level": "WARNING"}}}})
def reconcile_library() -> None:
    """One batch over every watched folder. Set retry_failed to try the files that failed again."""
    reconcile_sources()


def watch(context: dg.SensorEvaluationContext, workspace: WorkspaceResource) -> dg.RunRequest | dg.SkipReason:
    """Request a batch when the folders differ from what the last batch saw and have stopped changing."""
    open_workspace = workspace.open()
    if _is_busy(context.instance, open_workspace):
        return dg.SkipReason("A batch is under way.")
    snapshot = snapshot_sources(open_workspace, LibraryState.committed(open_workspace))
    runs = context.instance.get_run_records(dg.RunsFilter(job_name=RECONCILE_JOB_NAME), limit=RECENT_RUNS)
    failures = list(takewhile(lambda record: not record.dagster_run.is_success, runs))
    if len(failures) > 1 and time.time() < (runs[0].end_time or 0) + FIRST_PAUSE_SECONDS * 2 ** (len(failures) - 2):
        return dg.SkipReason(f"The last {len(failures)} batches failed; pausing before the next.")
    is_unchanged = bool(runs) and runs[0].dagster_run.tags.get(SIGNATURE_TAG) == snapshot.signature
    has_leftover_work = (
        open_workspace.unfinished_mark.exists()
        or any(open_workspace.uncommitted.glob("*"))
        or open_requests(open_workspace)
        or expired_versions(open_workspace)
        or is_behind_ledger(open_workspace)
    )
    if is_unchanged and not has_leftover_work:
        return dg.SkipReason(" ".join(["Nothing has changed.", *snapshot.found.problems]))
    last_signature, _, ticks_waited = (context.cursor or " 0").partition(" ")
    if last_signature != snapshot.signature and int(ticks_waited) < MAX_TICKS_WAITED:
        context.update_cursor(f"{snapshot.signature} {int(ticks_waited) + 1}")
        return dg.SkipReason("Waiting for the files to stop changing.")
    context.update_cursor(f"{snapshot.signature} 0")
    return dg.RunRequest()


def _is_busy(instance: dg.DagsterInstance, workspace: Workspace) -> bool:
    """Return whether the write lock is held or a batch is pending. If the lock is free, first fail orphaned runs."""
    # Dagster's queue counts orphans as running, so enough of them would keep out the batch that closes them.
    with workspace.idle() as is_idle:
        if is_idle:
            close_orphans(instance, workspace)
    pending_runs = dg.RunsFilter(job_name=RECONCILE_JOB_NAME, statuses=[*UNFINISHED, dg.DagsterRunStatus.QUEUED])
    return not is_idle or bool(instance.get_run_records(pending_runs, limit=1))


def unattended_definitions(settings: Settings) -> dg.Definitions:
    """Return the batch job with its sensor and its nightly schedule, timed by the settings."""
    sensor = dg.sensor(
        name="watched_folders",
        job=reconcile_library,
        minimum_interval_seconds=settings.watch_seconds,
        default_status=dg.DefaultSensorStatus.RUNNING,
    )(watch)
    try:
        nightly = dg.ScheduleDefinition(
            name="nightly",
            job=reconcile_library,
            cron_schedule=settings.schedule_cron,
            execution_timezone=settings.schedule_timezone,
            default_status=dg.DefaultScheduleStatus.RUNNING,
        )
    except dg.DagsterInvalidDefinitionError as error:
        raise UsageError(f"Wrong setting schedule_cron. {error}") from error
    return dg.Definitions(jobs=[reconcile_library], sensors=[sensor], schedules=[nightly])
