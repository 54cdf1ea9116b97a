"""The sensor on the watched folders, the nightly schedule, and the one batch that both launch."""

import sys
import time
from collections import Counter
from itertools import takewhile

import dagster as dg

from rag_assets.commit.state import LibraryState
from rag_assets.defs import dagster_internals
from rag_assets.defs.checks import explained
from rag_assets.defs.orphans import RECONCILE_JOB_NAME, UNFINISHED, alive, close_orphans
from rag_assets.defs.resources import WorkspaceResource
from rag_assets.ingest.unattended import look_at_sources, reconcile
from rag_assets.ingest.upkeep import expired_versions
from rag_query.formatting import escape_controls
from rag_store.errors import UsageError
from rag_store.settings import Settings
from rag_store.workspace import Workspace

SIGNATURE_TAG = "faultbook/sources"
MOST_TICKS_WAITED = 4  # one file that never stops growing must not hold up the others
FIRST_PAUSE_SECONDS = 60
RUNS_LOOKED_AT = 7  # the pause doubles with each failure in a row, up to 32 minutes


class ReconcileConfig(dg.Config):
    retry_failed: bool = False


@dg.op
def reconcile_sources(context: dg.OpExecutionContext, config: ReconcileConfig, workspace: WorkspaceResource) -> None:
    """Makes the library match every watched folder, and reads again what new code or settings made stale."""
    with explained():
        opened = workspace.open()
        with alive(opened, context.run_id):
            report, signature = reconcile(opened, retry=config.retry_failed)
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
    """Launches a batch when the folders differ from what the last batch saw, and have come to rest."""
    opened = workspace.open()
    if _is_busy(context.instance, opened):
        return dg.SkipReason("A batch is under way.")
    look = look_at_sources(opened, LibraryState.committed(opened))
    runs = context.instance.get_run_records(dg.RunsFilter(job_name=RECONCILE_JOB_NAME), limit=RUNS_LOOKED_AT)
    failures = list(takewhile(lambda record: not record.dagster_run.is_success, runs))
    if len(failures) > 1 and time.time() < (runs[0].end_time or 0) + FIRST_PAUSE_SECONDS * 2 ** (len(failures) - 2):
        return dg.SkipReason(f"The last {len(failures)} batches failed; pausing before the next.")
    is_same = bool(runs) and runs[0].dagster_run.tags.get(SIGNATURE_TAG) == look.signature
    has_leftover_work = opened.unfinished_mark.exists() or any(opened.uncommitted.glob("*")) or expired_versions(opened)
    if is_same and not has_leftover_work:
        return dg.SkipReason(" ".join(["Nothing has changed.", *look.found.problems]))
    last_seen, _, waited = (context.cursor or " 0").partition(" ")
    if last_seen != look.signature and int(waited) < MOST_TICKS_WAITED:
        context.update_cursor(f"{look.signature} {int(waited) + 1}")
        return dg.SkipReason("Waiting for the files to stop changing.")
    context.update_cursor(f"{look.signature} 0")
    return dg.RunRequest()


def _is_busy(instance: dg.DagsterInstance, workspace: Workspace) -> bool:
    # Dagster's queue counts orphans as running, so enough of them would keep out the batch that closes them.
    with workspace.idle() as is_idle:
        if is_idle:
            close_orphans(instance, workspace)
    waiting = dg.RunsFilter(job_name=RECONCILE_JOB_NAME, statuses=[*UNFINISHED, dg.DagsterRunStatus.QUEUED])
    return not is_idle or bool(instance.get_run_records(waiting, limit=1))


def unattended_definitions(settings: Settings) -> dg.Definitions:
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
