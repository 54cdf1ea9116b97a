"""The read-only tools that the JSON API and the MCP server both offer."""

from collections.abc import Callable
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field

from rag_assets.keeping import concerns
from rag_assets.keeping.concerns import Concern
from rag_query.answers import Agent, Answer, Context
from rag_query.cases.brief import Brief
from rag_query.cases.comparison import Comparison
from rag_query.cases.precedents import LIMIT, Precedents
from rag_query.cases.record import CaseRecord
from rag_query.cases.register import Register
from rag_query.cases.timeline import Timeline
from rag_query.filters import Filters, filters_of, named_documents
from rag_query.formatting import jsonable
from rag_query.library import Library
from rag_query.progress import OnStep
from rag_query.retrieval.hybrid import CONTEXTS
from rag_store.case_records import Progress
from rag_store.records import Correction, Document, PlacedTable, Record

Day = Annotated[str | None, Field(description="A year, or a day such as 2023-06-15; bounds the incident date.")]


class Scoped(BaseModel):
    """The filters that several tools take."""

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
    """The arguments of `ask`."""

    question: str
    id: str | int | None = None
    agent: Agent | None = None
    explain: bool = False
    scope: list[str] = Field(
        default=[], description="The previous answer's, to stay on its cases, or an option's, to pick it."
    )
    previous: str | None = Field(
        default=None, description="The previous answer's focus, to complete a fragment such as 'And the lowest?'."
    )
    min_confidence: float | None = Field(
        default=None, ge=0, le=1, description="Give no value that is less sure than this."
    )


class Search(Scoped):
    """The arguments of `search`."""

    query: str
    limit: int = Field(default=CONTEXTS, ge=1, le=20)


class OfDocument(BaseModel):
    """The arguments of the tools that list things for one document or for all."""

    model_config = ConfigDict(extra="forbid")

    doc: str | None = Field(default=None, description="A file name, path or doc_id; all documents if left out.")


class Sql(BaseModel):
    """The arguments of `sql`."""

    model_config = ConfigDict(extra="forbid")

    query: str


class Like(Scoped):
    """The arguments of `precedents`."""

    text: str | None = Field(default=None, description="The failure, in a few words.")
    like: str | None = Field(default=None, description="A case or document, in place of a text.")
    limit: int = Field(default=LIMIT, ge=1)


class Compare(BaseModel):
    """The arguments of `compare`."""

    model_config = ConfigDict(extra="forbid")

    cases: list[str] = Field(description="Each a case id, one of its documents, or a description.")
    questions: list[str] = []


class OfCase(BaseModel):
    """The arguments of `timeline` and `brief`."""

    model_config = ConfigDict(extra="forbid")

    case: str = Field(description="A case id, one of its documents, or a description.")


class OfRegister(Scoped):
    """The arguments of `recommendations`."""

    status: Progress | None = None
    owner: str | None = None


class Nothing(BaseModel):
    """The arguments of a tool that takes none."""

    model_config = ConfigDict(extra="forbid")


class Rows(Record):
    """The result of `sql`."""

    columns: list[str]
    rows: list[list[Any]]
    notes: list[str] = []


def ask(library: Library, given: Ask, on_step: OnStep | None = None) -> Answer:
    """Answers a question from the reports, citing the page or cell. With the status not_found, `closest` holds leads and no answer."""
    answer = library.ask(
        given.question,
        given.filters,
        agent=given.agent,
        explain=given.explain,
        scope=given.scope,
        previous=given.previous,
        min_confidence=given.min_confidence,
        on_step=on_step,
    )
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
    """Runs one read-only DuckDB SELECT on the catalog: documents, cases, recommendations, chunks, tables, cells, readings, checks and more."""
    result = library.sql(given.query)
    return Rows(columns=result.columns, rows=jsonable(result.rows), notes=result.notes)


def precedents(library: Library, given: Like) -> Precedents:
    """Ranks the cases that are like a failure, each with its certainty, and lists apart those that ruled it out."""
    return library.precedents(given.text, given.filters, like=given.like, limit=given.limit)


def compare(library: Library, given: Compare) -> Comparison:
    """Sets cases against their component, mode, cause, service life, recommendations and any questions, all cited."""
    return library.compare(given.cases, given.questions)


def timeline(library: Library, given: OfCase) -> Timeline:
    """Lists a case's dated events in order."""
    return library.timeline(given.case)


def facts(library: Library, given: OfDocument) -> list[CaseRecord]:
    """Gives each document's case record: kind, asset, part, modes, cause and more, with quotes and the state of its review."""
    return library.records(given.doc)


def brief(library: Library, given: OfCase) -> Brief:
    """Gives a case in brief, all cited: what happened, the cause, key measurements, recommendations and precedents."""
    found = library.brief(given.case)
    figure = found.figure and found.figure.model_copy(update={"png": None})  # a path on the server is of no use
    return found.model_copy(update={"figure": figure})


def recommendations(library: Library, given: OfRegister) -> Register:
    """Lists recommendations across cases with their status and owner. Those that recur share a group."""
    return library.recommendations(given.filters, status=given.status, owner=given.owner)


def corrections(library: Library, given: OfDocument) -> list[Correction]:
    """Lists what users have put right, with the original value, the author and the time."""
    return library.corrections(given.doc)


def attention(library: Library, given: Nothing) -> list[Concern]:
    """Lists what is wrong or unread in the library and its folders, which may be why an answer is missing."""
    return concerns.attention(library)


TOOLS: list[Callable[[Library, Any], Any]] = [
    ask,
    search,
    documents,
    tables,
    sql,
    precedents,
    compare,
    timeline,
    facts,
    brief,
    recommendations,
    corrections,
    attention,
]
ASKING_TOOLS = (ask, search, sql, precedents)  # the library itself puts these into the audit trail
