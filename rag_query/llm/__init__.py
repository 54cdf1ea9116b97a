"""The optional LLM: follow-up questions, and an answer whose every claim is checked against its source."""
