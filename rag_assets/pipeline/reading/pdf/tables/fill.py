"""Turn a region into a grid: add the rules that its author left out, and have Camelot make and fill the cells."""

from collections import defaultdict
from collections.abc import Container, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from rag_assets.pipeline.parsed.blocks import Grid, GridCell
from rag_assets.pipeline.parsed.characters import one_line
from rag_assets.pipeline.reading.pdf.geometry import Box, Page, Phrase, Word, enclosing
from rag_assets.pipeline.reading.pdf.tables.columns import SAME_RULE_DISTANCE, column_edges, drawn_edges
from rag_assets.pipeline.reading.pdf.tables.lines import lines_of, split_at_columns
from rag_assets.pipeline.reading.pdf.tables.rows import Row, rows_of
from rag_assets.pipeline.reading.pdf.tables.spans import assign_columns, column_extents
from rag_assets.pipeline.tables.values import join_cell_lines


@dataclass(frozen=True)
class FoundTable:
    """A table on a page: its box, the words inside it and its grid."""

    box: Box
    words: list[Word]
    grid: Grid


@dataclass(frozen=True)
class _TextLine:
    """A phrase in the form that Camelot expects of a line of text, with y running upwards."""

    x0: float
    y0: float
    x1: float
    y1: float
    text: str

    def get_text(self) -> str:
        return self.text


def build_table(page: Page, region: Box, words: list[Word], vocabulary: Container[str]) -> FoundTable | None:
    """Return the table that the words in the region form, or None if they make fewer than two lines or columns.

    `vocabulary` holds the document's words, for mending a word that is broken across two lines of a cell.
    """
    box = enclosing([region, *(word.box for word in words)])
    v_rules = [rule for rule in page.v_rules if rule.y_overlap(box) > 5 and box.x0 <= rule.x0 <= box.x1]
    h_rules = [rule for rule in page.h_rules if rule.x_overlap(box) > 5 and box.y0 <= rule.y0 <= box.y1]
    lines = split_at_columns(lines_of(words, v_rules))
    if len(lines) < 2:
        return None
    ruled_edges = drawn_edges(box, v_rules)
    xs = column_edges(box, lines, ruled_edges)
    if len(xs) < 3:
        return None
    placed_lines = assign_columns(lines, xs)
    rules_by_edge = {
        i: [rule for rule in v_rules if abs(rule.x0 - x) <= SAME_RULE_DISTANCE] for i, x in enumerate(xs[1:-1], start=1)
    }
    rules_by_edge = {
        i: rules for i, rules in rules_by_edge.items() if sum(rule.y_overlap(box) for rule in rules) > 0.3 * box.height
    }
    has_v_rules = len(rules_by_edge) > (len(xs) - 2) / 2
    rows = rows_of(
        placed_lines, column_extents(placed_lines, xs), h_rules, _shade_edges(page, box), has_v_rules=has_v_rules
    )
    ys = [box.y0, *(_row_boundary(above, below, h_rules) for above, below in pairwise(rows)), box.y1]
    cells = _fill_cells(_camelot_table(xs, ys, rows, rules_by_edge), rows, page, vocabulary)
    return FoundTable(box, words, Grid(cells=cells, col_edges=[round(x, 1) for x in xs]))


def _shade_edges(page: Page, box: Box) -> list[float]:
    """Return the y positions at which the table's shaded stripes begin and end."""
    stripes: list[list[float]] = []
    for shade in sorted(
        (shade for shade in page.shades if box.contains_centre(shade) and shade.x0 < box.x0 + 10),
        key=lambda shade: shade.y0,
    ):
        if stripes and shade.y0 < stripes[-1][1] + 1.5:
            stripes[-1][1] = max(stripes[-1][1], shade.y1)
        else:
            stripes.append([shade.y0, shade.y1])
    return [y for stripe in stripes for y in stripe]


def _row_boundary(above: Row, below: Row, rules: Sequence[Box]) -> float:
    """Return the y position between two rows: that of a rule if there is one, or else halfway."""
    top, bottom = above.lines[-1].box.y_mid, below.lines[0].box.y_mid
    return next((rule.y0 for rule in rules if top < rule.y0 < bottom), (top + bottom) / 2)


