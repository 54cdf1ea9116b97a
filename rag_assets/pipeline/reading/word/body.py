"""Read the paragraphs, tables, text boxes, notes and pictures of a Word document, in order."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce
from typing import Any

from rag_assets.pipeline.parsed.blocks import Block, Grid, GridCell
from rag_assets.pipeline.parsed.captions import caption_kind
from rag_assets.pipeline.parsed.characters import one_line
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

    `styles` and `notes` are XML elements by id. `images` is each picture's name in the file, by relationship id.
    """

    styles: dict[str, Any]
    notes: dict[tuple[str, str], Any]
    images: dict[str, str]

    def blocks(self, container: Any) -> Iterator[Block]:
        """Yield the blocks inside an XML element, such as the document's body, a table cell or a text box."""
        carried_text = ""
        for element in children(container, "p", "tbl"):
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
        text = one_line(content.text)
        level = self._heading_level(element)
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
        """Yield the pictures, text boxes and notes that a paragraph holds or refers to."""
        yield from (
            Block(kind="figure", image=self.images[rel_id]) for rel_id in content.images if rel_id in self.images
        )
        for box in content.text_boxes:
            yield from self.blocks(box)
        for key in (key for key in content.notes if key in self.notes):
            text = " ".join(content_of(paragraph).text for paragraph in children(self.notes[key], "p"))
            yield Block(kind="footnote", text=one_line(f"[{key[1]}] {text}"))

    def _heading_level(self, paragraph: Any) -> int | None:
        """Return the paragraph's heading level, from itself or the styles it inherits, or None if it is no heading."""
        outline = attribute_at(paragraph, "w:pPr/w:outlineLvl")
        style_id = attribute_at(paragraph, "w:pPr/w:pStyle")
        seen = set()
        while outline is None and style_id in self.styles and style_id not in seen:
            seen.add(style_id)
            style = self.styles[style_id or ""]
            name = (attribute_at(style, "w:name") or "").casefold()
            if name == "title":
                return TITLE_LEVEL
            if numbered := re.fullmatch(r"heading (\d)", name):
                return int(numbered[1])
            outline, style_id = attribute_at(style, "w:pPr/w:outlineLvl"), attribute_at(style, "w:basedOn")
        return int(outline) + 1 if outline and outline.isdigit() and outline != "9" else None

    def _table(self, table: Any) -> Iterator[Block]:
        """Yield the table and then the tables, figures and notes inside it; for a layout table, only its contents."""
        rows = [row for row in children(table, "tr") if row.find("w:trPr/w:del", NAMESPACES) is None]
        cells: list[GridCell] = []
        nested_blocks: list[Block] = []
        last_cell_by_col: dict[int, GridCell] = {}
        for r, row in enumerate(rows):
            col = min(int(attribute_at(row, "w:trPr/w:gridBefore") or 0), MAX_COLUMNS)
            for element in children(row, "tc"):
                span = max(1, min(int(attribute_at(element, "w:tcPr/w:gridSpan") or 1), MAX_COLUMNS))
                cell_blocks = list(self.blocks(element))
                text_blocks = [block for block in cell_blocks if block.kind in ("heading", "paragraph", "caption")]
                nested_blocks += [block for block in cell_blocks if block.kind in ("table", "figure", "footnote")]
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
            yield from nested_blocks
        else:  # a table used for layout: a framed note, pictures side by side, a numbered equation
            yield from (block for row in rows for cell in children(row, "tc") for block in self.blocks(cell))
