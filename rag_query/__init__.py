"""Reads a workspace and answers questions about it: `Library(home).ask(question)`."""

from rag_query.answers import Answer, Citation, Context
from rag_query.filters import Filters
from rag_query.library import Library

__all__ = ["Answer", "Citation", "Context", "Filters", "Library"]
