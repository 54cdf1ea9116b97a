"""Writes a comparison as CSV or Markdown."""

import csv
import io

from rag_query.cases.comparison import NOT_FOUND, Comparison
from rag_query.cases.export.sheet import LEGEND, TITLE, printable, sheet_of, source_line
from rag_query.formatting import markdown_text
from rag_store.files.spreadsheet import spreadsheet_safe


def to_csv(comparison: Comparison) -> bytes:
    """Return the comparison as CSV, with one row for each case.

    Each column's sources are in the column beside it, since a CSV has no room for a separate list.
    """
    buffer = io.StringIO()
    names = [name for column in comparison.columns for name in (column, f"{column}: sources")]
    rows = [["Case", "File", "Client", "Incident date", *names, "Notes", "Review"]]
    for case in comparison.cases:
        row = [case.case, case.file, case.client_id or "", str(case.incident_date or "")]
        for findings in case.cells.values():
            citations = dict.fromkeys(citation for finding in findings for citation in finding.citations)
            row += [
                "\n".join(finding.text for finding in findings) or NOT_FOUND,
                "\n".join(map(source_line, citations)),
            ]
        notes = [note for findings in case.cells.values() for finding in findings for note in finding.notes]
        rows.append([*row, "\n".join(dict.fromkeys([*notes, *case.notes])), case.review])
    csv.writer(buffer).writerows([spreadsheet_safe(printable(text)) for text in row] for row in rows)
    return buffer.getvalue().encode("utf-8-sig")  # without the byte order mark, Excel reads µm as Âµm


def to_markdown(comparison: Comparison) -> bytes:
    """Return the comparison as a Markdown table, followed by its notes and sources."""
    sheet = sheet_of(comparison)
    rows = [[[name] for name in sheet.header], *sheet.rows]
    lines = ["| " + " | ".join("<br>".join(map(markdown_text, cell)) for cell in row) + " |" for row in rows]
    lines.insert(1, "|" + "---|" * len(sheet.header))
    sources = [
        f"{number}. {markdown_text(source_line(citation))}" for number, citation in enumerate(sheet.sources, start=1)
    ]
    notes = ["## Notes", *map(markdown_text, sheet.notes)] if sheet.notes else []
    return (
        "\n\n".join([f"# {TITLE}", LEGEND, "\n".join(lines), *notes, "## Sources", "\n".join(sources)]) + "\n"
    ).encode()
