"""The read side: `Library(home).ask(question)`."""

from rag_query.answers import Answer, Citation, Context
from rag_query.library import Library
from rag_query.scope import Filters

__all__ = ["Answer", "Citation", "Context", "Filters", "Library"]
