"""Header rows that ingest took for data, and labels for headers that have lost their spans."""

import re
from collections import Counter, defaultdict
from itertools import pairwise

from rag_query.agents.table.entries import YEAR, Entry
from rag_query.analysis.operations import DATE
from rag_store.records import Cell, PlacedTable

MOST_HEADER_ROWS = 4


def _is_measurement(entry: Entry) -> bool:
    is_year = YEAR.search(entry.text) and entry.number in range(1600, 2100)
    is_scale = re.search(r"['’]000|\b000s", entry.text)
    return entry.number is not None and entry.unit != DATE and not is_year and not is_scale


def late_header_rows(body: list[Entry]) -> set[int]:
    """Return the opening rows that hold years or words over columns of measurements, which ingest took for data."""
    rows: dict[int, list[Entry]] = defaultdict(list)
    for entry in body[:400]:
        rows[entry.cell.row].append(entry)
    measured = Counter(entry.cell.col for entry in body[:400] if _is_measurement(entry))
    late = set()
    for row, entries in list(rows.items())[: min(MOST_HEADER_ROWS, len(rows) - 1)]:
        values = [entry for entry in entries if entry.cell.col]
        is_header_like = entries[0].cell.col > 0 or any(YEAR.search(entry.text) for entry in values)
        is_header_like |= entries[0].text.startswith("(") or not all(entry.cell.col_label for entry in values)
        is_over_numbers = 2 * sum(measured[entry.cell.col] > 0 for entry in values) > len(values)
        if not (is_header_like and is_over_numbers) or any(map(_is_measurement, values)):
            break
        late.add(row)
    return late


def mended_labels(headers: list[Cell], table: PlacedTable) -> tuple[dict[int, str], list[str]]:
    """Return labels by column for a header of several rows without spans, and the remarks that apply to them all."""
    rows = {cell.row for cell in headers}
    first_record = min(
        (cell.row for cell in table.cells if cell.role == "data" and cell.text and cell.row not in rows), default=0
    )
    if any(cell.col_span > 1 or cell.row > first_record for cell in headers):
        return {}, []
    levels: dict[int, dict[int, str]] = defaultdict(dict)
    for cell in headers:
        levels[cell.row][cell.col] = cell.text
    kept, remarks = list(levels.values()), []
    for level in levels.values():
        if len(level.keys() - {0}) == 1 and any(len(other.keys() - {0}) > 1 for other in kept):
            remarks.append(level.pop(max(level)))
    for level, below in pairwise(kept):
        if 1 < len(starts := sorted(level.keys() - {0})) < len(columns := sorted(below.keys() - {0})):
            is_even = len(columns) % len(starts) == 0
            texts = [level[start] for start in starts]
            for place, col in enumerate(columns):
                to_the_left = max(0, sum(start <= col for start in starts) - 1)
                level[col] = texts[place * len(starts) // len(columns) if is_even else to_the_left]
    labels = {col: " / ".join(level[col] for level in kept if col in level) for col in range(table.col_count)}
    return labels, remarks
