"""Decide which of a table's lines begin a row, and which only continue a wrapped cell."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from statistics import median

from rag_assets.pipeline.reading.pdf.geometry import Box
from rag_assets.pipeline.reading.pdf.tables.spans import PlacedLine, widen_group_headers
from rag_assets.pipeline.tables.values import is_measurement, is_value

MAX_HEADER_LINES = 9
_UNFINISHED_ENDING = re.compile(r"(?:[,&/–-]|\b(?:and|or|of|the|for|to|in|with|by|a|an|per|than|from|on|at))$")


@dataclass
class Row:
    """The lines of one table row. In `merged_columns`, no border separates it from the row above."""

    lines: list[PlacedLine]
    merged_columns: set[int] = field(default_factory=set)

    def texts(self) -> dict[int, str]:
        """Return the row's text by column, with its lines joined."""
        texts: dict[int, str] = {}
        for column, text in (pair for line in self.lines for pair in line.texts().items()):
            texts[column] = f"{texts.get(column, '')} {text}".strip()
        return texts


def rows_of(
    lines: list[PlacedLine], extents: list[Box], rules: Sequence[Box], shade_edges: list[float], *, has_v_rules: bool
) -> list[Row]:
    """Return the table's lines grouped into rows, widening group headers over their columns in place.

    `extents` holds the box of each column's text, `rules` the horizontal rules, and `shade_edges` the y positions where
    shading begins or ends. With vertical rules (`has_v_rules`), a missing piece of horizontal rule means a merged cell.
    """
    all_columns = set(range(len(extents)))
    rules_between = [
        [rule for rule in rules if above.box.y_mid < rule.y0 <= below.box.y_mid] for above, below in pairwise(lines)
    ]
    ruled_columns: list[set[int]] = [set()] + [_columns_under_rules(gap_rules, extents) for gap_rules in rules_between]
    starts = [0, *(i for i in range(1, len(lines)) if ruled_columns[i])]
    bands = [lines[start:end] for start, end in pairwise([*starts, len(lines)])]
    header_lines = (
        0
        if has_v_rules and len(bands) > 2 and not _holds_several_rows(bands[0])
        else _count_header_lines(lines, ruled_columns, all_columns)
    )
    if not has_v_rules:
        for i, (line, below) in enumerate(pairwise(lines)):
            if i < header_lines - 1 or (i >= header_lines and any(item.last > item.first > 0 for item in line.items)):
                underlines = [
                    rule for rule in rules if i < header_lines and 0 < rule.y0 - line.box.y_mid < 1.3 * line.size
                ]
                widen_group_headers(line, below, extents, underlines)

    body_bands = [band for start, band in zip(starts, bands, strict=True) if start >= header_lines]
    rules_separate_rows = (
        len(body_bands) >= (2 if has_v_rules else 3) and sum(map(_holds_several_rows, body_bands)) < len(body_bands) / 2
    )
    single_row_line_ids = {
        id(line) for band in body_bands if rules_separate_rows and not _holds_several_rows(band) for line in band
    }
    row_gap = _usual_row_gap(lines[header_lines:])

    rows = [Row([lines[0]])]
    for i, (above, line) in enumerate(pairwise(lines), start=1):
        if i < header_lines:
            split_columns = ruled_columns[i] | _columns_below_group_headers(rows[-1], lines[i:header_lines])
        elif i == header_lines:
            split_columns = all_columns
        elif ruled_columns[i]:
            split_columns = ruled_columns[i] | _columns_with_two_values(rows[-1], line) if has_v_rules else all_columns
        elif id(line) in single_row_line_ids:
            split_columns = set()
        else:
            shaded = any(above.box.y_mid < y < line.box.y_mid for y in shade_edges)
            split_columns = all_columns if shaded or not _continues_row(rows[-1], line, row_gap) else set()
        if split_columns:
            rows.append(Row([line], all_columns - split_columns))
        else:
            rows[-1].lines.append(line)
    return rows


def _columns_under_rules(rules: list[Box], extents: list[Box]) -> set[int]:
    """Return the columns whose text the rules span. An underline is shorter than its column's text; a rule is not."""
    return {
        column
        for column, extent in enumerate(extents)
        if sum(max(0, rule.x_overlap(extent)) for rule in rules) >= 0.85 * extent.width
    }


