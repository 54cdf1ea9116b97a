"""A stored table as sheets: upright, transposed, and with its series of numbers stacked into one column."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

from rag_query.agents.table.entries import YEAR, Entry, read_entry
from rag_query.agents.table.headers import late_header_rows, mended_labels
from rag_query.agents.table.sheets import Column, Sheet, Source
from rag_query.analysis.operations import DATE
from rag_store.language.dates import DateOrder, find_dates, proven_order
from rag_store.records import Cell, PlacedTable

MOST_TRANSPOSED_ROWS = 300
MOST_STACKED_CELLS = 600

_BAND, _GROUP, _OWN_NAME = -1, -2, -3  # the places of columns that the table does not print as such

Record = dict[tuple[str, int], Entry]


def source_of(table: PlacedTable, nearby: str, date_order: DateOrder | None = None) -> Source | None:
    """Return the table's sheets, or None if it has no rows."""
    dated = [cell.text[:40] for cell in table.cells if re.search(r"\d[-/.]\d+[-/.]\d", cell.text)]
    order = proven_order([mention for text in dated for mention in find_dates(text)]) or date_order
    body = [read_entry(cell, order) for cell in table.cells if cell.record is not None and cell.text]
    late = late_header_rows(body) if table.kind == "grid" else set()
    headers = [cell for cell in table.cells if cell.text and (cell.role == "header" or cell.row in late)]
    labels, remarks = mended_labels(headers, table) if table.header_rows > 1 or late else ({}, [])
    columns = _columns([entry for entry in body if entry.cell.row not in late], labels, table)
    if not columns:
        return None
    upright = Sheet("upright", columns)
    headings = _headings(upright, headers, order)
    sheets = [upright, *_transposed(upright, headings), *_unpivoted(upright, headings)]
    return Source(sheets, " ".join([table.caption or "", table.locator, *remarks]), nearby)


def _columns(body: list[Entry], labels: dict[int, str], table: PlacedTable) -> list[Column]:
    """Return one column for each label, with groups that stand side by side put below each other."""
    places = {(entry.cell.row, entry.cell.record) for entry in body}
    is_grouped = len(places) > len({row for row, _ in places})
    is_self_labelled = all(entry.cell.role == "data" for entry in body)
    band_cells = {cell.text: cell for cell in table.cells if cell.role in ("band", "header")}
    records: dict[int, Record] = defaultdict(dict)
    for entry in body:
        cell, record = entry.cell, records[entry.cell.record or 0]
        label, group = labels.get(cell.col) or cell.col_label or "", ""
        if is_grouped:
            group, _, label = label.rpartition(" / ")
        place = int(cell.role == "data") if is_grouped or table.kind == "form" else cell.col
        while (label, place) in record:
            place += 1
        record[label, place] = entry
        for spanned in range(1, 1 if is_grouped else cell.row_span):
            records[(cell.record or 0) + spanned][label, place] = entry
        own_name = cell.row_label if is_self_labelled else None
        for title, key in [(cell.band, _BAND), (group, _GROUP), (own_name, _OWN_NAME)]:
            if title:
                record["", key] = Entry(band_cells.get(title, cell), title)
    rows = (
        _with_late_bands([records[number] for number in sorted(records)])
        if table.kind == "grid"
        else list(records.values())
    )
    keys = sorted(
        dict.fromkeys(key for row in rows for key in row), key=lambda key: (key[1] in (_BAND, _GROUP), key[1])
    )
    columns = [
        Column(key[0], [row.get(key) for row in rows], "band" if key[1] in (_BAND, _GROUP) else "field") for key in keys
    ]
    return [_with_header_unit(column) for column in columns]


