"""The Table-QA agent: enumerates typed plans over whole tables, ranks them, and compiles the best to SQL."""

from rag_query.agents.table.agent import table_candidates

__all__ = ["table_candidates"]
