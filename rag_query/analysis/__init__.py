"""Parsing a question, once, into the `Intent` that every later step works from."""

from rag_query.analysis.intent import Intent, Scope
from rag_query.analysis.parsing import parse_question

__all__ = ["Intent", "Scope", "parse_question"]
