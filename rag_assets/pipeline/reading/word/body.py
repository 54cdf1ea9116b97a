"""Read the paragraphs, tables, text boxes, notes and pictures of a Word document, in order."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import reduce
from typing import Any

from rag_assets.pipeline.parsed.blocks import Block, Grid, GridCell, SourceText
from rag_assets.pipeline.parsed.captions import caption_kind
from rag_assets.pipeline.parsed.characters import one_line
from rag_assets.pipeline.reading.word.numbering import Numbering
from rag_assets.pipeline.reading.word.runs import (
    NAMESPACES,
    Content,
    attribute_at,
    children,
    content_of,
    is_on,
    tag_name,
)
from rag_assets.pipeline.tables.values import join_cell_lines

TITLE_LEVEL, BOLD_LEVEL = 0, 7
MAX_COLUMNS = 63  # Word's own limit


@dataclass(frozen=True)
class BodyReader:
    """A reader that turns a Word document's XML into blocks.

    `styles` and `notes` (footnotes, endnotes and comments) are XML elements by id. `linked` gives the blocks of the
    part with a relationship id. The text that the reader adds to the document's own goes into `source`.
    """

    styles: dict[str, Any]
    notes: dict[tuple[str, str], Any]
    numbering: Numbering
    linked: Callable[[str], list[Block]]
    source: SourceText

    def blocks(self, container: Any) -> Iterator[Block]:
        """Yield the blocks inside an XML element, such as the document's body, a table cell or a text box."""
        carried_text = ""
        for element in children(container, "p", "tbl", "altChunk"):
            if tag_name(element) == "altChunk":
                yield from self.linked(element.get(f"{{{NAMESPACES['r']}}}id", ""))
                continue
            if tag_name(element) == "tbl":
                yield from self._table(element)
                continue
            content = content_of(element)
            content.text, carried_text = carried_text + content.text, ""
            if attribute_at(element, "w:pPr/w:rPr/w:del") is not None and element.getnext() is not None:
                carried_text = content.text  # the paragraph's end was deleted, so it runs into the next
            else:
                yield from self._paragraph(element, content)
            yield from self._attachments(content)
        if one_line(carried_text):
            yield Block(kind="paragraph", text=one_line(carried_text))

    def _paragraph(self, element: Any, content: Content) -> Iterator[Block]:
        """Yield a Word paragraph as a caption, a heading, or one paragraph block for each of its lines."""
        holders = self._with_styles(element)
        label = self.numbering.next_label(holders)  # an empty paragraph uses up a number too
        if not content.text.strip() and next(element.iterancestors("{*}tc"), None) is None:
            return
        if label or element.find(".//w:ffData", NAMESPACES) is not None:
            content.text = f"{label} {content.text}"
            self.source.restated.append(one_line(content.text))
        text, level = one_line(content.text), _heading_level(holders)
        if not text:
            return
        if caption_kind(text):
            yield Block(kind="caption", text=text)
        elif level is not None and len(text.split()) <= 40:
            yield Block(kind="heading", text=text, level=level)
        elif content.bold and len(text.split()) <= 20 and not text.endswith((".", ",")) and text[0].isalnum():
            yield Block(kind="heading", text=text, level=BOLD_LEVEL)
        else:
            yield from (Block(kind="paragraph", text=line) for line in map(one_line, content.text.split("\n")) if line)

    def _attachments(self, content: Content) -> Iterator[Block]:
        """Yield the pictures, charts, text boxes, notes and comments that a paragraph holds or refers to."""
        linked = [block for link_id in content.links for block in self.linked(link_id)]
        has_table = any(block.grid for block in linked)
        is_preview = has_table and len(content.links) == 2  # of an embedded workbook, whose cells are read themselves
        yield from (block for block in linked if not (is_preview and block.kind == "figure"))
        for box in content.text_boxes:
            yield from self.blocks(box)
        for key in (key for key in content.notes if key in self.notes):
            text = " ".join(content_of(paragraph).text for paragraph in children(self.notes[key], "p"))
            yield Block(kind="footnote", text=one_line(f"[{key[1]}] {text}"))
        for comment in (self.notes["comment", key] for key in content.comments if ("comment", key) in self.notes):
            author = attribute_at(comment, ".", "author")
            if text := one_line(" ".join(content_of(paragraph).text for paragraph in children(comment, "p"))):
                self.source.restated.append(marked := one_line(f"Comment{f' by {author}' if author else ''}: {text}"))
                yield Block(kind="footnote", text=marked)

    def _with_styles(self, paragraph: Any) -> list[Any]:
        """Return the paragraph and the styles that it inherits, the nearest first."""
        holders, style_id = [paragraph], attribute_at(paragraph, "w:pPr/w:pStyle")
        while style_id in self.styles and (style := self.styles[style_id or ""]) not in holders:
            holders.append(style)
            style_id = attribute_at(style, "w:basedOn")
        return holders

    def _table(self, table: Any) -> Iterator[Block]:
        """Yield the table and then the tables, figures and notes inside it; for a layout table, only its contents."""
        rows = [row for row in children(table, "tr") if row.find("w:trPr/w:del", NAMESPACES) is None]
        cells: list[GridCell] = []
        all_blocks: list[Block] = []
        last_cell_by_col: dict[int, GridCell] = {}
        for r, row in enumerate(rows):
            col = min(int(attribute_at(row, "w:trPr/w:gridBefore") or 0), MAX_COLUMNS)
            for element in children(row, "tc"):
                span = max(1, min(int(attribute_at(element, "w:tcPr/w:gridSpan") or 1), MAX_COLUMNS))
                cell_blocks = list(self.blocks(element))
                text_blocks = [block for block in cell_blocks if block.kind in ("heading", "paragraph", "caption")]
                all_blocks += cell_blocks
                text = reduce(join_cell_lines, (block.text for block in text_blocks), "")
                cell_above = last_cell_by_col.get(col)
                if (
                    attribute_at(element, "w:tcPr/w:vMerge") in ("", "continue")
                    and cell_above
                    and cell_above.row + cell_above.row_span == r
                ):
                    cell_above.row_span += 1
                    cell_above.text = join_cell_lines(cell_above.text, text).strip()
                else:
                    bold = bool(text) and all(content_of(paragraph).bold for paragraph in children(element, "p"))
                    last_cell_by_col[col] = GridCell(row=r, col=col, col_span=span, text=text, bold=bold)
                    cells.append(last_cell_by_col[col])
                col += span
        header_rows = sum(is_on(row, "w:trPr/w:tblHeader") for row in rows)
        grid = Grid(cells=cells, header_rows=header_rows if 0 < header_rows < len(rows) else None)
        if sum(len(row) > 1 for row in grid.rows()) >= 2:
            yield Block(kind="table", grid=grid)
            yield from (block for block in all_blocks if block.kind in ("table", "figure", "footnote"))
        elif grid.col_count == 2 and next(table.iter("{*}sdt", "{*}ffData"), None) is not None:  # a form, mostly empty
            for filled in filter(None, grid.rows()):
                yield Block(
                    kind="paragraph",
                    text=": ".join([*(cell.text.rstrip(":") for cell in filled[:-1]), filled[-1].text]),
                )
            yield from (block for block in all_blocks if block.kind in ("table", "figure", "footnote"))
        else:  # a table used for layout: a framed note, pictures side by side, a numbered equation
            yield from all_blocks


def _heading_level(holders: list[Any]) -> int | None:
    """Return the heading level that a paragraph or else its nearest style gives, or None if it is no heading."""
    for holder in holders:
        name = (attribute_at(holder, "w:name") or "").casefold()
        if name == "title":
            return TITLE_LEVEL
        if numbered := re.fullmatch(r"heading (\d)", name):
            return int(numbered[1])
        if (outline := attribute_at(holder, "w:pPr/w:outlineLvl")) is not None:
            return int(outline) + 1 if outline.isdigit() and outline != "9" else None
    return None
