"""Storing users' corrections, and applying them to the records at each commit."""