def _holds_several_rows(band: list[PlacedLine]) -> bool:
    """Return whether the lines between two rules are several rows, and not one row of wrapped cells."""
    measurement_columns = [
        {column for column, text in line.texts().items() if column and is_measurement(text)} for line in band
    ]
    records = [columns for line, columns in zip(band, measurement_columns, strict=True) if line.is_record]
    if any(first & second for first, second in pairwise(records)):
        return True
    full_lines = [
        line
        for line in band
        if 0 in line.texts() and len(line.items) > 1 and not any(map(_is_continuation, line.texts().values()))
    ]
    return sum(len(columns) > 1 for columns in measurement_columns) > 2 or len(full_lines) >= max(3, 0.7 * len(band))


def _count_header_lines(lines: list[PlacedLine], ruled_columns: list[set[int]], all_columns: set[int]) -> int:
    """Return how many lines the header takes, or 0 if there is none or it cannot be told.

    `ruled_columns` holds, for each line, the columns that have a rule just above it.
    """
    first_record = next((i for i, line in enumerate(lines) if line.is_record), len(lines))
    reach = min(len(lines), MAX_HEADER_LINES + 1)
    full_rule_indexes = [
        i for i in range(1, reach) if ruled_columns[i] == all_columns and not _holds_several_rows(lines[:i])
    ]
    for i in full_rule_indexes:
        # A rule below a title or a group header is not yet the header's end.
        if (
            len({item.first for line in lines[:i] for item in line.items if item.first == item.last})
            >= len(all_columns) - 1
        ):
            return i
    if first_record >= reach:
        return 0
    while first_record and set(lines[first_record - 1].texts()) == {0}:
        first_record -= 1  # a band, or the start of a wrapped label
    labelled_lines = sum(
        0 in line.texts() and len(line.items) > 1 and not _is_continuation(line.texts()[0])
        for line in lines[:first_record]
    )
    return first_record if labelled_lines <= 2 and not lines[0].items[0].phrase.text.endswith(":") else 0


def _columns_below_group_headers(row: Row, lower_lines: list[PlacedLine]) -> set[int]:
    """Return the columns in which a group header ends and its members' own headers begin."""
    split_columns: set[int] = set()
    for group in (item for line in row.lines for item in line.items if item.last > item.first):
        members = [item for item in lower_lines[0].items if item.first in group.columns]
        if len(members) > 1 or any(
            item.first == item.last and not _is_continuation(item.phrase.text) for item in members
        ):
            split_columns |= set(group.columns)
    return split_columns


def _columns_with_two_values(row: Row, line: PlacedLine) -> set[int]:
    """Return the columns in which both the row and the line have a value."""
    above = row.texts()
    return {column for column, text in line.texts().items() if is_value(text) and is_value(above.get(column, ""))}


def _usual_row_gap(lines: list[PlacedLine]) -> float | None:
    """Return the median gap above the lines that clearly begin a row, or None if there are none."""
    gaps = [
        below.box.y0 - above.box.y1
        for above, below in pairwise(lines)
        if len(below.items) > 1 and below.items[0].first == 0 and not any(map(_is_continuation, below.texts().values()))
    ]
    return median(gaps) if gaps else None


def _is_continuation(text: str) -> bool:
    """Return whether the text starts like the rest of a wrapped cell: in lower case, or with a bracketed remark."""
    return text[0].islower() or (text[0] == "(" and not is_value(text))


def _continues_row(row: Row, line: PlacedLine, row_gap: float | None) -> bool:
    """Return whether the line continues the wrapped cells of the row, and does not begin a new row.

    `row_gap` is the usual gap between the table's rows, in points, or None if that is not known.
    """
    above, texts = row.texts(), line.texts()
    gap = line.box.y0 - row.lines[-1].box.y1
    if _columns_with_two_values(row, line) - {0}:
        return False
    if gap < -0.25 * line.size:
        return True  # a cell centred beside a wrapped one
    if gap > 0.9 * line.size:
        return False
    if (
        row_gap is not None
        and gap < row_gap - 0.2 * line.size
        and not (line.is_record and any(row_line.is_record for row_line in row.lines))
    ):
        return True
    if 0 not in texts:
        return all(
            _is_continuation(text) or not is_value(above.get(column, "")) for column, text in texts.items()
        ) and (len(texts) < len(above) or any(map(_is_continuation, texts.values())))
    if 0 not in above or above[0].endswith(":"):
        return False
    either_is_label_only = len(texts) == 1 or len(above) == 1
    if _is_continuation(texts[0]) and not above[0][0].islower():
        return either_is_label_only or not any(map(is_value, texts.values()))
    return either_is_label_only and bool(_UNFINISHED_ENDING.search(above[0]))
