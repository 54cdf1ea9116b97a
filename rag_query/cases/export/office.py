"""Writes a comparison as a Word document or an Excel workbook, and the register as a workbook."""

import io
from datetime import UTC, datetime
from typing import Any

import docx
import openpyxl
from docx.enum.section import WD_ORIENT
from docx.oxml import OxmlElement
from docx.shared import Cm, Pt
from openpyxl.styles import Alignment, Font, PatternFill
from openpyxl.utils import get_column_letter

from rag_query.cases.comparison import Comparison
from rag_query.cases.export.sheet import LEGEND, TITLE, printable, sheet_of, source_line
from rag_query.cases.findings import KIND_NAMES
from rag_query.cases.register import Register
from rag_query.formatting import place_of

PAGE_CM, MARGIN_CM = (29.7, 21.0), 1.8
COLUMNS_PER_GRID = 4  # beside the case's own; with more, Word has to break words
MAX_CELL_CHARACTERS = 32_767  # Excel's limit
_RECOMMENDATIONS = KIND_NAMES["recommendation"]


def _relative_width(column: str) -> float:
    """Return the relative width of the column with this name."""
    return {KIND_NAMES["cause"]: 2.6, _RECOMMENDATIONS: 4.0, KIND_NAMES["service_life"]: 0.8, "Case": 1.3}.get(
        column, 1.1
    )


def new_document(title: str, width_cm: float, height_cm: float) -> Any:
    """Return an empty Word document with this title and page size."""
    document = docx.Document()
    properties, page = document.core_properties, document.sections[0]
    properties.title, properties.author, properties.comments = title[:255], "", ""
    properties.created = properties.modified = datetime.now(UTC)
    page.orientation = WD_ORIENT.LANDSCAPE if width_cm > height_cm else WD_ORIENT.PORTRAIT
    page.page_width, page.page_height = Cm(width_cm), Cm(height_cm)
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Cm(MARGIN_CM)
    normal: Any = document.styles["Normal"]
    normal.font.name, normal.font.size, normal.paragraph_format.space_after = "Calibri", Pt(9.5), Pt(4)
    return document


def to_docx(comparison: Comparison) -> bytes:
    """Return the comparison as a Word document. Recommendations can run to pages, so they come after the grid."""
    sheet, document = sheet_of(comparison), new_document(TITLE, *PAGE_CM)
    document.add_heading(TITLE, 0)
    document.add_paragraph(LEGEND)
    recommendations_column = sheet.header.index(_RECOMMENDATIONS)
    rows = [[[name] for name in sheet.header], *sheet.rows]
    columns = [column for column in range(1, len(sheet.header)) if column != recommendations_column]
    for first in range(0, len(columns), COLUMNS_PER_GRID):
        _add_grid(
            document, [[row[column] for column in (0, *columns[first : first + COLUMNS_PER_GRID])] for row in rows]
        )
        document.add_paragraph()  # Word joins tables that touch
    document.add_heading(_RECOMMENDATIONS, 1)
    for row in sheet.rows:
        document.add_heading(", ".join(row[0][:2]), 2)
        for line in row[recommendations_column]:
            document.add_paragraph(line, "List Bullet")
    sources = [f"[{number}] {source_line(citation)}" for number, citation in enumerate(sheet.sources, start=1)]
    for heading, lines in (("Notes", sheet.notes), ("Sources", sources)):
        if lines:
            document.add_heading(heading, 1)
        for line in lines:
            document.add_paragraph(line)
    document.save(buffer := io.BytesIO())
    return buffer.getvalue()


