"""The Needle agent: finds one fact in a report's running text."""
