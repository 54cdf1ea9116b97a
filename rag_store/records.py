"""The stored records. Each class is one row of a Parquet file or of the catalog; docs/catalog.md explains the fields.

A field added later needs a default, so that files written before it still load.
"""

from collections.abc import Iterable
from datetime import date, datetime
from typing import Literal

from pydantic import BaseModel, ConfigDict

SectionType = Literal["Summary", "Timeline", "Table", "Figure", "Analysis", "Conclusion", "Text"]
Matter = Literal["body", "contents", "references"]
Status = Literal["indexed", "failed", "blocked", "duplicate", "removed"]
CellRole = Literal["header", "band", "label", "data"]
SpanKind = Literal["prose", "heading", "caption", "labels", "header", "row"]
TermPlace = Literal["title", "field", "front", "body"]
PageBasis = Literal["physical", "stored", "estimated", "slides"]
FactKind = Literal[
    "kind", "title", "asset", "model", "operator", "material", "component", "mode", "cause", "contributing_cause",
    "service_life", "recommendation",
]  # fmt: skip
DocumentKind = Literal["investigation", "lab_note", "paper", "other"]
FAILURE_KINDS: tuple[DocumentKind, ...] = ("investigation", "lab_note")  # only these tell of a case
Certainty = Literal["confirmed", "likely", "ruled_out", "mentioned"]
FOUND_CERTAINTIES: tuple[Certainty, ...] = ("confirmed", "likely")  # the report puts the mode forward as what happened
ADVICE = ("min_pages", "mean_tokens", "summary_share", "structure")
CaseField = Literal["case_id", "client_id", "incident_date"]
FILE_FIELDS = ("doc_id", "root", "file", "sha256", "stamp", "flagged", "attached_to")  # known without reading a file
ClientBasis = Literal["given", "guessed", "none"]


class Record(BaseModel):
    """The base class of all records, which are immutable."""

    model_config = ConfigDict(frozen=True)


class Span(Record):
    """A stretch of a chunk's text and the place that it came from."""

    start: int
    end: int
    page: int | None
    locator: str
    kind: SpanKind = "prose"
    row: int | None = None


class AmountRange(Record):
    """The lowest and the highest number that a chunk gives in one unit."""

    unit: str
    low: float
    high: float


class Chunk(Record):
    """A piece of a document that is searched and cited: running text, a part of a table, or a figure."""

    chunk_id: str
    version: str
    ordinal: int
    pages: list[int]
    locator: str
    section_type: SectionType
    heading_path: list[str]
    matter: Matter
    text: str
    summary: str
    keywords: list[str]
    tokens: int
    spans: list[Span]
    table_id: str | None = None
    figure_id: str | None = None
    first_row: int | None = None
    last_row: int | None = None
    column_names: list[str] = []
    entities: list[str] = []
    incident_types: list[str] = []
    amounts: list[AmountRange] = []

    def context(self, title: str | None) -> str:
        """Return the document's shortened title and the chunk's nearest heading, to be read before its text."""
        short_title = " ".join((title or "").split()[:20])
        return ". ".join(dict.fromkeys(filter(None, [short_title, *self.heading_path[-1:]])))


class Cell(Record):
    """A table cell, with the labels that it stands under and the quantity parsed from its text."""

    table_id: str
    version: str
    row: int
    col: int
    row_span: int
    col_span: int
    text: str
    role: CellRole
    record: int | None = None
    row_label: str | None = None
    col_label: str | None = None
    band: str | None = None
    number: float | None = None
    unit: str | None = None
    comparator: str | None = None
    low: float | None = None
    high: float | None = None
    base_number: float | None = None
    base_unit: str | None = None
    page: int | None = None
    box: list[float] | None = None
    correction: int | None = None
    printed: str | None = None
    address: str | None = None  # in a spreadsheet, such as Oil!C7


class Reading(Record):
    """A cell of a sheet that is too large to embed. `row` and `col` are the sheet's own, counted from 1."""

    version: str
    sheet: str
    row: int
    col: int
    col_label: str
    text: str
    number: float | None = None


