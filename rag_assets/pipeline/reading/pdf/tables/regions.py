"""Find regions that may be tables from cheap signs: crossing rules, and lines that line up."""

import re
from collections.abc import Sequence
from itertools import groupby, pairwise
from statistics import median

from rag_assets.pipeline.parsed.captions import caption_kind
from rag_assets.pipeline.parsed.options import TICKED, UNTICKED
from rag_assets.pipeline.reading.pdf.geometry import Box, Page, Word, enclosing, group_into_rows
from rag_assets.pipeline.reading.pdf.paragraphs import BULLETS
from rag_assets.pipeline.reading.pdf.tables.lines import Line, lines_of

MIN_ALIGNED_LINES = 3
MAX_RULES = 1500  # more is a map or a drawing, and finding crossings is quadratic
LIST_MARKER = re.compile(rf"[{BULLETS}–*l-]|\(?\w{{1,3}}[.)]|\[\d+\]|\d+(?:\.\d+)*\.?")
_NOTE = re.compile(r"(?i)(?:notes?|sources?|key|legend)\b\s*[:.]|[*†‡]+\s*\w|\[\w\]")


def join_rules(page: Page) -> None:
    """Merge the pieces of each rule on the page into one line, since PDF writers draw a rule cell by cell."""
    if page.h_rules or page.v_rules:
        from camelot.image_processing import coalesce_collinear_lines

        page.h_rules = [Box(*line) for line in coalesce_collinear_lines(page.h_rules, "horizontal")]
        page.v_rules = [Box(*line) for line in coalesce_collinear_lines(page.v_rules, "vertical")]


def ruled_regions(page: Page) -> list[Box]:
    """Return the boxes in which horizontal and vertical rules cross, smallest first."""
    if not page.v_rules or not 2 <= len(page.h_rules) <= MAX_RULES or len(page.v_rules) > MAX_RULES:
        return []
    from camelot.image_processing import find_joints_from_lines

    boxes = [Box(*box) for box in find_joints_from_lines(page.h_rules, page.v_rules, tol=3)]
    return sorted(boxes, key=lambda box: box.area)


def aligned_regions(words: Sequence[Word]) -> list[Box]:
    """Return the boxes of runs of lines that each hold a short phrase apart from the rest.

    A few wrapped lines may come between the lines of a run.
    """
    runs: list[list[Line]] = []
    for line in filter(_looks_like_table_row, lines_of(words)):
        last = runs[-1][-1][0].box if runs else None
        if last is None or line[0].box.y0 - last.y1 > 5 * line[0].size:
            runs.append([])
        runs[-1].append(line)
    return [enclosing(phrase.box for line in run for phrase in line) for run in runs if len(run) >= MIN_ALIGNED_LINES]


def form_regions(words: Sequence[Word]) -> list[Box]:
    """Return the boxes of runs of form lines, such as "Serial number:   4471"."""
    lines = [line for line in lines_of(words) if len(line) > 1 or len(line[0].words) > 5 or line[0].text.endswith(":")]
    regions = []
    for is_form, group in groupby(
        lines, lambda line: any(phrase.text.endswith(":") and len(phrase.words) <= 6 for phrase in line[:3:2])
    ):
        run = list(group)
        if is_form and sum(len(line) > 1 for line in run) >= MIN_ALIGNED_LINES:
            regions.append(enclosing(phrase.box for line in run for phrase in line))
    return regions


def option_words(words: Sequence[Word]) -> list[Word]:
    """Return the words of the lines in which a tick box stands next to its option."""
    if not any(word.text[0] in (TICKED, UNTICKED) for word in words):
        return []
    return [word for row in group_into_rows(words) if _has_option(row) for word in row]


def _has_option(row: list[Word]) -> bool:
    return any(
        (left.text[0] in (TICKED, UNTICKED)) != (right.text[0] in (TICKED, UNTICKED))
        and right.box.x0 - left.box.x1 < 1.5 * left.size
        for left, right in pairwise(row)
    )


def _looks_like_table_row(line: Line) -> bool:
    """Return whether the line has several phrases, at least one of them short, and is not a list item."""
    if len(line) == 2 and LIST_MARKER.fullmatch(line[0].text) and len(line[1].words) > 3:
        return False
    return len(line) > 1 and any(len(phrase.words) <= 3 for phrase in line)


def without_caption_and_notes(words: list[Word]) -> list[Word]:
    """Return the words without the caption above the table and the notes below it, which a frame or box may include."""
    lines = lines_of(words)
    box = enclosing(word.box for word in words)

    def is_running_text(line: Line) -> bool:
        is_wide = line[0].box.width > 0.7 * box.width and line[0].box.x0 < box.x0 + 0.12 * box.width
        return len(line) == 1 and len(line[0].words) >= 8 and is_wide

    row_indexes = [
        i
        for i, line in enumerate(lines)
        if len(line) > 1 and not caption_kind(_line_text(line)) and not _NOTE.match(line[0].text)
    ]
    if not row_indexes:
        return words
    start, end = 0, len(lines)
    for i in range(row_indexes[0]):
        continues_caption = start == i > 0 and lines[i][0].box.y0 - lines[i - 1][0].box.y1 < 0.45 * lines[i][0].size
        if (
            caption_kind(_line_text(lines[i]))
            or is_running_text(lines[i])
            or (continues_caption and lines[i][0].bold == lines[i - 1][0].bold)
        ):
            start = i + 1
    for i in range(row_indexes[-1] + 1, len(lines)):
        if _NOTE.match(lines[i][0].text) or caption_kind(_line_text(lines[i])) or is_running_text(lines[i]):
            end = i
            break
    top = lines[start - 1][0].box.y1 if start else float("-inf")
    bottom = lines[end][0].box.y0 if end < len(lines) else float("inf")
    return [word for word in words if top < word.box.y_mid < bottom]


def _line_text(line: Line) -> str:
    return " ".join(phrase.text for phrase in line)


def split_at_titles(words: list[Word]) -> list[list[Word]]:
    """Return the words in groups split at headings and captions, since tables close together may be found as one."""
    lines, usual_size = lines_of(words), median(word.size for word in words)
    titles = [
        line[0].box
        for line in lines
        if len(line) == 1 and (line[0].size > 1.12 * usual_size or caption_kind(line[0].text) == "table")
    ]
    if not titles:
        return [words]
    tops, bottoms = [float("-inf"), *(title.y1 for title in titles)], [*(title.y0 for title in titles), float("inf")]
    parts = [
        [word for word in words if top < word.box.y_mid < bottom] for top, bottom in zip(tops, bottoms, strict=True)
    ]
    return [part for part in parts if part]
