"""The agents that turn retrieved passages into a cited answer."""
