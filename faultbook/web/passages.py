"""A chunk as a reader sees it: headings, paragraphs and table rows in place of Markdown, with the quotes marked."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby, pairwise
from typing import Literal, NamedTuple

from rag_query.answers import Citation
from rag_store.records import Passage, Span

_BAR = re.compile(r"(?<!\\)\|")
_RULE = re.compile(r"^\|(?:-\|)+$\n?", re.MULTILINE)  # the line below a table's header


class Run(NamedTuple):
    """A stretch of text. `number` is that of the citation that marks it, and `opens` says that the mark begins here."""

    text: str
    number: int | None = None
    opens: bool = False


@dataclass
class Block:
    """A heading, a paragraph or a table. Each of its `rows` is a list of cells, and only a table has several."""

    kind: Literal["heading", "prose", "caption", "table"]
    page: int | None
    locator: str
    rows: list[list[list[Run]]] = field(default_factory=list)
    has_header: bool = False


class Mark(NamedTuple):
    """The offsets of a citation's quote in its chunk."""

    start: int
    end: int
    number: int


def marks_in(passage: Passage, citations: Sequence[tuple[int, Citation]]) -> list[Mark]:
    """Return where the numbered citations' quotes stand. Of equal sentences, it is the one at the citation's own place."""
    marks = []
    for number, citation in citations:
        own = (span.start for span in passage.spans if (span.page, span.locator) == (citation.page, citation.locator))
        starts = (passage.text.find(citation.quote, first) for first in (next(own, 0), 0))
        if (start := next((start for start in starts if start >= 0), None)) is not None:
            marks.append(Mark(start, start + len(citation.quote), number))
    return marks


def blocks_of(passage: Passage, marks: Sequence[Mark] = ()) -> list[Block]:
    """Return the passage's blocks in order."""
    blocks: list[Block] = []
    for span in passage.spans:
        if span.kind in ("header", "row"):
            if not blocks or blocks[-1].kind != "table":
                blocks.append(Block("table", span.page, span.locator, has_header=span.kind == "header"))
            blocks[-1].rows.append(
                [_runs(passage.text, *cell, marks, in_table=True) for cell in _cells(passage.text, span)]
            )
        else:
            kind = span.kind if span.kind == "heading" or span.kind == "caption" else "prose"
            blocks.append(Block(kind, span.page, span.locator, [[_runs(passage.text, span.start, span.end, marks)]]))
    _open_each_mark_once(blocks)
    return blocks


def as_plain_text(text: str) -> str:
    """Return text from a chunk with any table rows written as "a · b", for a place too small for a table."""
    lines = _RULE.sub("", text).split("\n")
    return "\n".join(" · ".join(filter(None, _row_texts(line))) if line.startswith("| ") else line for line in lines)


def _row_texts(line: str) -> list[str]:
    return [cell.strip().replace("\\|", "|") for cell in _BAR.split(line)]


def _cells(text: str, span: Span) -> Iterator[tuple[int, int]]:
    """Yield the offsets of each cell of a row or header. A row that was too long for one chunk may lack its outer bars."""
    end = span.start + len(text[span.start : span.end].partition("\n")[0])
    bars = [span.start - 1, *(bar.start() for bar in _BAR.finditer(text, span.start, end)), end]
    yield from ((left + 1, right) for left, right in pairwise(bars) if right > left + 1)


def _runs(text: str, start: int, end: int, marks: Sequence[Mark], *, in_table: bool = False) -> list[Run]:
    """Return the text between two offsets, cut where a mark begins or ends. Where marks overlap, the shorter shows."""
    cuts = sorted({start, end, *(edge for mark in marks for edge in mark[:2] if start < edge < end)})
    shortest_first = sorted(marks, key=lambda mark: mark.end - mark.start)
    return [
        Run(
            text[left:right].replace("\\|", "|") if in_table else text[left:right],
            next((mark.number for mark in shortest_first if mark.start <= left < mark.end), None),
        )
        for left, right in pairwise(cuts)
    ]


def _open_each_mark_once(blocks: list[Block]) -> None:
    opened: set[int | None] = {None}
    for cell in (cell for block in blocks for row in block.rows for cell in row):
        for index, run in enumerate(cell):
            cell[index] = run._replace(opens=run.number not in opened)
            opened.add(run.number)


def in_reading_order(passages: Sequence[Passage]) -> list[tuple[Passage, list[Block]]]:
    """Return a document's blocks in stretches of one chunk each, with each table and figure in its own section.

    Text flows around those, so their chunks come after the whole chunk of text that they stand in.
    """
    placed: list[tuple[Passage, Block]] = []
    for passage in passages:
        own = [(passage, block) for block in blocks_of(passage)]
        position = _place_of_inset(passage, placed) if passage.table_id or passage.figure_id else len(placed)
        placed[position:position] = own
    return [(passage, [block for _, block in pairs]) for passage, pairs in groupby(placed, key=lambda pair: pair[0])]


def _place_of_inset(inset: Passage, placed: list[tuple[Passage, Block]]) -> int:
    """Return the position after the last block of the inset's section that is not on a later page, or else the end."""
    page = min(inset.pages, default=0)
    for index in reversed(range(len(placed))):
        if (block := placed[index][1]).locator == inset.locator and (block.page or 0) <= page:
            return index + 1
    return len(placed)
