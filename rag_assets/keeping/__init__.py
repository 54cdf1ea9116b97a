"""Keeping a library without a terminal: what is waiting or wrong, and the deeds that put it right."""
