"""Citations as the page shows them: on the report's page, in their passage, and in their table."""

from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import groupby

from faultbook.web.charts import Bar, bars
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


@dataclass
class Evidence:
    """All that is cited on one page, or in one table or passage where the format has no pages."""

    document: LiveDocument
    citations: list[tuple[int, Citation]]
    page: int | None
    size: tuple[float, float] | None = None
    boxes: list[Box] = field(default_factory=list)
    headings: list[str] = field(default_factory=list)
    passage: list[tuple[str, bool]] = field(default_factory=list)
    tables: list[TableView] = field(default_factory=list)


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
    """Fill in the evidence's cited tables, page size and highlight boxes, in place, and return it.

    The passages of quoted text are added, with the quotes marked, only if there is no page to show or no box on it.
    """
    citations = [citation for _, citation in evidence.citations]
    cell_citations, text_citations = (
        [citation for citation in citations if citation.col is not None],
        [citation for citation in citations if citation.col is None],
    )
    for table in catalog.tables_by_id({citation.table_id or "" for citation in cell_citations}):
        used = {
            (citation.row or 0, citation.col or 0) for citation in cell_citations if citation.table_id == table.table_id
        }
        evidence.tables.append(table_view(table, used))
        evidence.boxes += [(*cell.box,) for cell in table.cells if (cell.row, cell.col) in used and cell.box]  # type: ignore[misc]
    if evidence.page and evidence.document.page_basis == "physical":
        with suppress(FaultbookError):  # the passage stands in for a page that cannot be shown
            files = VersionFiles(catalog.workspace, evidence.document.version)
            pdf = whole(files, files.readable)
            evidence.size, boxes = size_and_boxes(pdf, evidence.page, [citation.quote for citation in text_citations])
            evidence.boxes += boxes
    if text_citations and not (evidence.size and evidence.boxes):
        for passage in catalog.passages(list(dict.fromkeys(citation.chunk_id or "" for citation in text_citations))):
            evidence.headings = evidence.headings or passage.heading_path
            evidence.passage += marked(f"{passage.text}\n\n", [citation.quote for citation in text_citations])
    return evidence


def marked(text: str, quotes: list[str]) -> list[tuple[str, bool]]:
    """Return the text in pieces, each with whether it is part of a quote."""
    quoted = {
        offset for quote in quotes if (start := text.find(quote)) >= 0 for offset in range(start, start + len(quote))
    }
    runs = groupby(enumerate(text), key=lambda pair: pair[0] in quoted)
    return [("".join(character for _, character in run), is_quoted) for is_quoted, run in runs]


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
