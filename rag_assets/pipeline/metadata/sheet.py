"""cases.csv: a folder's own list of which file, or which subfolder, belongs to which case, client and date."""

import csv
import re
import unicodedata
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import date, timedelta
from pathlib import PurePosixPath

from rag_assets.pipeline.parsed.characters import one_line
from rag_store.errors import UnreadableFile
from rag_store.files.spreadsheet import rows_below_header
from rag_store.language.case_keys import merge_case_fields
from rag_store.language.dates import DateOrder, find_dates, proven_order
from rag_store.records import CaseFields

SHEET_NAME = "cases.csv"
SPREADSHEET_EPOCH = date(1899, 12, 30)
EVERY_FOLDER, FOLDER_NAME = "*", "{folder}"  # a row for each subfolder, and what stands for its name in that row
_EVENT = "(?:incident|failure|accident|event)"
_COLUMNS = {
    "file": [r"(?:file)?path", r"file(?:name)?", "document", "report", "folder"],
    "case": [r"case(?:id|no|nr|number|ref|reference|code)?"],
    "client": [r"(?:client|customer)(?:id|no|number|code)", r"(?:client|customer)(?:name)?"],
    "date": [rf"{_EVENT}date|dateof(?:the)?{_EVENT}", "date"],
}
_BLANKS = frozenset(["", "-", "–", "—", "n/a", "#n/a", "na", "null", "none", "nan"])


@dataclass
class Sheet:
    """The contents of one cases.csv: the case fields that each file gets from its own row, and from `rules` for folders.

    A row may have meant the `doubtful` files, and could not be used.
    """

    fields: dict[str, CaseFields] = field(default_factory=dict)
    rules: dict[str, CaseFields] = field(default_factory=dict)
    doubtful: set[str] = field(default_factory=set)
    problems: list[str] = field(default_factory=list)


def read_sheet(text: str, files: list[str], order: DateOrder | None) -> Sheet:
    """Parse the text of a cases.csv. `files` are the paths below its folder, and the keys of the result's fields.

    A bad row is noted in the result's `problems`. Raise UnreadableFile if there is no header or the CSV is malformed.
    """
    sheet, rows, by_spelling = Sheet(), _data_rows(text), _files_by_spelling(files)
    order = proven_order([mention for _, row in rows for mention in find_dates(row.get("date", ""))]) or order
    contradicted = set()
    for line, row in rows:
        name = row.get("file", "")
        matches = by_spelling.get(_normalise_path(name), [])
        matches = [name] if name in matches else matches
        if not matches and (folder := _folder_named(name, files)):
            matches = [folder]
        if len(matches) != 1:
            cause = "matches several files; give its path" if matches else "is not in the folder"
            sheet.problems.append(f"line {line}: the file {name!r} {cause}")
            sheet.doubtful.update(matches)
            continue
        try:
            day = _parse_date(row["date"], order) if "date" in row else None
        except ValueError as error:
            day = None
            sheet.problems.append(f"line {line}: {error}")
        fields = CaseFields(case_id=row.get("case"), client_id=row.get("client"), incident_date=day)
        if sheet.fields.setdefault(matches[0], fields) != fields:
            contradicted.add(matches[0])
            sheet.problems.append(f"line {line}: {name!r} is listed again with other values, so neither row is used")
    listed = {name: fields for name, fields in sheet.fields.items() if name not in contradicted}
    sheet.fields = {name: fields for name, fields in listed.items() if not name.endswith("/")}
    sheet.rules = {file: fields for file in files if (fields := _by_rules(file, listed)) != CaseFields()}
    return sheet


def _folder_named(name: str, files: list[str]) -> str | None:
    """Return the folder that a row is a rule for, with a final slash, or None. With its own slash, it may be empty."""
    path = _normalise_path(name)
    if path.endswith("/") or (name and path in ("", ".", EVERY_FOLDER)):
        return f"{path.rstrip('/') or '.'}/"
    return f"{path}/" if any(_normalise_path(file).startswith(f"{path}/") for file in files) else None


def _by_rules(file: str, listed: dict[str, CaseFields]) -> CaseFields:
    """Return the fields that the rules for a file's folders give it. The innermost folder's rule comes first."""
    *folders, own = [_normalise_path(str(parent)) for parent in PurePosixPath(file).parents]
    layers = [listed.get(f"{folder}/", CaseFields()) for folder in folders]
    if folders and (every := listed.get(f"{EVERY_FOLDER}/")):
        named = {name: PurePosixPath(file).parts[0] for name, value in every if value == FOLDER_NAME}
        layers.append(every.model_copy(update=named))
    return merge_case_fields(*layers, listed.get(f"{own}/", CaseFields()))


def _data_rows(text: str) -> list[tuple[int, dict[str, str]]]:
    """Return (line number, cells by column name) for rows with a case, client or date, or raise UnreadableFile."""
    if (rows := rows_below_header(text, _COLUMNS, "file", _filled_cells)) is None:
        raise UnreadableFile("no header row with a column named file and one named case, client or date")
    return [(line, row) for line, row in rows if len(row) > 1 or (row and "file" not in row)]


def _filled_cells(cells: list[str], columns: dict[int, str]) -> dict[str, str]:
    """Return a row's texts by column name, without the cells that are blank or a placeholder such as "n/a"."""
    if any("\n" in cell.strip() and re.search(r"\.(?:pdf|docx?|txt|md)\b", cell, re.IGNORECASE) for cell in cells):
        raise csv.Error("a quotation mark is not closed, so several rows read as one cell")
    texts = {columns[index]: one_line(cell) for index, cell in enumerate(cells) if index in columns}
    return {column: text for column, text in texts.items() if text.casefold() not in _BLANKS}


def _normalise_path(path: str) -> str:
    return one_line(unicodedata.normalize("NFC", path)).casefold().replace("\\", "/").removeprefix("./")


def _files_by_spelling(files: list[str]) -> dict[str, list[str]]:
    """Return the files that each spelling may mean: a path, else a name, else a name without its extension."""
    by_spelling: dict[str, list[str]] = {}
    for spell in (lambda path: path.stem, lambda path: path.name, str):
        level = defaultdict(list)
        for file in files:
            level[_normalise_path(spell(PurePosixPath(file)))].append(file)
        by_spelling |= level
    return by_spelling


def _parse_date(text: str, order: DateOrder | None) -> date:
    """Return the date in a cell. Raise ValueError if it is not a date or can be read two ways."""
    if re.fullmatch(r"[2-6]\d{4}(?:[.,]\d+)?", text):  # a date cell that lost its format
        return SPREADSHEET_EPOCH + timedelta(days=int(text[:5]))
    mentions = find_dates(re.sub(r"^(\d{4})(\d\d)(\d\d)$", r"\1-\2-\3", text))
    if len(mentions) != 1:
        raise ValueError(f"{text!r} is not a date; write it as YYYY-MM-DD")
    if day := mentions[0].settle(order):
        return day
    first, second = mentions[0].readings
    raise ValueError(f"the date {text} is ambiguous: {first} or {second}; write it as YYYY-MM-DD, or set date_order")
