"""Where Dagster runs execute: in this process, in supervised local processes, or on Celery."""
