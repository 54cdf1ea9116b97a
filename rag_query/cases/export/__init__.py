"""Writes a comparison, a brief or the register as a file to send."""
