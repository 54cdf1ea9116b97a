"""Find a table's column edges: at its vertical rules, and at gutters that its lines agree on."""

from bisect import bisect
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from rag_assets.pipeline.reading.pdf.geometry import Box
from rag_assets.pipeline.reading.pdf.tables.lines import Line
from rag_assets.pipeline.tables.values import is_value

STEP = 0.5
SAME_RULE_DISTANCE = 3.0


def drawn_edges(box: Box, v_rules: Sequence[Box]) -> list[float]:
    """Return the x positions of the vertical rules inside the box, counting rules close together as one."""
    edges: list[float] = []
    for x in sorted(rule.x0 for rule in v_rules if box.x0 + SAME_RULE_DISTANCE < rule.x0 < box.x1 - SAME_RULE_DISTANCE):
        if not edges or x - edges[-1] > SAME_RULE_DISTANCE:
            edges.append(x)
    return edges


def column_edges(box: Box, lines: list[Line], ruled_edges: list[float]) -> list[float]:
    """Return the x positions of the column edges from left to right, including both sides of the table.

    `ruled_edges` are the x positions of the vertical rules, from `drawn_edges`.
    """
    inner = sorted([*ruled_edges, *_gutters(box, lines, ruled_edges)])
    return [box.x0, *_edges_between_text(inner, lines, ruled_edges), box.x1]


def _gutters(box: Box, lines: list[Line], ruled_edges: list[float]) -> list[float]:
    """Return the x positions of the column edges that have no rule.

    Repeatedly takes the position that lies in the most gaps between phrases and under the fewest phrases.
    """
    xs = np.arange(box.x0, box.x1, STEP)
    crossing = np.zeros(len(xs))
    for line in lines:
        for phrase in line:
            # A line of one phrase may be a band across the table, so it counts for less.
            crossing += (1.0 if len(line) > 1 else 0.4) * ((xs > phrase.box.x0) & (xs < phrase.box.x1))
    gaps = [
        (left, right)
        for line in lines
        for left, right in pairwise(line)
        if not any(left.box.x_mid < x < right.box.x_mid for x in ruled_edges)
    ]
    in_gap = np.array([(xs >= left.box.x1) & (xs <= right.box.x0) for left, right in gaps]).reshape(len(gaps), len(xs))
    unused_gaps = np.ones(len(gaps), dtype=bool)
    gutters = []
    while unused_gaps.any():
        support = in_gap[unused_gaps].sum(axis=0)
        score = np.where(support > 0, support - crossing, -np.inf)
        first = last = int(np.argmax(score))
        if score[first] <= 0:
            break
        while last + 1 < len(xs) and score[last + 1] == score[first]:
            last += 1
        middle = (first + last) // 2
        gaps_here = unused_gaps & in_gap[:, middle]
        unused_gaps &= ~gaps_here
        value_count = sum(is_value(gaps[i][1].text) for i in np.flatnonzero(gaps_here))
        # Where the author ruled the columns, an unruled edge is added only before a clear column of numbers.
        if (value_count >= max(3, 0.4 * len(lines))) if ruled_edges else (gaps_here.sum() >= 2 or len(lines) <= 2):
            gutters.append(float(xs[middle]))
    return gutters


def _edges_between_text(edges: list[float], lines: list[Line], ruled_edges: list[float]) -> list[float]:
    """Return the edges without those that leave a column with no text of its own: double rules, margins and spacers."""
    phrase_boxes = [phrase.box for line in lines for phrase in line]
    filled_columns = {
        bisect(edges, box.x0 + 1) for box in phrase_boxes if bisect(edges, box.x0 + 1) == bisect(edges, box.x1 - 1)
    }
    kept = []
    for left, right in pairwise(sorted(filled_columns)):
        choices = edges[left:right]
        kept.append(
            min(choices, key=lambda x: (x not in ruled_edges, sum(box.x0 < x < box.x1 for box in phrase_boxes)))
        )
    return kept
