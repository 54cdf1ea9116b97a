"""Lays a comparison out for export: a grid whose cells carry source numbers, and the list of those sources."""

import re
from dataclasses import dataclass, field

from rag_query.answers import Citation
from rag_query.cases.comparison import NOT_FOUND, Compared, Comparison
from rag_query.cases.findings import Finding
from rag_query.formatting import place_of

TITLE = "Comparison of failure cases"
LEGEND = f"A number in brackets refers to the list of sources. “{NOT_FOUND}” means that no statement was found in the case's reports."
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


@dataclass
class Sheet:
    """A comparison laid out as text, with its sources and notes. Each cell is a list of lines."""

    header: list[str]
    rows: list[list[list[str]]] = field(default_factory=list)
    sources: list[Citation] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def sheet_of(comparison: Comparison) -> Sheet:
    """Return the comparison as a sheet, with each distinct citation numbered once."""
    sheet = Sheet(["Case", *map(printable, comparison.columns)])

    for case in comparison.cases:
        cells = [
            [finding_line(finding, sheet.sources, sheet.notes) for finding in case.cells[column]] or [NOT_FOUND]
            for column in comparison.columns
        ]
        sheet.rows.append([_heading(case), *cells])
        sheet.notes += [printable(note) for note in case.notes if printable(note) not in sheet.notes]
    return sheet


def finding_line(finding: Finding, sources: list[Citation], notes: list[str]) -> str:
    """Return a finding's text with the numbers of its sources, after adding its new sources and notes to those lists."""
    sources += [citation for citation in dict.fromkeys(finding.citations) if citation not in sources]
    notes += [printable(note) for note in finding.notes if printable(note) not in notes]
    marks = "".join(f"[{sources.index(citation) + 1}]" for citation in dict.fromkeys(finding.citations))
    return printable(" ".join(filter(None, [finding.text, marks, "(see the notes)" * bool(finding.notes)])))


def printable(text: str) -> str:
    """Return the text without the characters that XML does not allow."""
    return _NOT_IN_XML.sub("", text)


def _heading(case: Compared) -> list[str]:
    """Return the lines of a row's first cell: the case, file, client, incident date and state of review."""
    details = [case.case, case.file, case.client_id, case.incident_date, case.review]
    return [printable(str(detail)) for detail in dict.fromkeys(details) if detail]


def source_line(citation: Citation) -> str:
    """Return the citation as one line: its place and its quote."""
    return printable(f"{place_of(citation)}: “{' '.join(citation.quote.split())}”")
