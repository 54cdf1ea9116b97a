"""A comparison as a file to send: a grid whose cells carry numbers, and the sources that those numbers stand for."""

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


def source_line(citation: Citation) -> str:
    return printable(f"{place_of(citation)}: “{' '.join(citation.quote.split())}”")
