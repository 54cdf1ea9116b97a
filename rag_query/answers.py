"""What a question gets back."""

from typing import Literal

from rag_store.records import Passage, Record, SectionType

Agent = Literal["summary", "needle", "table"]


class Citation(Record):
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
        return cls(**passage.model_dump(include=set(cls.model_fields)), score=round(score, 3))


class Trace(Record):
    """How an answer came about. `searched` counts documents; if `firm`, only the `likely` ones could answer."""

    focus: str
    searched: int
    likely: list[str]
    firm: bool
    exact_terms: list[str]
    follow_ups: list[str]
    scores: dict[str, float]
    route: list[str]
    timings: dict[str, float]


class Answer(Record):
    id: str | int | None = None
    question: str = ""
    agent: Agent
    status: Literal["answered", "not_found", "ambiguous"]
    answer: str
    value: str | None = None
    citations: list[Citation] = []
    contexts: list[Context] = []
    sql: str | None = None
    seconds: float = 0.0
    notes: list[str] = []
    scope: list[str] = []  # the cases under discussion, to pass to the next question
    explain: Trace | None = None