class Table(Record):
    """A table's caption, shape and place. `csv` and `markdown` are the paths of its files."""

    table_id: str
    version: str
    ordinal: int
    pages: list[int]
    locator: str
    label: str | None
    caption: str | None
    summary: str
    kind: Literal["grid", "form"]
    row_count: int
    col_count: int
    header_rows: int
    column_names: list[str]
    csv: str
    markdown: str
    problems: list[str] = []


class Figure(Record):
    """A figure's caption and place. `mentions` are the sentences that refer to it, and `png` is a path."""

    figure_id: str
    version: str
    ordinal: int
    page: int | None
    locator: str
    label: str | None
    caption: str | None
    mentions: list[str]
    box: list[float] | None
    png: str | None


class Fact(Record):
    """A finding of a report, such as a failure mode or a cause.

    `start` and `end` are offsets in its chunk's text. Only the document's kind and title, and a fact that a user gave,
    may lack a quote.
    """

    version: str
    ordinal: int
    kind: FactKind
    value: str
    certainty: Certainty | None = None
    qualifier: str | None = None
    number: float | None = None
    unit: str | None = None
    quote: str | None = None
    page: int | None = None
    locator: str | None = None
    chunk_id: str | None = None
    start: int | None = None
    end: int | None = None
    correction: int | None = None
    confidence: float | None = None  # the probability that it is right; a user's fact has none
    label: str | None = None  # a recommendation's number, as printed
    addressee: str | None = None
    llm: str | None = None  # the model that found it, if one did
    extracted: str | None = None  # of a user's fact: the value that it took the place of


class SourcePage(Record):
    """A page's text straight from the file, before any layout work. Chunks and quotes are checked against it."""

    version: str
    page: int | None
    text: str
    ocr: bool = False


class Term(Record):
    """A search term of a version and how prominent it is, used to tell which report a question describes."""

    version: str
    term: str
    chunks: int
    place: TermPlace
    capitalised: float | None = None  # the share of its uses that begin with a capital, which marks a name


class Entry(Record):
    """An index entry, which covers one embedder-sized window of a chunk."""

    entry_id: str
    chunk_id: str
    version: str
    terms: str
    vector: list[float]
    pages: list[int]
    locator: str
    section_type: SectionType
    table_id: str | None = None
    figure_id: str | None = None
    keywords: list[str] = []
    entities: list[str] = []
    incident_types: list[str] = []


class Check(Record):
    """The result of one quality check on a document. A `blocking` check blocks the document if it fails."""

    name: str
    passed: bool
    detail: str
    blocking: bool = False
    pages: list[int] = []
    value: float | None = None

    @property
    def is_advice(self) -> bool:
        """Whether the check is about a report's length or structure, so that failing it changes no answer."""
        return self.name in ADVICE and not self.blocking


class CaseFields(Record):
    """A document's case id, client and incident date, as one source gives them: flags, cases.csv or the report."""

    case_id: str | None = None
    client_id: str | None = None
    incident_date: date | None = None


class Attachment(Record):
    """A file inside another. Its `name` is unique there, and `size` is in bytes."""

    name: str
    sha256: str
    size: int


class Profile(Record):
    """The facts about a version as a whole: its title, page count, stated case and incident types."""

    title: str | None = None
    pages: int | None = None
    page_basis: PageBasis | None = None
    stated: CaseFields = CaseFields()
    stated_ids: list[str] = []
    ambiguous_date: str | None = None
    attachments: list[Attachment] = []
    incident_types: list[str] = []
    read_by: str | None = None  # the LLM whose record of the version is in use


