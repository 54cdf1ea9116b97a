"""Fitting the ranker of table plans. docs/plans.md says how."""
