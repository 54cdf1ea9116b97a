"""The sensor, ticked by hand in place of Dagster's daemon."""

import dagster as dg

from rag_assets.automation import reconcile_library, unattended_definitions
from rag_assets.defs.resources import WorkspaceResource


def sensor_ticks(instance, workspace):
    """Return a function that ticks once, runs the batch if the sensor asks for it, and tells whether one succeeded."""
    [sensor] = unattended_definitions(workspace.settings).sensors
    resources, cursor = {"workspace": WorkspaceResource(home=str(workspace.home))}, None

    def launches():
        nonlocal cursor
        tick = sensor.evaluate_tick(dg.build_sensor_context(instance, cursor, resources=resources))
        cursor = tick.cursor
        return (
            bool(tick.run_requests)
            and reconcile_library.execute_in_process(instance=instance, resources=resources).success
        )

    return launches
