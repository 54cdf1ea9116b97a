"""The Table-QA agent: a typed plan over a whole table, compiled to SQL."""

from rag_query.agents.table.agent import answer_table

__all__ = ["answer_table"]