def _with_late_bands(rows: list[Record]) -> list[Record]:
    """Return the rows with each lone year or title as the band of those below it, where ingest took it for a row."""
    kept: list[Record] = []
    band = None
    for row, following in pairwise([*rows, {}]):
        own = [entry for key, entry in row.items() if key[1] >= 0]
        is_lone = len(own) == 1 and own[0].cell.col == 0 and sum(key[1] >= 0 for key in following) > 1
        if is_lone and (own[0].text.endswith(":") or (YEAR.search(own[0].text) and (band or not kept))):
            band = own[0]
        else:
            kept.append({("", _BAND): band} | row if band else row)
    return kept


def _with_header_unit(column: Column) -> Column:
    """Return the column with its one unit given to the numbers that ingest did not read."""
    if len(column.units) != 1 or DATE in column.units or not column.label:
        return column
    [unit] = column.units
    entries = [
        entry._replace(unit=unit) if entry and entry.cell.number is None and entry.number is not None else entry
        for entry in column.entries
    ]
    return Column(column.label, entries, column.role)


def _headings(sheet: Sheet, headers: list[Cell], order: DateOrder | None) -> dict[Column, Entry]:
    """Return, for each column of values, its label as an entry whose number is the year or date that it names."""
    headings = {}
    for column in sheet.columns[1:]:
        if not (column.label and column.filled) or column is sheet.name_column:
            continue
        col = column.filled[0].cell.col
        if above := [cell for cell in headers if cell.col <= col < cell.col + cell.col_span]:
            years = YEAR.findall(column.label)
            entry = read_entry(above[-1], order, years[-1] if len(set(years)) == 1 else column.label)
            headings[column] = entry._replace(text=column.label)
    return headings


def _row_names(sheet: Sheet) -> list[str]:
    naming = [column for column in sheet.columns if column.role == "band"]
    naming += dict.fromkeys([sheet.columns[0], *(column for column in sheet.columns[:3] if column.kind == "text")])
    prefix = f"{sheet.columns[0].label} " * (sheet.columns[0].kind == "number")
    names = [
        " / ".join(dict.fromkeys(filter(None, (column.texts[row] for column in naming)))) for row in range(sheet.height)
    ]
    return [prefix + name if sheet.columns[0].texts[row] else f"{name} Total" for row, name in enumerate(names)]


def _transposed(sheet: Sheet, headings: dict[Column, Entry]) -> list[Sheet]:
    values = [column for column in headings if any(entry.number is not None for entry in column.filled[:20])]
    if len(values) < 2 or sheet.height > MOST_TRANSPOSED_ROWS:
        return []
    columns = [Column(name, [column.entries[row] for column in values]) for row, name in enumerate(_row_names(sheet))]
    dated = [
        column for column in values if YEAR.search(column.label) and not re.search(r"(?i)change|%|\bvs\b", column.label)
    ]
    alike = dated if len(dated) > 1 else sheet.series if len(sheet.series) > 1 else values
    aside = frozenset(row for row, column in enumerate(values) if column not in alike)
    return [
        Sheet(
            "transposed",
            [Column("", [headings[column] for column in values], "heading"), *columns],
            aside if len(values) - len(aside) > 1 else frozenset(),
        )
    ]


def _unpivoted(sheet: Sheet, headings: dict[Column, Entry]) -> list[Sheet]:
    series = [column for column in sheet.series if column in headings]
    if len(series) < 2 or len(sheet.body) < 2 or len(series) * sheet.height > MOST_STACKED_CELLS:
        return []
    places = [(row, column) for row in sheet.body for column in series]
    naming = [
        column for column in sheet.columns if column in (sheet.columns[0], sheet.name_column) or column.role == "band"
    ]
    columns = [Column(name.label, [name.entries[row] for row, _ in places], name.role) for name in naming]
    columns.append(Column("", [headings[column] for _, column in places], "heading"))
    columns.append(Column(_shared_words(series), [column.entries[row] for row, column in places]))
    return [Sheet("unpivoted", columns)]


def _shared_words(columns: Sequence[Column]) -> str:
    return " ".join(
        word for word in columns[0].label.split() if all(word in column.label.split() for column in columns)
    )
