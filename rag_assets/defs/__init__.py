"""Thin Dagster assets, checks, jobs and resources over the plain functions in rag_assets.pipeline.stages."""

import warnings

import dagster as dg

# Per-partition asset checks are a preview feature, and the pin on Dagster covers that.
warnings.filterwarnings("ignore", category=dg.PreviewWarning)
