"""The commands that only read."""

from rag_query.cli.ask import ask, search
from rag_query.cli.cases import compare, precedents, timeline
from rag_query.cli.chat import chat
from rag_query.cli.listings import chunks, docs, figures, sql, tables
from rag_query.cli.serve import mcp, serve
from rag_query.cli.show import show

COMMANDS = [ask, chat, search, precedents, compare, timeline, docs, show, chunks, tables, figures, sql, serve, mcp]
