"""CSV files as spreadsheets save and open them: any separator, a title above the header, columns in any order."""

import csv
import io
import re
from collections.abc import Callable, Mapping

from rag_store.errors import UnreadableFile

_PLAIN_NUMBER = re.compile(r"[-+]?(?:\d+(?:[.,]\d+)*|\.\d+)(?:[eE][-+]?\d+)?%?")

Row = dict[str, str]
# The patterns for each column's header. Where two headers fit, the earlier pattern wins.
Spellings = Mapping[str, list[str]]


def rows_below_header(
    text: str, spellings: Spellings, required: str, fill: Callable[[list[str], dict[int, str]], Row]
) -> list[tuple[int, Row]] | None:
    """Return (line number, row) for each row below the CSV's header, or None if there is no header.

    `spellings` gives regexes for each column's name. The header is the first row that names `required` and one other.
    `fill` makes a row from its cells and the column names by position. A csv.Error is raised as UnreadableFile.
    """
    for separator in ",;\t|":  # the separator is the one that reveals a header
        reader = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True)
        try:
            for cells in reader:
                if required in (columns := _header_columns(cells, spellings)).values() and len(columns) > 1:
                    return [
                        (reader.line_num, fill(row, columns))
                        for row in reader
                        if _header_columns(row, spellings) != columns
                    ]
        except csv.Error as error:
            raise UnreadableFile(f"line {reader.line_num}: {error}") from error
    return None


def _header_columns(cells: list[str], spellings: Spellings) -> dict[int, str]:
    """Return the columns that these cells name, if read as a header, keyed by position."""
    names = [re.sub(r"\(.*\)|[^a-z]", "", cell.casefold()) for cell in cells]
    matches = {
        column: [position for pattern in patterns for position, name in enumerate(names) if re.fullmatch(pattern, name)]
        for column, patterns in spellings.items()
    }
    return {positions[0]: column for column, positions in matches.items() if positions}


def spreadsheet_safe(text: str) -> str:
    """Return a cell's text in a form that is safe to open in a spreadsheet.

    A negative number gets the minus that spreadsheets read, and text that would run as a formula gets a leading quote.
    """
    number = re.sub(r"^[−–—‒-]\s?", "-", text)
    if _PLAIN_NUMBER.fullmatch(number):
        return number
    return f"'{text}" if len(text) > 1 and text.startswith(("=", "+", "-", "@")) else text
