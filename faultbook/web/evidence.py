"""Citations as the page shows them: on the report's page, in their passage, and in their table."""

from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from faultbook.web.charts import Bar, bars
from faultbook.web.passages import Block, Run, blocks_of, marks_in
from faultbook.web.pdf_pages import Box, size_and_boxes
from rag_query.answers import Citation
from rag_store.catalog.reader import Catalog
from rag_store.errors import FaultbookError
from rag_store.records import Cell, LiveDocument, PlacedTable
from rag_store.workspace.seals import whole
from rag_store.workspace.versions import VersionFiles

MAX_ROWS = 40
MAX_BARS = 40
MIN_BARS = 3


@dataclass
class TableView:
    """A table as the page shows it. `rows` has None where rows were left out, and `used` holds the cited cells."""

    table: PlacedTable
    rows: list[list[Cell] | None]
    used: set[tuple[int, int]]
    chart: list[Bar] = field(default_factory=list)
    chart_title: str = ""


class Highlight(NamedTuple):
    """The boxes on a page that one citation stands in. One that was not asked for by a citation has no `number`."""

    boxes: list[Box]
    number: int | None = None


@dataclass
class Evidence:
    """All that is cited on one page, or in one table or passage where the format has no pages."""

    document: LiveDocument
    citations: list[tuple[int, Citation]]
    page: int | None
    size: tuple[float, float] | None = None
    highlights: list[Highlight] = field(default_factory=list)
    passage: list[Block] = field(default_factory=list)
    tables: list[TableView] = field(default_factory=list)

    @property
    def unplaced(self) -> list[int]:
        """The numbers of the citations that have no mark of their own, and so lead to the top of the evidence."""
        runs = (run for block in self.passage for row in block.rows for cell in row for run in cell)
        placed = {*(highlight.number for highlight in self.highlights), *(run.number for run in runs)}
        return [number for number, _ in self.citations if number not in placed]


def evidence_for(citations: list[Citation], catalog: Catalog) -> list[Evidence]:
    """Return an answer's citations, numbered from 1, as one Evidence for each page (or pageless table or passage).

    A citation of a document that is no longer live is left out, and the others keep their numbers.
    """
    documents = {document.doc_id: document for document in catalog.live.values()}
    groups = defaultdict(list)
    for number, citation in enumerate(citations, start=1):
        if citation.doc_id in documents:
            groups[
                citation.doc_id, citation.page, None if citation.page else citation.table_id or citation.chunk_id
            ].append((number, citation))
    return [
        _fill_evidence(Evidence(documents[doc_id], numbered, page), catalog)
        for (doc_id, page, _), numbered in groups.items()
    ]


def _fill_evidence(evidence: Evidence, catalog: Catalog) -> Evidence:
    """Fill in the evidence's cited tables, page size and highlights, in place, and return it.

    A quote that has no place on a page is marked in its passage instead.
    """
    of_cells = [(number, citation) for number, citation in evidence.citations if citation.col is not None]
    of_text = [(number, citation) for number, citation in evidence.citations if citation.col is None]
    found: list[Highlight] = []
    for table in catalog.tables_by_id({citation.table_id or "" for _, citation in of_cells}):
        numbers = {
            (cited.row or 0, cited.col or 0): number for number, cited in of_cells if cited.table_id == table.table_id
        }
        evidence.tables.append(table_view(table, set(numbers)))
        found += [
            Highlight(boxes_of([cell]), numbers[cell.row, cell.col])
            for cell in table.cells
            if (cell.row, cell.col) in numbers
        ]
    if evidence.page and evidence.document.page_basis == "physical":
        with suppress(FaultbookError):  # the passage stands in for a page that cannot be shown
            quotes = [citation.quote for _, citation in of_text]
            evidence.size, boxes = size_and_boxes(page_file(evidence.document, catalog), evidence.page, quotes)
            found += [Highlight(own, number) for own, (number, _) in zip(boxes, of_text, strict=True)]
            evidence.highlights = [highlight for highlight in found if highlight.boxes]
    off_page = [(number, citation) for number, citation in of_text if number in evidence.unplaced]
    for passage in catalog.passages(list(dict.fromkeys(citation.chunk_id or "" for _, citation in off_page))):
        own = [(number, citation) for number, citation in off_page if citation.chunk_id == passage.chunk_id]
        evidence.passage += _cited_sections(blocks_of(passage, marks_in(passage, own)), own)
    return evidence


