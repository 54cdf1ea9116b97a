"""CSV files as people's spreadsheets save and open them: any separator, a title above the header, columns in any order."""

import csv
import io
import re
from collections.abc import Callable, Mapping

from rag_store.errors import UnreadableFile

_PLAIN_NUMBER = re.compile(r"[-+]?(?:\d+(?:[.,]\d+)*|\.\d+)(?:[eE][-+]?\d+)?%?")

Row = dict[str, str]
Spellings = Mapping[
    str, list[str]
]  # patterns for each column's header; where two headers fit, the earlier pattern wins


def rows_below_header(
    text: str, spellings: Spellings, required: str, fill: Callable[[list[str], dict[int, str]], Row]
) -> list[tuple[int, Row]] | None:
    """With their lines; None if no row names the required column and another. `fill` may raise csv.Error."""
    for separator in ",;\t|":  # the separator is the one that reveals a header
        reader = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True)
        try:
            for cells in reader:
                if required in (columns := _columns(cells, spellings)).values() and len(columns) > 1:
                    return [
                        (reader.line_num, fill(row, columns)) for row in reader if _columns(row, spellings) != columns
                    ]
        except csv.Error as error:
            raise UnreadableFile(f"line {reader.line_num}: {error}") from error
    return None


def _columns(cells: list[str], spellings: Spellings) -> dict[int, str]:
    names = [re.sub(r"\(.*\)|[^a-z]", "", cell.casefold()) for cell in cells]
    fitting = {
        column: [place for pattern in patterns for place, name in enumerate(names) if re.fullmatch(pattern, name)]
        for column, patterns in spellings.items()
    }
    return {places[0]: column for column, places in fitting.items() if places}


def spreadsheet_safe(text: str) -> str:
    """Negative numbers get the minus that spreadsheets read; text that one would run as a formula gets a quote."""
    number = re.sub(r"^[−–—‒-]\s?", "-", text)
    if _PLAIN_NUMBER.fullmatch(number):
        return number
    return f"'{text}" if len(text) > 1 and text.startswith(("=", "+", "-", "@")) else text
