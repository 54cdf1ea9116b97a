"""Turning a question into an answer: choosing the agent, and keeping a conversation on its case."""
