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
from rag_store.workspace.versions import VersionFiles

MOST_ROWS = 40
MOST_BARS = 40
FEWEST_BARS = 3


@dataclass
class TableView:
    """`rows` has None where rows were left out."""

    table: PlacedTable
    rows: list[list[Cell] | None]
    used: set[tuple[int, int]]
    chart: list[Bar] = field(default_factory=list)
    chart_title: str = ""


@dataclass
class Evidence:
    """All that is cited on one page, or in one passage where the format has no pages."""

    document: LiveDocument
    citations: list[tuple[int, Citation]]
    page: int | None
    size: tuple[float, float] | None = None
    boxes: list[Box] = field(default_factory=list)
    headings: list[str] = field(default_factory=list)
    passage: list[tuple[str, bool]] = field(default_factory=list)
    tables: list[TableView] = field(default_factory=list)


def evidence_for(citations: list[Citation], catalog: Catalog) -> list[Evidence]:
    documents = {document.doc_id: document for document in catalog.live.values()}
    groups = defaultdict(list)
    for number, one in enumerate(citations, start=1):
        if one.doc_id in documents:
            groups[one.doc_id, one.page, None if one.page else one.table_id or one.chunk_id].append((number, one))
    return [_filled(Evidence(documents[doc_id], own, page), catalog) for (doc_id, page, _), own in groups.items()]


def _filled(evidence: Evidence, catalog: Catalog) -> Evidence:
    citations = [citation for _, citation in evidence.citations]
    of_cells, of_text = [one for one in citations if one.col is not None], [one for one in citations if one.col is None]
    for table in catalog.tables_by_id({one.table_id or "" for one in of_cells}):
        used = {(one.row or 0, one.col or 0) for one in of_cells if one.table_id == table.table_id}
        evidence.tables.append(table_view(table, used))
        evidence.boxes += [(*cell.box,) for cell in table.cells if (cell.row, cell.col) in used and cell.box]  # type: ignore[misc]
    if evidence.page:
        with suppress(FaultbookError, StopIteration):  # the passage stands in for a page that cannot be shown
            original = VersionFiles(catalog.workspace, evidence.document.version).original
            evidence.size, boxes = size_and_boxes(original, evidence.page, [one.quote for one in of_text])
            evidence.boxes += boxes
    if of_text and not (evidence.size and evidence.boxes):
        for passage in catalog.passages(list(dict.fromkeys(one.chunk_id or "" for one in of_text))):
            evidence.headings = evidence.headings or passage.heading_path
            evidence.passage += marked(f"{passage.text}\n\n", [one.quote for one in of_text])
    return evidence


def marked(text: str, quotes: list[str]) -> list[tuple[str, bool]]:
    """The text in pieces, and whether each is quoted."""
    quoted = {
        place for quote in quotes if (start := text.find(quote)) >= 0 for place in range(start, start + len(quote))
    }
    runs = groupby(enumerate(text), key=lambda one: one[0] in quoted)
    return [("".join(character for _, character in run), is_quoted) for is_quoted, run in runs]


def table_view(table: PlacedTable, used: set[tuple[int, int]]) -> TableView:
    """A long table shows its head and the rows around the cells that were used."""
    by_row: dict[int, list[Cell]] = defaultdict(list)
    for cell in table.cells:
        by_row[cell.row].append(cell)
    near = {row + step for row, _ in used for step in range(-2, 3)} or set(range(MOST_ROWS))
    can_cut = table.row_count > MOST_ROWS and all(
        cell.row_span == 1 for cell in table.cells if cell.row >= table.header_rows
    )
    rows: list[list[Cell] | None] = []
    for row in range(table.row_count):
        if not can_cut or row < table.header_rows or row in near:
            rows.append(by_row[row])
        elif not rows or rows[-1] is not None:
            rows.append(None)
    series, title = _series(table, used)
    names = [(cell.row_label if len({one.col for one in series}) == 1 else cell.col_label) or "" for cell in series]
    chart = bars(
        [
            (name, cell.number or 0, cell.text, (cell.row, cell.col) in used)
            for name, cell in zip(names, series, strict=True)
        ]
    )
    return TableView(table, rows, used, chart, title)


def _series(table: PlacedTable, used: set[tuple[int, int]]) -> tuple[list[Cell], str]:
    """The column, or else the row, of the cells used, if it is numbers of one kind."""
    numbers = [cell for cell in table.cells if cell.role == "data" and cell.number is not None]
    picked = [cell for cell in numbers if (cell.row, cell.col) in used]
    if table.kind != "grid" or not picked:
        return [], ""
    first = picked[-1]
    if len(picked) > 1 and len({cell.row for cell in picked}) == 1:
        series, title = [cell for cell in numbers if cell.row == first.row], first.row_label
    else:
        series, title = [cell for cell in numbers if (cell.col, cell.band) == (first.col, first.band)], first.col_label
    is_a_series = FEWEST_BARS <= len(series) <= MOST_BARS and len({cell.unit for cell in series}) == 1
    return (series, title or "") if is_a_series else ([], "")
