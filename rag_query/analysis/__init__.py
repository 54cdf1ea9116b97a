"""What a question is about and what it asks for."""

from rag_query.analysis.query import Query, analyse

__all__ = ["Query", "analyse"]
