"""Read tick boxes: keep the options that are ticked, and leave out those that are not, since they are no findings."""

import re
from itertools import groupby

from rag_assets.pipeline.parsed.blocks import Block, Grid, GridCell, ParsedDocument, SourceText, Unread
from rag_assets.pipeline.parsed.options import BOX, TICKED, UNTICKED, is_ticked, restate, with_marks_as_ticks

_TYPED_BOX = re.compile(r"(?<!\S)\[([xX ])\](?!\S)")


def with_ticks_read(parsed: ParsedDocument) -> ParsedDocument:
    """Return the document with each question and its options restated as the question and what was ticked.

    In a document with no tick at all, a lone box before a line is a bullet.
    """
    texts = [text for block in parsed.blocks for text in _texts(block)]
    # Either alone is more likely a redaction or an editor's mark.
    if {mark.lower() for text in texts for mark in _TYPED_BOX.findall(text)} == {"x", " "}:
        _draw_typed_boxes(parsed)
    texts = [with_marks_as_ticks(text) for block in parsed.blocks for text in _texts(block)]
    if not (boxes := [box for text in texts for box in BOX.findall(text)]):
        return parsed
    has_ticks = any(map(is_ticked, boxes))
    sources = {source.page: source for source in parsed.source}
    blocks, unclear = [], list[int | None]()
    lines = [line for block in parsed.blocks for line in _as_lines(block)]
    for block in _with_options_joined(lines) if has_ticks else lines:
        before = _texts(block)
        if block.grid:
            _read_grid(block.grid, has_ticks=has_ticks)
        elif block.kind != "figure" and not block.page_turns and (has_ticks or len(BOX.findall(block.text)) > 1):
            block.text = restate(with_marks_as_ticks(block.text))
            unclear += [block.page] * (len(set(map(is_ticked, BOX.findall(block.text)))) > 1)
        if (after := _texts(block)) != before:
            for page in {cell.page for cell in block.grid.cells} if block.grid else {block.page}:
                sources[page].set_aside = [*sources[page].set_aside, *before]
                sources[page].restated = [*sources[page].restated, *(text for text in after if text not in before)]
            block.kind = "paragraph" if block.kind == "heading" else block.kind
        if block.kind == "figure" or any(after):
            blocks.append(block)
    unread = [Unread(what="tick boxes that could go with either option", page=page) for page in dict.fromkeys(unclear)]
    return parsed.model_copy(update={"blocks": blocks, "unread": [*parsed.unread, *unread]})


def _draw_typed_boxes(parsed: ParsedDocument) -> None:
    """Replace each [x] and [ ] by a box, in place."""
    cells = [cell for block in parsed.blocks if block.grid for cell in block.grid.cells]
    holders: list[Block | GridCell | SourceText] = [*parsed.blocks, *cells, *parsed.source]
    for holder in holders:  # the spaces keep each text's length, and with it the offsets of its page turns
        holder.text = _TYPED_BOX.sub(lambda box: f"{UNTICKED if box[1] == ' ' else TICKED}  ", holder.text)


def _texts(block: Block) -> list[str]:
    return [cell.text for cell in block.grid.cells] if block.grid else [block.text]


def _has_option(text: str) -> bool:
    return bool(BOX.search(text) and BOX.sub("", text).strip())


def _is_question(row: list[GridCell]) -> bool:
    """Return whether the row is options, after at most one cell for their label."""
    return any(_has_option(cell.text) for cell in row[:2]) and all(BOX.search(cell.text) for cell in row[1:])


def _as_lines(block: Block) -> list[Block]:
    """Return a paragraph for each row of a table that is only questions and options. Any other block stays as it is."""
    rows = [row for row in block.grid.rows() if row] if block.grid and not block.caption else []
    if not rows or not all(map(_is_question, rows)):
        return [block]
    return [Block(kind="paragraph", text=" ".join(cell.text for cell in row), page=row[0].page) for row in rows]


def _with_options_joined(blocks: list[Block]) -> list[Block]:
    """Return the blocks with options that have a line each joined to the question above them."""
    joined: list[Block] = []
    is_open = False
    for block in blocks:
        is_option = bool(BOX.match(block.text)) and block.kind in ("paragraph", "heading")
        if is_option and is_open and joined[-1].page == block.page:
            joined[-1] = joined[-1].model_copy(update={"text": f"{joined[-1].text} {block.text}"})
        else:
            joined.append(block)
            is_label = len(block.text.split()) <= 8 and not block.text.endswith(".") and not BOX.search(block.text)
            is_open = block.kind in ("paragraph", "heading") and (
                is_label or block.text.endswith((":", "?")) or bool(re.search(rf"[:?]\s*{BOX.pattern}", block.text))
            )
    return joined


def _merge_option_columns(grid: Grid) -> None:
    """Replace columns of lone boxes, whose headings are the options, by one column of the ticked headings, in place."""
    boxes = [cell for cell in grid.cells if BOX.fullmatch(cell.text.strip())]
    columns, top = sorted({cell.col for cell in boxes}), min((cell.row for cell in boxes), default=0)
    headings = {cell.col: cell for cell in grid.cells if cell.row == top - 1 and cell.col_span == 1 and cell.text}
    body = [cell for cell in grid.cells if cell.row >= top and cell.col in columns]
    is_plain = all(cell in boxes or not cell.text for cell in body) and all(cell.col_span == 1 for cell in body)
    if (
        len(columns) < 2
        or columns[-1] - columns[0] >= len(columns)
        or not is_plain
        or not set(columns) <= set(headings)
    ):
        return
    for cell in (cell for cell in body if cell.col == columns[0]):
        ticked = [other.col for other in boxes if other.row == cell.row and is_ticked(other.text.strip())]
        cell.text = ", ".join(headings[col].text for col in ticked)
    headings[columns[0]].text = " or ".join(headings[col].text for col in columns)
    grid.cells = [cell for cell in grid.cells if cell.col not in columns[1:]]
    for cell in grid.cells:
        cell.col_span -= sum(cell.col < col < cell.col + cell.col_span for col in columns[1:])
        cell.col -= sum(col < cell.col for col in columns[1:])


def _boxes_with_options(row: list[GridCell], boxes: list[GridCell]) -> list[GridCell]:
    """Return the cells in which boxes and their options take turns, or none if they do not."""
    places = [row.index(box) for box in boxes]
    if len(places) < 2 or places != list(range(places[0], places[-1] + 1, 2)):
        return []
    first, last = places[0], places[-1]
    if first and (last + 1 == len(row) or row[first - 1].text.casefold() == "yes"):  # each box follows its option
        return row[first - 1 : last + 1]
    return row[first:] if last + 2 == len(row) else []


def _read_grid(grid: Grid, *, has_ticks: bool) -> None:
    """Restate the options in a table's cells, in place."""
    _merge_option_columns(grid)
    rows = grid.rows()
    for row in rows:
        boxes = [cell for cell in row if BOX.fullmatch(cell.text.strip())]
        is_checklist = has_ticks and len(boxes) == 1 and len(row) == 2
        if is_checklist and not is_ticked(boxes[0].text):
            for cell in row:
                cell.text = ""
        elif options := _boxes_with_options(row, boxes):
            options[0].text = " ".join(cell.text for cell in options)
            for cell in options[1:]:
                cell.text = ""
        filled = [cell for cell in row if cell.text]
        for has_options, run in groupby(filled, lambda cell: _has_option(cell.text)):
            if has_options:
                first, *others = run
                first.text = restate(with_marks_as_ticks(" ".join(cell.text for cell in (first, *others))))
                for cell in others:
                    cell.text = ""
