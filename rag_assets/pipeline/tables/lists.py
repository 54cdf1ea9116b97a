"""Turning lists of named values into tables: "Pad 1: 0.35 mm", "Pad 2: 0.41 mm", "Pad 3: 0.38 mm"."""

import re
from itertools import groupby

from rag_assets.pipeline.parsed.blocks import Block, Grid, GridCell
from rag_store.language.units import parse_unit

MIN_ITEMS = 3
_ITEM = re.compile(
    r"(?:[-–*•] )?(?P<label>[^\W\d][^:=;]{0,50}?)(?::| [-–=]) (?P<value>[-−]?\d[\d.,/]* ?(?P<unit>[^\d\s(][^\s(]*?)(?: \([^()]{1,30}\))?)[.;,]?"
)


def lists_as_tables(blocks: list[Block]) -> list[Block]:
    """Return the blocks with a table in place of each run of paragraphs that give one named value each in one unit."""
    result = []
    for unit, run in groupby(blocks, key=_unit_of_item):
        items = list(run)
        result += [_table_from_items(items)] if unit and len(items) >= MIN_ITEMS else items
    return result


def _unit_of_item(block: Block) -> str | None:
    """Return the unit of a paragraph that is one named value, or None for any other block."""
    item = _ITEM.fullmatch(block.text) if block.kind == "paragraph" and not block.page_turns else None
    return parse_unit(item["unit"]) if item else None


def _table_from_items(items: list[Block]) -> Block:
    cells = [
        GridCell(row=row, col=col, text=text, page=block.page, box=block.box)
        for row, block in enumerate(items)
        if (item := _ITEM.fullmatch(block.text))
        for col, text in enumerate([item["label"], item["value"]])
    ]
    return Block(kind="table", grid=Grid(cells=cells, header_rows=0), page=items[0].page, line=items[0].line)
