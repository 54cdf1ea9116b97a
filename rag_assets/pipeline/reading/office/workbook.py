"""Read an Excel workbook, with the values that Excel last stored for its formulas."""

import re
import warnings
from collections.abc import Iterator
from typing import Any

import openpyxl
from openpyxl.cell.rich_text import CellRichText
from openpyxl.utils import range_boundaries

from rag_assets.pipeline.parsed.blocks import ParsedDocument, ReadOptions, Unread
from rag_assets.pipeline.parsed.characters import one_line, with_superscript
from rag_assets.pipeline.reading.limits import check_cells
from rag_assets.pipeline.reading.office.package import Package, open_package
from rag_assets.pipeline.reading.sheets.document import document_of
from rag_assets.pipeline.reading.sheets.layout import Position, Sheet
from rag_assets.pipeline.reading.sheets.readings import MAX_EMBEDDED_CELLS
from rag_assets.pipeline.reading.sheets.values import shown
from rag_store.language.text import counted

ROWS_PER_REPORT = 10_000
_MERGE = re.compile(rb'<(?:\w+:)?mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')
_NO_STORED_VALUE = re.compile(rb"</f>(?:<v ?/>|<v></v>)?</c>")
_EMPTY_TEXT = re.compile(rb't="str"[^<]*<f[^<]*</f>(?:<v ?/>|<v></v>)</c>')


def read_workbook(data: bytes, options: ReadOptions) -> ParsedDocument:
    """Return the workbook's visible sheets as a parsed document, or raise UnreadableFile."""
    with open_package(data, "Excel", options.settings) as package, warnings.catch_warnings(action="ignore"):
        links = package.links(package.main)
        parts = {
            sheet.get("name"): links[key].target
            for sheet in package.xml(package.main).iterfind("{*}sheets/{*}sheet")
            for name, key in sheet.attrib.items()
            if name.endswith("}id")
        }
        counts = (package.archive.read(part).count(b"c>") for part in parts.values())
        check_cells(sum(counts), options.settings)
        # The other mode takes a kilobyte of memory for each cell. This one leaves merges and comments to us.
        workbook = openpyxl.load_workbook(package.file, read_only=True, data_only=True, rich_text=True)
        unread: list[Unread] = []
        sheets = []
        for worksheet in workbook.worksheets:
            part = parts[worksheet.title]
            if worksheet.sheet_state != "visible":
                unread.append(Unread(what=f"the hidden sheet “{worksheet.title}”"))
                continue
            content = package.archive.read(part)
            sheet = _sheet(worksheet, content, options)
            sheets.append((sheet, [*_comments(package, part), *_text_boxes(package, part)]))
            unread += [Unread(what=f"{what} on the sheet “{sheet.name}”") for what in _unread(package, part, content)]
        return document_of(sheets, unread)


def _sheet(worksheet: Any, content: bytes, options: ReadOptions) -> Sheet:
    """Return the worksheet's texts. `content` is its XML."""
    worksheet.reset_dimensions()  # some programs store a wrong size, which would cut the sheet short
    sheet, cells = Sheet(one_line(worksheet.title), [], _merges(content)), 0
    for r, row in enumerate(worksheet.iter_rows()):
        texts = [_cell_text(cell) for cell in row]
        while texts and not texts[-1]:
            texts.pop()
        sheet.rows.append(texts)
        if cells < MAX_EMBEDDED_CELLS:
            sheet.bold |= {(r, c) for c, text in enumerate(texts) if text and row[c].font and row[c].font.b}
        cells += len(texts)
        if r % ROWS_PER_REPORT == 0:
            check_cells(cells, options.settings)
            options.on_page(None)
    return sheet


def _cell_text(cell: Any) -> str:
    """Return the cell's value as text, without what is struck out."""
    if (value := cell.value) is None:
        return ""
    is_struck = cell.has_style and cell.font.strike
    if not isinstance(value, CellRichText):
        return "" if is_struck else one_line(value) if isinstance(value, str) else shown(value, cell.number_format)
    text = ""
    for run in value:
        if isinstance(run, str):  # it has the cell's own font
            text += "" if is_struck else run
        elif not run.font.strike:
            text = with_superscript(text, run.text) if run.font.vertAlign == "superscript" else text + run.text
    return one_line(text)


def _merges(content: bytes) -> dict[Position, Position]:
    ranges = (
        range_boundaries(match.decode()) for match in _MERGE.findall(content, max(0, content.rfind(b"sheetData>")))
    )
    return {(top - 1, left - 1): (bottom - top + 1, right - left + 1) for left, top, right, bottom in ranges}


def _comments(package: Package, part: str) -> Iterator[str]:
    for comments in map(package.xml, package.linked(part, "comments")):
        for comment in comments.iter("{*}comment"):
            yield one_line(
                f"Comment on cell {comment.get('ref')}: {''.join(text.text or '' for text in comment.iter('{*}t'))}"
            )


def _text_boxes(package: Package, part: str) -> Iterator[str]:
    for drawing in map(package.xml, package.linked(part, "drawing")):
        texts = (one_line("".join(text.text or "" for text in line.iter("{*}t"))) for line in drawing.iter("{*}p"))
        yield from filter(None, texts)


def _unread(package: Package, part: str, content: bytes) -> Iterator[str]:
    """Yield a name for each kind of content on the sheet that is not read. A chart only shows cells that are."""
    if formulas := len(_NO_STORED_VALUE.findall(content)) - len(_EMPTY_TEXT.findall(content)):
        yield f"{counted(formulas, 'formula')} with no stored value (open and save the file in Excel)"
    if any(package.linked(drawing, "image") for drawing in package.linked(part, "drawing")):
        yield "a picture"
    if package.linked(part, "oleObject", "package"):
        yield "an embedded object"
    if package.linked(part, "ctrlProp", "control"):
        yield "a form control"
