"""Read a CSV file."""

import csv
import io
import re
from collections import Counter
from itertools import islice

from rag_assets.pipeline.parsed.blocks import ParsedDocument, ReadOptions
from rag_assets.pipeline.parsed.characters import one_line
from rag_assets.pipeline.reading.limits import check_cells
from rag_assets.pipeline.reading.sheets.document import document_of
from rag_assets.pipeline.reading.sheets.layout import Sheet
from rag_store.errors import UnreadableFile

SEPARATORS = "\t;|,"  # the comma is last, since it also stands in numbers and sentences
_COLUMN_OF_DECIMAL_COMMAS = re.compile(r"[^,\r\n]*[^\d,\s](?:\s++-?\d++(?:,\d++)?+)++\s*")
SAMPLE_ROWS = 200
ROWS_PER_REPORT = 20_000


def read_csv(text: str, options: ReadOptions) -> ParsedDocument:
    """Return the text of a CSV file as a parsed document, or raise UnreadableFile."""
    text = text.replace("\r\r\n", "\r\n")  # as a script on Windows often writes it
    is_declared = text[:4].lower() == "sep=" and text[5:6] in "\r\n"  # Excel's own first line
    separator = (
        text[4:5] if is_declared else max(SEPARATORS, key=lambda separator: _evenness(text[:200_000], separator))
    )
    if separator == "," and _COLUMN_OF_DECIMAL_COMMAS.fullmatch(text):
        separator = ";"
    reader = csv.reader(
        io.StringIO(text[5:] if is_declared else text, newline=""), delimiter=separator or ",", skipinitialspace=True
    )
    rows, cells = [], 0
    try:
        for row in reader:
            rows.append(
                [cell if cell.isascii() and cell.isprintable() and " " not in cell else one_line(cell) for cell in row]
            )
            if text and row and row[-1].count("\n") > 1 and row[-1].endswith("\n") and text.count('"') % 2:
                raise csv.Error("a quotation mark is not closed, so several rows read as one cell")
            cells += len(row)
            if len(rows) % ROWS_PER_REPORT == 0:
                check_cells(cells, options.settings)
                options.on_page(None)
    except csv.Error as error:
        raise UnreadableFile(f"row {len(rows)} is not CSV: {error}") from error
    check_cells(cells, options.settings)
    return document_of([(Sheet("", rows), [])], [])


def _evenness(sample: str, separator: str) -> int:
    """Return how many of the first rows this separator cuts into one and the same number of cells, two or more.

    The standard library's sniffer gives up on a title above the header.
    """
    try:
        rows = list(islice(csv.reader(io.StringIO(sample, newline=""), delimiter=separator), SAMPLE_ROWS))
    except csv.Error:
        return 0
    return max(Counter(len(row) for row in rows if len(row) > 1).values(), default=0)
