"""The records that make up an answer: its text, citations, contexts and trace."""

from typing import Literal

from rag_store.models.chat import Usage
from rag_store.records import Passage, Record, SectionType

Agent = Literal["summary", "needle", "table"]


class Citation(Record):
    """A quote that supports an answer, with its place in a document."""

    file: str
    doc_id: str
    page: int | None
    locator: str
    quote: str
    table_id: str | None = None
    row: int | None = None
    col: int | None = None
    figure_id: str | None = None
    chunk_id: str | None = None


class Context(Record):
    """A passage that was found for a question, with its ranking score."""

    file: str
    doc_id: str
    chunk_id: str
    pages: list[int]
    locator: str
    section_type: SectionType
    text: str
    score: float

    @classmethod
    def of(cls, passage: Passage, score: float) -> "Context":
        """Return the passage as a context, with its score rounded."""
        return cls(**passage.model_dump(include=set(cls.model_fields)), score=round(score, 3))


class Option(Record):
    """One of the cases or tables that an ambiguous question may mean. To pick it, ask again with its `scope`."""

    label: str
    scope: list[str]
    file: str
    doc_id: str


class Trace(Record):
    """A record of how an answer came about.

    `searched` counts documents. If `firm` is true, only the `likely` documents could answer.
    """

    focus: str
    searched: int
    likely: list[str]
    firm: bool
    exact_terms: list[str]
    follow_ups: list[str]
    scores: dict[str, float]
    route: list[str]
    timings: dict[str, float]
    llm: Usage | None = None


class Answer(Record):
    """The reply to one question. `answer` is its full text, and `value` the short answer, if there is one."""

    id: str | int | None = None
    question: str = ""
    agent: Agent
    status: Literal["answered", "not_found", "ambiguous"]
    answer: str
    value: str | None = None
    confidence: float | None = None  # the probability that `value` is right
    cases: list[str] = []  # the names of the cases that the answer is about
    citations: list[Citation] = []
    closest: list[Citation] = []  # with not_found: places worth a look, which are not an answer
    options: list[Option] = []  # with ambiguous: what to choose from
    contexts: list[Context] = []
    sql: str | None = None
    llm: str | None = None  # the model that wrote the text or the plan, if one did
    from_figure: bool = False  # the model read the value off a picture, so no quote bears it out
    seconds: float = 0.0
    notes: list[str] = []
    scope: list[str] = []  # the cases under discussion, to pass to the next question
    focus: str = ""  # the question as it was understood, without its case, to pass to the next as `previous`
    explain: Trace | None = None
