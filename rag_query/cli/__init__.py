"""The commands that only read."""

from rag_query.cli.ask import ask, search
from rag_query.cli.listings import chunks, docs, figures, sql, tables

COMMANDS = [ask, search, docs, chunks, tables, figures, sql]