def _has_border(row: Row, edge: int, edge_rules: list[Box] | None) -> bool:
    """Return whether the row has a cell border at the left of column `edge`.

    `edge_rules` are the vertical rules drawn there, or None if that edge is not ruled.
    """
    if edge_rules and any(rule.y0 <= line.box.y_mid <= rule.y1 for rule in edge_rules for line in row.lines):
        return True
    items = [item for line in row.lines for item in line.items]
    if any(item.first < edge <= item.last for item in items):
        return False
    columns_by_line = [{column for item in line.items for column in item.columns} for line in row.lines]
    return not edge_rules or any({edge - 1, edge} <= columns for columns in columns_by_line)


def _camelot_table(xs: list[float], ys: list[float], rows: list[Row], rules_by_edge: dict[int, list[Box]]) -> Any:
    """Return an empty Camelot table with these column and row edges, and no borders inside merged cells."""
    from camelot.core import Table

    vertical = [
        (xs[edge], -ys[r + 1], xs[edge], -ys[r])
        for r, row in enumerate(rows)
        for edge in range(1, len(xs) - 1)
        if _has_border(row, edge, rules_by_edge.get(edge))
    ]
    horizontal = [
        (xs[c], -ys[r], xs[c + 1], -ys[r])
        for r, row in enumerate(rows)
        for c in range(len(xs) - 1)
        if c not in row.merged_columns
    ]
    table = Table(list(pairwise(xs)), list(pairwise(-y for y in ys)))
    return table.set_edges(vertical, horizontal, joint_tol=1e-6).set_border()


def _merged_areas(table: Any) -> dict[tuple[int, int], tuple[int, int, int, int]]:
    """Return, for each position, the (row, column, row span, column span) of the cell that covers it."""
    areas: dict[tuple[int, int], tuple[int, int, int, int]] = {}
    for r, row in enumerate(table.cells):
        for c in range(len(row)):
            if (r, c) in areas:
                continue
            width = height = 1
            while not row[c + width - 1].right and (r, c + width) not in areas:
                width += 1
            while not any(cell.bottom for cell in table.cells[r + height - 1][c : c + width]):
                height += 1
            areas |= {(r + i, c + j): (r, c, height, width) for i in range(height) for j in range(width)}
    return areas


def _fill_cells(table: Any, rows: list[Row], page: Page, vocabulary: Container[str]) -> list[GridCell]:
    """Return the cells of the Camelot table, each filled with the phrases that lie in it."""
    from camelot.utils import get_table_index

    areas = _merged_areas(table)
    phrases_by_area: dict[tuple[int, int, int, int], list[Phrase]] = defaultdict(list)
    for line in (line for row in rows for line in row.lines):
        for phrase in (item.phrase for item in line.items):
            text_line = _TextLine(phrase.box.x0, -line.box.y1, phrase.box.x1, -line.box.y0, phrase.text)
            [(r, c, _)], _ = get_table_index(table, _narrow_to_centre(text_line), "horizontal")
            phrases_by_area[areas[r, c]].append(phrase)
    cells = []
    for r, c, height, width in sorted(set(areas.values())):
        phrases, text = phrases_by_area[r, c, height, width], ""
        for phrase in phrases:
            text = join_cell_lines(text, phrase.text, vocabulary)
        first, last = table.cells[r][c], table.cells[r + height - 1][c + width - 1]
        cells.append(
            GridCell(
                row=r,
                col=c,
                row_span=height,
                col_span=width,
                text=one_line(text),
                bold=bool(phrases) and all(phrase.bold for phrase in phrases),
                page=page.number,
                box=page.viewer_box(Box(first.x1, -first.y2, last.x2, -last.y1)),
            )
        )
    return cells


def _narrow_to_centre(line: _TextLine) -> _TextLine:
    """Return the line narrowed to its centre, so that Camelot puts it in the column under that point.

    Camelot gives a text to the column that it covers the largest share of, which favours narrow columns.
    """
    middle = (line.x0 + line.x1) / 2
    return _TextLine(middle - 0.01, line.y0, middle + 0.01, line.y1, line.text)
