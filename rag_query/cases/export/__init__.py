"""Writes a comparison of cases as a file to send."""