def _add_grid(document: Any, rows: list[list[list[str]]]) -> None:
    """Add the rows as a table, with the header row and each case's name in bold. Each cell is a list of lines."""
    shares = [_relative_width(cell[0]) for cell in rows[0]]
    widths = [Cm((PAGE_CM[0] - 2 * MARGIN_CM) * share / sum(shares)) for share in shares]
    table = document.add_table(0, len(shares), "Light List Accent 1")
    table.autofit = False
    for column, width in zip(table.columns, widths, strict=True):
        column.width = width
    for row_number, cells in enumerate(rows):
        row = table.add_row()
        # python-docx has no property for a row that stays on one page, or for one that repeats on each.
        row._tr.get_or_add_trPr().extend(
            OxmlElement(tag) for tag in ("w:cantSplit", "w:tblHeader")[: 2 - bool(row_number)]
        )
        for column_number, (cell, lines) in enumerate(zip(row.cells, cells, strict=True)):
            for line_number, line in enumerate(lines):
                paragraph = cell.add_paragraph() if line_number else cell.paragraphs[0]
                paragraph.add_run(line).bold = not row_number or not (column_number or line_number)


def to_xlsx(comparison: Comparison) -> bytes:
    """Return the comparison as an Excel workbook, with sheets for the grid, the sources and the notes."""
    sheet, book = sheet_of(comparison), openpyxl.Workbook()
    book.remove(book.active)
    book.properties.creator, book.properties.title = None, TITLE
    grid = [sheet.header, *(["\n".join(cell) for cell in row] for row in sheet.rows)]
    _add_sheet(book, "Comparison", grid, [24 * _relative_width(name) for name in sheet.header])
    sources = [
        [number, citation.file, citation.page, citation.locator, citation.quote]
        for number, citation in enumerate(sheet.sources, start=1)
    ]
    _add_sheet(book, "Sources", [["Number", "File", "Page", "Section", "Quote"], *sources], [9, 34, 7, 34, 100])
    _add_sheet(book, "Notes", [[note] for note in ("Notes", LEGEND, *sheet.notes)], [140])
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


def register_to_xlsx(register: Register) -> bytes:
    """Return the register of recommendations as an Excel workbook, with a filter on each column."""
    book = openpyxl.Workbook()
    book.remove(book.active)
    book.properties.creator, book.properties.title = None, "Register of recommendations"
    widths = {
        "Id": 13, "Group": 9, "Cases in group": 10, "Case": 18, "Record": 12, "Client": 12, "Incident date": 12,
        "Number": 10, "Addressee": 22, "Recommendation": 70, "Status": 12, "Owner": 16, "Note": 30, "Source": 40,
    }  # fmt: skip
    rows = [
        [
            *(row.recommendation_id, row.group, row.recurs, row.name, row.review, row.client_id, row.incident_date),
            *(row.label, row.addressee, row.text, row.status.replace("_", " "), row.owner, row.note),
            "\n".join([*map(place_of, row.citations), *row.notes]),
        ]
        for row in register.recommendations
    ]
    _add_sheet(book, "Recommendations", [list(widths), *rows], list(widths.values()))
    book.active.auto_filter.ref = book.active.dimensions
    if register.notes:
        _add_sheet(book, "Notes", [[note] for note in ("Notes", *register.notes)], [140])
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


def _add_sheet(book: Any, name: str, rows: list[list[Any]], widths: list[float]) -> None:
    """Add a worksheet with these rows and column widths. The first row is its header."""
    sheet = book.create_sheet(name)
    for row_number, row in enumerate(rows, start=1):
        for column_number, value in enumerate(row, start=1):
            cell = sheet.cell(
                row_number, column_number, printable(value)[:MAX_CELL_CHARACTERS] if isinstance(value, str) else value
            )
            cell.alignment = Alignment(wrap_text=True, vertical="top")
            if isinstance(value, str):
                cell.data_type = "s"  # otherwise a report's "=..." would be a formula
            if row_number == 1:
                cell.font, cell.fill = Font(bold=True, color="FFFFFF"), PatternFill("solid", fgColor="1D5C8F")
    for column_number, width in enumerate(widths, start=1):
        sheet.column_dimensions[get_column_letter(column_number)].width = width
    sheet.freeze_panes, sheet.print_title_rows = "B2", "1:1"
    sheet.page_setup.orientation, sheet.page_setup.fitToHeight = "landscape", 0
    sheet.sheet_properties.pageSetUpPr = openpyxl.worksheet.properties.PageSetupProperties(fitToPage=True)
