"""The read-only tools that the JSON API and the MCP server both offer."""

from collections.abc import Callable
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field

from rag_query.answers import Agent, Answer, Context
from rag_query.library import Library
from rag_query.retrieval import CONTEXTS
from rag_query.scope import Filters, filters_of, named_documents
from rag_query.wording import jsonable
from rag_store.records import Document, PlacedTable, Record

Day = Annotated[str | None, Field(description="A year, or a day such as 2023-06-15; bounds the incident date.")]


class Scoped(BaseModel):
    model_config = ConfigDict(extra="forbid")

    doc: str | None = Field(default=None, description="A file name, path or doc_id.")
    case: str | None = None
    client: str | None = None
    date_from: Day = None
    date_to: Day = None
    section: str | None = Field(
        default=None, description="Summary, Timeline, Table, Figure, Analysis, Conclusion or Text."
    )

    @property
    def filters(self) -> Filters:
        return filters_of(self.doc, self.case, self.client, self.date_from, self.date_to, self.section)


class Ask(Scoped):
    question: str
    id: str | int | None = None
    agent: Agent | None = None
    explain: bool = False


class Search(Scoped):
    query: str
    limit: int = Field(default=CONTEXTS, ge=1, le=20)


class OfDocument(BaseModel):
    model_config = ConfigDict(extra="forbid")

    doc: str | None = Field(default=None, description="A file name, path or doc_id; all documents if left out.")


class Sql(BaseModel):
    model_config = ConfigDict(extra="forbid")

    query: str


class Rows(Record):
    columns: list[str]
    rows: list[list[Any]]


def ask(library: Library, given: Ask) -> Answer:
    """Answers a question from the reports, citing the page or cell. The status not_found means that they do not say."""
    answer = library.ask(given.question, given.filters, agent=given.agent, explain=given.explain)
    return answer.model_copy(update={"id": given.id})


def search(library: Library, given: Search) -> list[Context]:
    """Lists the passages that best match, without answering."""
    return library.search(given.query, given.filters, given.limit)


def documents(library: Library, given: OfDocument) -> list[Document]:
    """Lists the documents with their status, case, client, incident date and checks."""
    return named_documents(given.doc, library.documents()) if given.doc else library.documents()


def tables(library: Library, given: OfDocument) -> list[PlacedTable]:
    """Lists tables with their captions and cells."""
    return library.tables(given.doc)


def sql(library: Library, given: Sql) -> Rows:
    """Runs one read-only DuckDB SELECT on the catalog: documents, chunks, tables, cells, figures, checks and more."""
    result = library.sql(given.query)
    return Rows(columns=result.columns, rows=jsonable(result.rows))


TOOLS: list[Callable[[Library, Any], Any]] = [ask, search, documents, tables, sql]
