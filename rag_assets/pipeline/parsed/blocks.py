"""The records of a parsed document, which is the one form that every file format is read into."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from typing import Literal

from pydantic import BaseModel

from rag_store.records import PageBasis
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
    grid: Grid | None = None
    box: list[float] | None = None
    turn: int = 0  # degrees clockwise that stand a sideways figure upright
    image: str | None = None  # the picture's name inside a Word file


class SourceText(BaseModel):
    """The raw text of a page (or of a whole file that has no pages), and how reading it went."""

    page: int | None
    text: str
    ocr: bool = False
    blank: bool = False
    error: str | None = None
    set_aside: list[str] = []  # running headers and footers and repeated table headers, which no chunk holds


class ParsedDocument(BaseModel):
    """A document as blocks in reading order, with the raw text (`source`) to check them against."""

    title: str | None
    page_count: int
    page_basis: PageBasis
    blocks: list[Block]
    source: list[SourceText]
    margins: list[str] = []  # the distinct running headers and footers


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