class Document(Profile):
    """A source file in the library, with its status, its current version and its case."""

    doc_id: str
    root: str
    file: str
    status: Status
    reason: str | None = None
    version: str | None = None
    duplicate_of: str | None = None
    attached_to: str | None = None  # the doc_id of the file on disk that holds this one
    sha256: str | None = None
    stamp: str | None = None
    run_id: str | None = None
    attempted: str | None = None
    entries: int = 0
    rebuilds: int = 0
    twin: int = 0  # sets it apart from other clients' files with the same bytes, each of which has its own version
    case_id: str | None = None
    client_id: str | None = None
    client_basis: ClientBasis = "guessed"  # only a client that a person has given grants anybody the document
    incident_date: date | None = None
    case_key: str | None = None
    aliases: list[str] = []
    flagged: CaseFields = CaseFields()
    listed: CaseFields = CaseFields()
    checks: list[Check] = []

    @property
    def case(self) -> str:
        """Return the key of its case. A document without a case id is a case by itself, with its attachments."""
        return self.case_key or self.attached_to or self.doc_id

    def unread(self, reason: str) -> "Document":
        """Return the row of the same file without anything that came from reading it."""
        kept = {*FILE_FIELDS, "rebuilds", "twin", "listed"}
        return Document(**self.model_dump(include=kept), status="failed", reason=reason)

    def as_removed(self) -> "Document":
        """Return the row that keeps the file out of the library."""
        return Document(**self.model_dump(include=set(FILE_FIELDS)), status="removed")

    @property
    def given_client(self) -> str | None:
        """Return the client that a flag or a cases.csv gives this very file."""
        return self.flagged.client_id or self.listed.client_id

    @property
    def corrected_client(self) -> str | None:
        """Return the client of a file on disk, if a correction has put that in place of the given one."""
        is_corrected = self.client_basis == "given" and not self.attached_to and self.client_id != self.given_client
        return self.client_id if is_corrected else None

    @property
    def concerns(self) -> list[Check]:
        """Return the failed checks that may change an answer."""
        return [check for check in self.checks if not check.passed and not check.is_advice]


class LiveDocument(Document):
    """A document that has a version, and so answers questions."""

    version: str


class Event(Record):
    """A change to a document, at the commit that made it live."""

    doc_id: str
    file: str
    committed: datetime
    change: Literal["added", "updated", "renamed", "failed", "blocked", "duplicate"]
    version: str | None
    sha256: str | None
    reason: str | None
    run_id: str | None
    former_id: str | None = None  # its doc_id until then, if it was renamed


class Anchored(Record):
    """Something that a person did to a document. It follows `last_sha256` through a rename, and `doc_id` through an edit."""

    doc_id: str
    file: str
    last_sha256: str
    author: str
    made: datetime


class Correction(Anchored):
    """A user's correction of a case field, a fact or a table cell.

    `sha256` is the hash of the file that it was made or confirmed on. A fact's correction takes the place of the one
    fact whose value is `item`, or `adds` one, or else stands for all of its kind. `in_use` and `review` are worked out
    afresh at each commit.
    """

    correction: int
    sha256: str
    field: CaseField | FactKind | Literal["cell"]
    original: str | None
    value: str
    note: str | None = None
    certainty: Certainty | None = None
    quote: str | None = None
    table_ordinal: int | None = None
    row: int | None = None
    col: int | None = None
    row_label: str | None = None
    col_label: str | None = None
    in_use: bool = True
    review: str | None = None
    item: str | None = None
    adds: bool = False
    replaces: list[int] = []  # the earlier corrections of the same thing, which apply again if this one is undone
    first_value: str | None = None  # of a user's own fact that has been edited: how it was first worded
    undone: datetime | None = None
    undone_by: str | None = None


class StageRun(Record):
    """The run in which a stage made its part of a version. `settings`, `counts` and `tools` are JSON objects."""

    version: str
    stage: str
    code_version: str
    settings: str
    counts: str
    started: datetime
    seconds: float
    check_names: list[str]
    run_id: str
    tools: str | None = None  # the version of each package and model that it used


class Root(Record):
    """A source folder. It is `whole` if the folder was ingested, and not only single files in it."""

    name: str
    path: str
    whole: bool


class Placed(Record):
    """The fields that say which document a version's row currently belongs to."""

    doc_id: str
    file: str


class Passage(Chunk, Placed):
    """A chunk with its document and that document's case."""

    case_id: str | None = None
    client_id: str | None = None
    incident_date: date | None = None


class PlacedTable(Table, Placed):
    """A table with its document and its cells."""

    cells: list[Cell] = []


class PlacedFigure(Figure, Placed):
    """A figure with its document."""


class PlacedFact(Fact, Placed):
    """A fact with its document."""


def versions_of(documents: Iterable[Document]) -> list[str]:
    """Return the versions of those documents that have one."""
    return [document.version for document in documents if document.version]
