"""Find the tables on one page."""

from collections.abc import Container
from typing import Any

from rag_assets.pipeline.parsed.captions import caption_kind
from rag_assets.pipeline.reading.pdf.geometry import Box, Page, Word, enclosing, phrases_of
from rag_assets.pipeline.reading.pdf.tables.fill import FoundTable, build_table
from rag_assets.pipeline.reading.pdf.tables.layout import layout_regions
from rag_assets.pipeline.reading.pdf.tables.plausible import is_table
from rag_assets.pipeline.reading.pdf.tables.regions import (
    aligned_regions,
    form_regions,
    join_rules,
    option_words,
    ruled_regions,
    split_at_titles,
    without_caption_and_notes,
)


def find_tables(page: Page, pdf_page: Any, vocabulary: Container[str]) -> list[FoundTable]:
    """Return the page's tables, merging its rules in place. `pdf_page` is the same page in PyMuPDF.

    Ruled grids are found first. The layout model runs only if what is left still looks like a table.
    """
    tables: list[FoundTable] = []
    options: set[Word] = set()

    def words_outside(known_tables: list[FoundTable]) -> list[Word]:
        """Return the page's words that are in none of these tables."""
        table_words = {word for table in known_tables for word in table.words}
        return [word for word in page.words if word not in table_words and word not in options]

    def tables_in(region: Box, words: list[Word], *, ruled: bool = False) -> list[FoundTable]:
        """Return the plausible tables that the words in the region form."""
        region_words = [word for word in words if region.contains_centre(word.box)]
        region_tables = []
        for part in ([region_words] if ruled else split_at_titles(region_words)) if region_words else []:
            table_words = without_caption_and_notes(part)
            text_box = enclosing(word.box for word in table_words or part)
            box = (
                region
                if len(table_words) == len(region_words)
                else region._replace(y0=text_box.y0 - 1, y1=text_box.y1 + 1)
            )
            if (
                table_words
                and (table := build_table(page, box, table_words, vocabulary))
                and is_table(table, page, ruled=ruled)
            ):
                region_tables.append(table)
        return region_tables

    join_rules(page)
    for region in ruled_regions(page):
        tables += tables_in(region, words_outside(tables), ruled=True)

    options.update(option_words(words_outside(tables)))  # they line up, and are read as lines all the same
    aligned = aligned_regions(words_outside(tables))
    caption_count = sum(caption_kind(phrase.text) == "table" for phrase in phrases_of(words_outside(tables)))
    if not aligned and caption_count <= len(tables):
        return tables
    for region in aligned if page.ocr else layout_regions(pdf_page):
        overlapping = [
            table for table in tables if region.contains_centre(table.box) or table.box.contains_centre(region)
        ]
        loose_words = [word for word in words_outside(tables) if region.contains_centre(word.box)]
        if not overlapping:
            tables += tables_in(region, loose_words)
        elif aligned_regions(loose_words):  # only a part of the table is ruled
            others = [table for table in tables if table not in overlapping]
            if whole_tables := tables_in(
                enclosing([region, *(table.box for table in overlapping)]), words_outside(others)
            ):
                tables = others + whole_tables
    for region in form_regions(words_outside(tables)):
        tables += tables_in(region, words_outside(tables))
    if caption_count > len(tables):
        for region in aligned_regions(words_outside(tables)):
            tables += tables_in(region, words_outside(tables))
    return tables
