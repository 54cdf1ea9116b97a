"""A grid as CSV and as Markdown."""

import csv
import io
import re

from rag_assets.pipeline.parsed.blocks import Grid
from rag_assets.pipeline.tables.headers import matrix_of
from rag_store.files.spreadsheet import spreadsheet_safe


def to_csv(grid: Grid) -> str:
    """Return the grid as CSV.

    Rows and columns are numbered as in the catalog. A merged cell's text stands in each position that it covers.
    """
    buffer = io.StringIO()
    csv.writer(buffer).writerows(
        [spreadsheet_safe(cell.text) if cell else "" for cell in row] for row in matrix_of(grid)
    )
    return "\ufeff" + buffer.getvalue()  # without the byte order mark, Excel reads µm as Âµm


def markdown_row(texts: list[str]) -> str:
    return "| " + " | ".join(text.replace("|", "\\|") for text in texts) + " |"


def markdown_header(labels: list[str]) -> str:
    """Return a Markdown table's header row and the separator line below it."""
    return f"{markdown_row(labels)}\n|{'-|' * len(labels)}"


def row_texts(grid: Grid) -> list[list[str]]:
    """Return each row's texts. A merged cell's text is repeated in each of its rows, but only in its first column."""
    return [[cell.text if cell and cell.col == col else "" for col, cell in enumerate(row)] for row in matrix_of(grid)]


def to_markdown(grid: Grid, caption: str | None, labels: list[str], header_rows: int) -> str:
    """Return the grid as a Markdown table below its caption, with `labels` in place of its header rows."""
    lines = [markdown_header(labels), *map(markdown_row, row_texts(grid)[header_rows:])]
    text = "\n".join([f"{caption}\n", *lines] if caption else lines)
    return re.sub(r"<(?=[A-Za-z/!?])|\](?=\()", r"\\\g<0>", text) + "\n"  # a report's text is never a tag or a link
