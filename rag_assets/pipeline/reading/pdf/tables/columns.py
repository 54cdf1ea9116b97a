"""Where a table's columns part: at its vertical rules, and at gutters that its lines agree on."""

from bisect import bisect
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from rag_assets.pipeline.reading.pdf.geometry import Box
from rag_assets.pipeline.reading.pdf.tables.lines import Line
from rag_assets.pipeline.tables.values import is_value

STEP = 0.5
SAME_RULE = 3.0


def drawn_edges(box: Box, v_rules: Sequence[Box]) -> list[float]:
    edges: list[float] = []
    for x in sorted(rule.x0 for rule in v_rules if box.x0 + SAME_RULE < rule.x0 < box.x1 - SAME_RULE):
        if not edges or x - edges[-1] > SAME_RULE:
            edges.append(x)
    return edges


def column_edges(box: Box, lines: list[Line], drawn: list[float]) -> list[float]:
    """From the left side to the right, both included."""
    inner = sorted([*drawn, *_gutters(box, lines, drawn)])
    return [box.x0, *_between_text(inner, lines, drawn), box.x1]


def _gutters(box: Box, lines: list[Line], drawn: list[float]) -> list[float]:
    """Takes, again and again, the place that lies in the most gaps and under the fewest phrases."""
    xs = np.arange(box.x0, box.x1, STEP)
    crossing = np.zeros(len(xs))
    for line in lines:
        for phrase in line:
            # A line of one phrase may be a band across the table, so it counts for less.
            crossing += (1.0 if len(line) > 1 else 0.4) * ((xs > phrase.box.x0) & (xs < phrase.box.x1))
    gaps = [
        (a, b) for line in lines for a, b in pairwise(line) if not any(a.box.x_mid < x < b.box.x_mid for x in drawn)
    ]
    inside = np.array([(xs >= a.box.x1) & (xs <= b.box.x0) for a, b in gaps]).reshape(len(gaps), len(xs))
    open_gaps = np.ones(len(gaps), dtype=bool)
    found = []
    while open_gaps.any():
        support = inside[open_gaps].sum(axis=0)
        score = np.where(support > 0, support - crossing, -np.inf)
        first = last = int(np.argmax(score))
        if score[first] <= 0:
            break
        while last + 1 < len(xs) and score[last + 1] == score[first]:
            last += 1
        place = (first + last) // 2
        stabbed = open_gaps & inside[:, place]
        open_gaps &= ~stabbed
        values = sum(is_value(gaps[i][1].text) for i in np.flatnonzero(stabbed))
        # Where the author ruled the columns, only a plain column of numbers earns one more.
        if (values >= max(3, 0.4 * len(lines))) if drawn else (stabbed.sum() >= 2 or len(lines) <= 2):
            found.append(float(xs[place]))
    return found


def _between_text(edges: list[float], lines: list[Line], drawn: list[float]) -> list[float]:
    """Drops the edges that leave a column with no text of its own: double rules, margins and spacers."""
    phrases = [phrase.box for line in lines for phrase in line]
    filled = {bisect(edges, box.x0 + 1) for box in phrases if bisect(edges, box.x0 + 1) == bisect(edges, box.x1 - 1)}
    kept = []
    for left, right in pairwise(sorted(filled)):
        choices = edges[left:right]
        kept.append(min(choices, key=lambda x: (x not in drawn, sum(box.x0 < x < box.x1 for box in phrases))))
    return kept
