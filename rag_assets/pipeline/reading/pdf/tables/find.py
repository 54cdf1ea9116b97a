"""The tables of one page."""

from collections.abc import Container
from typing import Any

from rag_assets.pipeline.parsed.captions import caption_kind
from rag_assets.pipeline.reading.pdf.geometry import Box, Page, Word, enclosing, phrases_of
from rag_assets.pipeline.reading.pdf.tables.fill import FoundTable, fill
from rag_assets.pipeline.reading.pdf.tables.layout import layout_regions
from rag_assets.pipeline.reading.pdf.tables.plausible import is_table
from rag_assets.pipeline.reading.pdf.tables.regions import (
    aligned_regions,
    between_titles,
    form_regions,
    join_rules,
    ruled_regions,
    without_caption_and_notes,
)


def find_tables(page: Page, source: Any, vocabulary: Container[str]) -> list[FoundTable]:
    """Ruled grids first; the layout model only if what is left still looks like a table."""
    tables: list[FoundTable] = []

    def outside(kept: list[FoundTable]) -> list[Word]:
        taken = {word for table in kept for word in table.words}
        return [word for word in page.words if word not in taken]

    def attempt(region: Box, words: list[Word], *, ruled: bool = False) -> list[FoundTable]:
        inside = [word for word in words if region.holds(word.box)]
        found = []
        for part in ([inside] if ruled else between_titles(inside)) if inside else []:
            kept = without_caption_and_notes(part)
            text = enclosing(word.box for word in kept or part)
            box = region if len(kept) == len(inside) else region._replace(y0=text.y0 - 1, y1=text.y1 + 1)
            if kept and (table := fill(page, box, kept, vocabulary)) and is_table(table, page, ruled=ruled):
                found.append(table)
        return found

    join_rules(page)
    for region in ruled_regions(page):
        tables += attempt(region, outside(tables), ruled=True)

    aligned = aligned_regions(outside(tables))
    captions = sum(caption_kind(phrase.text) == "table" for phrase in phrases_of(outside(tables)))
    if not aligned and captions <= len(tables):
        return tables
    for region in aligned if page.ocr else layout_regions(source):
        met = [table for table in tables if region.holds(table.box) or table.box.holds(region)]
        loose = [word for word in outside(tables) if region.holds(word.box)]
        if not met:
            tables += attempt(region, loose)
        elif aligned_regions(loose):  # only a part of the table is ruled
            others = [table for table in tables if table not in met]
            if whole := attempt(enclosing([region, *(table.box for table in met)]), outside(others)):
                tables = others + whole
    for region in form_regions(outside(tables)):
        tables += attempt(region, outside(tables))
    if captions > len(tables):
        for region in aligned_regions(outside(tables)):
            tables += attempt(region, outside(tables))
    return tables
