"""A report's record: its kind, title, asset, part, modes, causes and recommendations.

Fitted models find the sentences that give the report's verdict, the reader and the entailment model draw candidates
from those, and an arbiter gives each a probability. scripts/fitting/records fits them all.
"""
