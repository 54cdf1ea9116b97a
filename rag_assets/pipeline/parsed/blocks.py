"""The records of a parsed document, which is the one form that every file format is read into."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from typing import Any, Literal

from pydantic import BaseModel, Field

from rag_store.records import Attachment, PageBasis
from rag_store.settings import Settings

BlockKind = Literal["heading", "paragraph", "caption", "footnote", "table", "figure"]


class GridCell(BaseModel):
    """A cell of a table. `row` and `col` count from 0 and give its top left position."""

    row: int
    col: int
    text: str
    row_span: int = 1
    col_span: int = 1
    bold: bool = False
    page: int | None = None
    box: list[float] | None = None
    address: str | None = None  # in a spreadsheet, such as Oil!C7


class Grid(BaseModel):
    """The cells of a table, as read from the file."""

    cells: list[GridCell]
    header_rows: int | None = None  # set only if the file itself marks its header rows
    col_edges: list[float] = []  # x positions of the column borders, in a PDF

    @property
    def row_count(self) -> int:
        return max((cell.row + cell.row_span for cell in self.cells), default=0)

    @property
    def col_count(self) -> int:
        return max((cell.col + cell.col_span for cell in self.cells), default=0)

    def rows(self) -> list[list[GridCell]]:
        """Return, for each row, the non-empty cells that begin in it, from left to right."""
        rows: list[list[GridCell]] = [[] for _ in range(self.row_count)]
        for cell in sorted(self.cells, key=lambda cell: cell.col):
            if cell.text:
                rows[cell.row].append(cell)
        return rows


class Block(BaseModel):
    """A heading, paragraph, caption, footnote, table or figure. A figure's `text` is the labels drawn inside it.

    `level` is a heading's depth, lower for an outer one. `line` is set in text and Markdown files, and `box` in a PDF.
    """

    kind: BlockKind
    text: str = ""
    page: int | None = None
    line: int | None = None
    level: int = 0
    page_turns: list[tuple[int, int]] = []  # (offset in text, the page that begins there)
    caption: str | None = None
    caption_page: int | None = None
    title: str | None = None  # a table's own title, which goes into its caption
    grid: Grid | None = None
    box: list[float] | None = None
    turn: int = 0  # degrees clockwise that stand a sideways figure upright
    image: str | None = None  # the picture's name inside an Office file
    contents: list["Block"] = []  # what OCR read in a figure, until that is set beside it
    has_contents: bool = False  # the blocks that follow this figure were read in it


class SourceText(BaseModel):
    """The raw text of a page (or of a whole file that has no pages), and how reading it went."""

    page: int | None
    text: str
    ocr: bool = False
    blank: bool = False
    error: str | None = None
    set_aside: list[str] = []  # what no chunk is to hold: running headers, watermarks, unticked options and so on
    restated: list[str] = []  # text that the file only implies, such as a question with its ticked answer
    ocr_boxes: list[list[float]] = Field(default=[], exclude=True)  # where OCR read words


class Unread(BaseModel):
    """Something that the file holds and no block does, such as "a picture of text"."""

    what: str
    page: int | None = None


class AttachedFile(BaseModel):
    """A file inside another, under the name that it has there."""

    name: str
    data: bytes


class ParsedDocument(BaseModel):
    """A document as blocks in reading order, with the raw text (`source`) to check them against."""

    title: str | None
    page_count: int
    page_basis: PageBasis
    blocks: list[Block]
    source: list[SourceText]
    margins: list[str] = []  # the distinct running headers and footers
    unread: list[Unread] = []
    attachments: list[AttachedFile] = Field(default=[], exclude=True)
    attached: list[Attachment] = []  # those of the attachments that were stored
    readings: list[Any] = Field(default=[], exclude=True)  # Arrow tables of the cells of very large sheets
    parts_read: set[str] = Field(default=set(), exclude=True)  # an Office file's embedded parts that gave something


@dataclass(frozen=True)
class ReadOptions:
    """The options for reading one file. `skip_pages` are PDF pages, counted from 1, that hung or crashed the reader.

    `on_page` is called with the page being worked on (None: no particular page), so that a hang can be traced to it.
    """

    settings: Settings
    skip_pages: Collection[int] = ()
    on_page: Callable[[int | None], None] = field(default=lambda page: None)


WORDS_PER_PAGE = 400


def estimated_pages(text: str) -> int:
    """Return a page count of at least 1, estimated from the number of words in the text."""
    return max(1, round(len(text.split()) / WORDS_PER_PAGE))
