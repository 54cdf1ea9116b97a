"""What Dagster's webserver and daemon load."""

import dagster as dg

from rag_assets.automation import unattended_definitions
from rag_assets.defs import jobs
from rag_assets.defs.resources import WorkspaceResource

# The schedule and the sensor's interval are fixed when Dagster loads this, so a change of those needs a reload.
defs = dg.Definitions.merge(jobs.DEFINITIONS, unattended_definitions(WorkspaceResource().open().settings))
