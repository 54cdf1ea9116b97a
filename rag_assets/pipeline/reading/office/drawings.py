"""Read what a Word or PowerPoint file draws from other parts: pictures, charts, diagrams and embedded files."""

import posixpath
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from rag_assets.pipeline.parsed.blocks import AttachedFile, Block, ReadOptions, SourceText
from rag_assets.pipeline.parsed.texts import texts_of
from rag_assets.pipeline.reading.images import text_in_picture
from rag_assets.pipeline.reading.office.charts import chart_blocks, diagram_blocks
from rag_assets.pipeline.reading.office.embedded import embedded_file
from rag_assets.pipeline.reading.office.package import Link, Package
from rag_assets.pipeline.reading.office.workbook import read_workbook
from rag_store.errors import UnreadableFile

_RELATIONSHIPS = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}"


def link_ids(element: Any) -> list[str]:
    """Return the ids of the links that the element's own attributes name."""
    return [value for name, value in element.attrib.items() if name.startswith(_RELATIONSHIPS)]


@dataclass
class Drawings:
    """A reader of a package's linked parts, which collects the embedded files that are documents of their own."""

    package: Package
    options: ReadOptions
    attachments: list[AttachedFile] = field(default_factory=list)
    parts_read: set[str] = field(default_factory=set)
    _pictured: dict[str, list[Block]] = field(default_factory=dict)

    def blocks(self, link: Link, source: SourceText) -> list[Block]:
        """Return the blocks of a linked part, and add their text to `source`."""
        self.options.on_page(None)
        blocks = list(self._read(link))
        source.ocr |= any(block.contents for block in blocks)
        source.restated = [*source.restated, *(text for block in blocks for text in texts_of(block))]
        return blocks

    def _read(self, link: Link) -> Iterator[Block]:
        if link.kind == "image":
            if link.target not in self._pictured:
                self._pictured[link.target] = text_in_picture(self.package.archive.read(link.target), self.options)
            contents = [block.model_copy(deep=True) for block in self._pictured[link.target]]
            yield Block(kind="figure", image=link.target, contents=contents)
        elif link.kind == "chart":
            yield from chart_blocks(self.package.xml(link.target))
        elif link.kind == "diagramData":
            yield from diagram_blocks(self.package.xml(link.target))
        elif link.kind in ("package", "oleObject"):
            file = embedded_file(posixpath.basename(link.target), self.package.archive.read(link.target))
            if file:
                self.parts_read.add(link.target)
                yield from self._workbook_or_attachment(file)

    def _workbook_or_attachment(self, file: AttachedFile) -> list[Block]:
        """Return the tables of a workbook that is read whole. Any other file is attached, and so costs only itself."""
        if file.name.endswith((".xlsx", ".xlsm")):
            try:
                workbook = read_workbook(file.data, self.options)
            except UnreadableFile:
                workbook = None
            if workbook and not workbook.unread and not workbook.readings:
                return [block for block in workbook.blocks if block.kind != "heading"]
        self.attachments.append(file)
        return []
