telemetry:
  enabled: false
nux:
  enabled: false
# Capturing a run's standard output starts helper processes for every document.
compute_logs:
  module: dagster._core.storage.noop_compute_log_manager
  class: NoOpComputeLogManager
