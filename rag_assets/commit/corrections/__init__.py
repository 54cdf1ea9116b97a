"""Applying users' corrections to the records at each commit."""
