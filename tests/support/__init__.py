"""Helpers, documents and the parts of fixtures that the tiers share."""
