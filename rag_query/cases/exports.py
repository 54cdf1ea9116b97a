"""A comparison as a file to send: a grid whose cells carry numbers, and the sources that those numbers stand for."""

import csv
import io
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import PurePath

from rag_query.answers import Citation
from rag_query.cases.comparison import NOT_FOUND, Compared, Comparison
from rag_query.cases.findings import Finding
from rag_query.wording import markdown_text, place_of
from rag_store.errors import UsageError
from rag_store.spreadsheet import spreadsheet_safe

TITLE = "Comparison of failure cases"
LEGEND = f"A number in brackets refers to the list of sources. “{NOT_FOUND}” means that no statement was found in the case's reports."
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


@dataclass
class Sheet:
    """Each cell is a list of lines."""

    header: list[str]
    rows: list[list[list[str]]] = field(default_factory=list)
    sources: list[Citation] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def sheet_of(comparison: Comparison) -> Sheet:
    sheet = Sheet(["Case", *map(printable, comparison.columns)])

    def line(finding: Finding) -> str:
        sheet.sources += [one for one in dict.fromkeys(finding.citations) if one not in sheet.sources]
        sheet.notes += [printable(note) for note in finding.notes if printable(note) not in sheet.notes]
        marks = "".join(f"[{sheet.sources.index(one) + 1}]" for one in dict.fromkeys(finding.citations))
        return printable(" ".join(filter(None, [finding.text, marks, "(see the notes)" * bool(finding.notes)])))

    for case in comparison.cases:
        cells = [[line(one) for one in case.cells[column]] or [NOT_FOUND] for column in comparison.columns]
        sheet.rows.append([_heading(case), *cells])
        sheet.notes += [printable(note) for note in case.notes if printable(note) not in sheet.notes]
    return sheet


def printable(text: str) -> str:
    return _NOT_IN_XML.sub("", text)


def _heading(case: Compared) -> list[str]:
    facts = [case.case, case.file, case.client_id, case.incident_date]
    return [printable(str(fact)) for fact in dict.fromkeys(facts) if fact]


def to_csv(comparison: Comparison) -> bytes:
    """One row a case, with each column's sources in the column beside it, since a CSV has no room for a list."""
    buffer = io.StringIO()
    names = [name for column in comparison.columns for name in (column, f"{column}: sources")]
    rows = [["Case", "File", "Client", "Incident date", *names, "Notes"]]
    for case in comparison.cases:
        row = [case.case, case.file, case.client_id or "", str(case.incident_date or "")]
        for findings in case.cells.values():
            cited = dict.fromkeys(citation for one in findings for citation in one.citations)
            row += ["\n".join(one.text for one in findings) or NOT_FOUND, "\n".join(map(source_line, cited))]
        notes = [note for findings in case.cells.values() for one in findings for note in one.notes]
        rows.append([*row, "\n".join(dict.fromkeys([*notes, *case.notes]))])
    csv.writer(buffer).writerows([spreadsheet_safe(printable(text)) for text in row] for row in rows)
    return buffer.getvalue().encode("utf-8-sig")  # without the mark, Excel reads µm as Âµm


def source_line(citation: Citation) -> str:
    return printable(f"{place_of(citation)}: “{' '.join(citation.quote.split())}”")


def to_markdown(comparison: Comparison) -> bytes:
    sheet = sheet_of(comparison)
    rows = [[[name] for name in sheet.header], *sheet.rows]
    lines = ["| " + " | ".join("<br>".join(map(markdown_text, cell)) for cell in row) + " |" for row in rows]
    lines.insert(1, "|" + "---|" * len(sheet.header))
    sources = [f"{number}. {markdown_text(source_line(one))}" for number, one in enumerate(sheet.sources, start=1)]
    notes = ["## Notes", *map(markdown_text, sheet.notes)] if sheet.notes else []
    return (
        "\n\n".join([f"# {TITLE}", LEGEND, "\n".join(lines), *notes, "## Sources", "\n".join(sources)]) + "\n"
    ).encode()


def exporter_for(name: str) -> Callable[[Comparison], bytes]:
    from rag_query.cases.office import to_docx, to_xlsx

    exporters = {".xlsx": to_xlsx, ".docx": to_docx, ".csv": to_csv, ".md": to_markdown}
    if (suffix := PurePath(name).suffix.lower()) not in exporters:
        raise UsageError(f"{name} must end in one of {', '.join(exporters)}.")
    return exporters[suffix]