def _cited_sections(blocks: list[Block], citations: list[tuple[int, Citation]]) -> list[Block]:
    """Return the blocks of the sections that are cited, since a chunk may hold several. Each is under its own heading."""
    locators = {citation.locator for _, citation in citations}
    has_headings = any(block.kind == "heading" for block in blocks)
    cited = [block for block in blocks if not has_headings or block.locator in locators] or blocks
    is_headed = not cited or cited[0].kind == "heading"
    return (
        cited if is_headed else [Block("heading", cited[0].page, cited[0].locator, [[[Run(cited[0].locator)]]]), *cited]
    )


def page_file(document: LiveDocument, catalog: Catalog) -> Path:
    """Return the stored file that the document's pages are drawn from."""
    files = VersionFiles(catalog.workspace, document.version)
    return whole(files, files.readable)


def boxes_of(cells: list[Cell]) -> list[Box]:
    return [(cell.box[0], cell.box[1], cell.box[2], cell.box[3]) for cell in cells if cell.box]


def table_view(table: PlacedTable, used: set[tuple[int, int]]) -> TableView:
    """Return the view of a table, given the cited cells as (row, column), with a chart of their series if any.

    A table of more than MAX_ROWS rows shows only its header and the rows around those cells, or its first rows if none
    is cited. It stays whole if a cell in its body spans rows.
    """
    by_row: dict[int, list[Cell]] = defaultdict(list)
    for cell in table.cells:
        by_row[cell.row].append(cell)
    near = {row + step for row, _ in used for step in range(-2, 3)} or set(range(MAX_ROWS))
    can_cut = table.row_count > MAX_ROWS and all(
        cell.row_span == 1 for cell in table.cells if cell.row >= table.header_rows
    )
    rows: list[list[Cell] | None] = []
    for row in range(table.row_count):
        if not can_cut or row < table.header_rows or row in near:
            rows.append(by_row[row])
        elif not rows or rows[-1] is not None:
            rows.append(None)
    series, title = _chart_series(table, used)
    names = [(cell.row_label if len({other.col for other in series}) == 1 else cell.col_label) or "" for cell in series]
    chart = bars(
        [
            (name, cell.number or 0, cell.text, (cell.row, cell.col) in used)
            for name, cell in zip(names, series, strict=True)
        ]
    )
    return TableView(table, rows, used, chart, title)


def _chart_series(table: PlacedTable, used: set[tuple[int, int]]) -> tuple[list[Cell], str]:
    """Return the cells and title of the used cells' column, or of their row if several lie in one row.

    Return no cells unless they are numbers in one unit, and neither too few nor too many to chart.
    """
    numbers = [cell for cell in table.cells if cell.role == "data" and cell.number is not None]
    used_numbers = [cell for cell in numbers if (cell.row, cell.col) in used]
    if table.kind != "grid" or not used_numbers:
        return [], ""
    anchor = used_numbers[-1]
    if len(used_numbers) > 1 and len({cell.row for cell in used_numbers}) == 1:
        series, title = [cell for cell in numbers if cell.row == anchor.row], anchor.row_label
    else:
        series, title = (
            [cell for cell in numbers if (cell.col, cell.band) == (anchor.col, anchor.band)],
            anchor.col_label,
        )
    is_a_series = MIN_BARS <= len(series) <= MAX_BARS and len({cell.unit for cell in series}) == 1
    return (series, title or "") if is_a_series else ([], "")
