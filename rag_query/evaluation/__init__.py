"""Scoring the answers to a file of questions whose right answers are known."""
