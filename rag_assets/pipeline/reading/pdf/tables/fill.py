"""From a region to a grid: draws the rules that its author left out, and has Camelot make and fill the cells."""

from collections import defaultdict
from collections.abc import Container, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from rag_assets.pipeline.parsed.blocks import Grid, GridCell
from rag_assets.pipeline.parsed.characters import one_line
from rag_assets.pipeline.reading.pdf.geometry import Box, Page, Phrase, Word, enclosing
from rag_assets.pipeline.reading.pdf.tables.columns import SAME_RULE, column_edges, drawn_edges
from rag_assets.pipeline.reading.pdf.tables.lines import lines_of, split_at_columns
from rag_assets.pipeline.reading.pdf.tables.rows import Row, rows_of
from rag_assets.pipeline.reading.pdf.tables.spans import column_extents, place
from rag_assets.pipeline.tables.values import join_cell_lines


@dataclass(frozen=True)
class FoundTable:
    box: Box
    words: list[Word]
    grid: Grid


@dataclass(frozen=True)
class _TextLine:
    """A phrase as Camelot takes a line of text: y runs upwards."""

    x0: float
    y0: float
    x1: float
    y1: float
    text: str

    def get_text(self) -> str:
        return self.text


def fill(page: Page, region: Box, words: list[Word], vocabulary: Container[str]) -> FoundTable | None:
    box = enclosing([region, *(word.box for word in words)])
    v_rules = [rule for rule in page.v_rules if rule.y_overlap(box) > 5 and box.x0 <= rule.x0 <= box.x1]
    h_rules = [rule for rule in page.h_rules if rule.x_overlap(box) > 5 and box.y0 <= rule.y0 <= box.y1]
    lines = split_at_columns(lines_of(words, v_rules))
    if len(lines) < 2:
        return None
    drawn = drawn_edges(box, v_rules)
    xs = column_edges(box, lines, drawn)
    if len(xs) < 3:
        return None
    placed = place(lines, xs)
    walls = {i: [rule for rule in v_rules if abs(rule.x0 - x) <= SAME_RULE] for i, x in enumerate(xs[1:-1], start=1)}
    walls = {i: rules for i, rules in walls.items() if sum(rule.y_overlap(box) for rule in rules) > 0.3 * box.height}
    gridded = len(walls) > (len(xs) - 2) / 2
    rows = rows_of(placed, column_extents(placed, xs), h_rules, _shade_edges(page, box), gridded=gridded)
    ys = [box.y0, *(_boundary(above, below, h_rules) for above, below in pairwise(rows)), box.y1]
    cells = _cells(_camelot_table(xs, ys, rows, walls), rows, page, vocabulary)
    return FoundTable(box, words, Grid(cells=cells, col_edges=[round(x, 1) for x in xs]))


def _shade_edges(page: Page, box: Box) -> list[float]:
    """Where a shaded stripe begins or ends."""
    stripes: list[list[float]] = []
    for shade in sorted((s for s in page.shades if box.holds(s) and s.x0 < box.x0 + 10), key=lambda shade: shade.y0):
        if stripes and shade.y0 < stripes[-1][1] + 1.5:
            stripes[-1][1] = max(stripes[-1][1], shade.y1)
        else:
            stripes.append([shade.y0, shade.y1])
    return [y for stripe in stripes for y in stripe]


def _boundary(above: Row, below: Row, rules: Sequence[Box]) -> float:
    top, bottom = above.lines[-1].box.y_mid, below.lines[0].box.y_mid
    return next((rule.y0 for rule in rules if top < rule.y0 < bottom), (top + bottom) / 2)


def _is_parted(row: Row, edge: int, wall: list[Box] | None) -> bool:
    """Whether the row has a cell border at the left of column `edge`."""
    if wall and any(rule.y0 <= line.box.y_mid <= rule.y1 for rule in wall for line in row.lines):
        return True
    items = [item for line in row.lines for item in line.items]
    if any(item.first < edge <= item.last for item in items):
        return False
    sides = [{column for item in line.items for column in item.columns} for line in row.lines]
    return not wall or any({edge - 1, edge} <= columns for columns in sides)


def _camelot_table(xs: list[float], ys: list[float], rows: list[Row], walls: dict[int, list[Box]]) -> Any:
    from camelot.core import Table

    vertical = [
        (xs[edge], -ys[r + 1], xs[edge], -ys[r])
        for r, row in enumerate(rows)
        for edge in range(1, len(xs) - 1)
        if _is_parted(row, edge, walls.get(edge))
    ]
    horizontal = [
        (xs[c], -ys[r], xs[c + 1], -ys[r])
        for r, row in enumerate(rows)
        for c in range(len(xs) - 1)
        if c not in row.joined
    ]
    table = Table(list(pairwise(xs)), list(pairwise(-y for y in ys)))
    return table.set_edges(vertical, horizontal, joint_tol=1e-6).set_border()


def _merged_areas(table: Any) -> dict[tuple[int, int], tuple[int, int, int, int]]:
    """For each position, the (row, column, row span, column span) of the cell that covers it."""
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


def _cells(table: Any, rows: list[Row], page: Page, vocabulary: Container[str]) -> list[GridCell]:
    from camelot.utils import get_table_index

    areas = _merged_areas(table)
    content: dict[tuple[int, int, int, int], list[Phrase]] = defaultdict(list)
    for line in (line for row in rows for line in row.lines):
        for phrase in (item.phrase for item in line.items):
            text_line = _TextLine(phrase.box.x0, -line.box.y1, phrase.box.x1, -line.box.y0, phrase.text)
            [(r, c, _)], _ = get_table_index(table, _narrowed(text_line), "horizontal")
            content[areas[r, c]].append(phrase)
    cells = []
    for r, c, height, width in sorted(set(areas.values())):
        phrases, text = content[r, c, height, width], ""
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
                box=page.shown(Box(first.x1, -first.y2, last.x2, -last.y1)),
            )
        )
    return cells


def _narrowed(line: _TextLine) -> _TextLine:
    """Camelot gives a text to the column that it covers the largest share of, which favours narrow columns."""
    middle = (line.x0 + line.x1) / 2
    return _TextLine(middle - 0.01, line.y0, middle + 0.01, line.y1, line.text)
