"""Which of a table's lines begin a row, and which only continue a wrapped cell."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from statistics import median

from rag_assets.pipeline.reading.pdf.geometry import Box
from rag_assets.pipeline.reading.pdf.tables.spans import PlacedLine, widen_group_headers
from rag_assets.pipeline.tables.values import is_measurement, is_value

MAX_HEADER_LINES = 9
_LEFT_OPEN = re.compile(r"(?:[,&/–-]|\b(?:and|or|of|the|for|to|in|with|by|a|an|per|than|from|on|at))$")


@dataclass
class Row:
    """In the `joined` columns no edge parts it from the row above."""

    lines: list[PlacedLine]
    joined: set[int] = field(default_factory=set)

    def texts(self) -> dict[int, str]:
        texts: dict[int, str] = {}
        for column, text in (pair for line in self.lines for pair in line.texts().items()):
            texts[column] = f"{texts.get(column, '')} {text}".strip()
        return texts


def rows_of(
    lines: list[PlacedLine], extents: list[Box], rules: Sequence[Box], shade_edges: list[float], *, gridded: bool
) -> list[Row]:
    """`gridded` says that the table has vertical rules, so that a missing piece of rule means a merged cell."""
    every = set(range(len(extents)))
    between = [[rule for rule in rules if a.box.y_mid < rule.y0 <= b.box.y_mid] for a, b in pairwise(lines)]
    ruled: list[set[int]] = [set()] + [_covered(found, extents) for found in between]
    starts = [0, *(i for i in range(1, len(lines)) if ruled[i])]
    bands = [lines[start:end] for start, end in pairwise([*starts, len(lines)])]
    header = 0 if gridded and len(bands) > 2 and not _holds_records(bands[0]) else _header_lines(lines, ruled, every)
    if not gridded:
        for i, (line, below) in enumerate(pairwise(lines)):
            if i < header - 1 or (i >= header and any(item.last > item.first > 0 for item in line.items)):
                under = [rule for rule in rules if i < header and 0 < rule.y0 - line.box.y_mid < 1.3 * line.size]
                widen_group_headers(line, below, extents, under)

    body_bands = [band for start, band in zip(starts, bands, strict=True) if start >= header]
    rules_part_rows = (
        len(body_bands) >= (2 if gridded else 3) and sum(map(_holds_records, body_bands)) < len(body_bands) / 2
    )
    whole = {id(line) for band in body_bands if rules_part_rows and not _holds_records(band) for line in band}
    row_gap = _usual_row_gap(lines[header:])

    rows = [Row([lines[0]])]
    for i, (above, line) in enumerate(pairwise(lines), start=1):
        if i < header:
            parted = ruled[i] | _under_groups(rows[-1], lines[i:header])
        elif i == header:
            parted = every
        elif ruled[i]:
            parted = ruled[i] | _both_valued(rows[-1], line) if gridded else every
        elif id(line) in whole:
            parted = set()
        else:
            shaded = any(above.box.y_mid < y < line.box.y_mid for y in shade_edges)
            parted = every if shaded or not _continues(rows[-1], line, row_gap) else set()
        if parted:
            rows.append(Row([line], every - parted))
        else:
            rows[-1].lines.append(line)
    return rows


def _covered(rules: list[Box], extents: list[Box]) -> set[int]:
    """An underlined word is shorter than its column's text; a rule is not."""
    return {
        column
        for column, extent in enumerate(extents)
        if sum(max(0, rule.x_overlap(extent)) for rule in rules) >= 0.85 * extent.width
    }


def _holds_records(band: list[PlacedLine]) -> bool:
    """Whether the space between two rules holds several rows, and not one row of wrapped cells."""
    measured = [{column for column, text in line.texts().items() if column and is_measurement(text)} for line in band]
    records = [columns for line, columns in zip(band, measured, strict=True) if line.is_record]
    if any(first & second for first, second in pairwise(records)):
        return True
    full = [
        line
        for line in band
        if 0 in line.texts() and len(line.items) > 1 and not any(map(_runs_on, line.texts().values()))
    ]
    return sum(len(columns) > 1 for columns in measured) > 2 or len(full) >= max(3, 0.7 * len(band))


def _header_lines(lines: list[PlacedLine], ruled: list[set[int]], every: set[int]) -> int:
    """How many lines the header takes; 0 if it cannot be told, or there is none."""
    first_record = next((i for i, line in enumerate(lines) if line.is_record), len(lines))
    reach = min(len(lines), MAX_HEADER_LINES + 1)
    across = [i for i in range(1, reach) if ruled[i] == every and not _holds_records(lines[:i])]
    for i in across:
        # A rule below a title or a group header is not yet the header's end.
        if len({item.first for line in lines[:i] for item in line.items if item.first == item.last}) >= len(every) - 1:
            return i
    if first_record >= reach:
        return 0
    while first_record and set(lines[first_record - 1].texts()) == {0}:
        first_record -= 1  # a band, or the start of a wrapped label
    labelled = sum(
        0 in line.texts() and len(line.items) > 1 and not _runs_on(line.texts()[0]) for line in lines[:first_record]
    )
    return first_record if labelled <= 2 and not lines[0].items[0].phrase.text.endswith(":") else 0


def _under_groups(row: Row, lower: list[PlacedLine]) -> set[int]:
    """The columns in which a group header ends and its members' own headers begin."""
    parted: set[int] = set()
    for group in (item for line in row.lines for item in line.items if item.last > item.first):
        members = [item for item in lower[0].items if item.first in group.columns]
        if len(members) > 1 or any(item.first == item.last and not _runs_on(item.phrase.text) for item in members):
            parted |= set(group.columns)
    return parted


def _both_valued(row: Row, line: PlacedLine) -> set[int]:
    above = row.texts()
    return {column for column, text in line.texts().items() if is_value(text) and is_value(above.get(column, ""))}


def _usual_row_gap(lines: list[PlacedLine]) -> float | None:
    gaps = [
        below.box.y0 - above.box.y1
        for above, below in pairwise(lines)
        if len(below.items) > 1 and below.items[0].first == 0 and not any(map(_runs_on, below.texts().values()))
    ]
    return median(gaps) if gaps else None


def _runs_on(text: str) -> bool:
    return text[0].islower() or (text[0] == "(" and not is_value(text))


def _continues(row: Row, line: PlacedLine, row_gap: float | None) -> bool:
    above, texts = row.texts(), line.texts()
    gap = line.box.y0 - row.lines[-1].box.y1
    if _both_valued(row, line) - {0}:
        return False
    if gap < -0.25 * line.size:
        return True  # a cell centred beside a wrapped one
    if gap > 0.9 * line.size:
        return False
    if (
        row_gap is not None
        and gap < row_gap - 0.2 * line.size
        and not (line.is_record and any(one.is_record for one in row.lines))
    ):
        return True
    if 0 not in texts:
        return all(_runs_on(text) or not is_value(above.get(column, "")) for column, text in texts.items()) and (
            len(texts) < len(above) or any(map(_runs_on, texts.values()))
        )
    if 0 not in above or above[0].endswith(":"):
        return False
    one_is_label_only = len(texts) == 1 or len(above) == 1
    if _runs_on(texts[0]) and not above[0][0].islower():
        return one_is_label_only or not any(map(is_value, texts.values()))
    return one_is_label_only and bool(_LEFT_OPEN.search(above[0]))
