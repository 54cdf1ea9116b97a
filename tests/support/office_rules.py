"""The rules of the Office formats that Word and Excel refuse a file for, or lay it out badly by."""

import io
import posixpath
import zipfile

import docx
from lxml import etree

EMU_PER_LETTER = 75_000  # a wide letter at 9.5 points
CELL_MARGINS = 140_000


def check_package(content):
    """Every part is well-formed and has a content type, and every relationship leads to a part."""
    with zipfile.ZipFile(io.BytesIO(content)) as package:
        names = package.namelist()
        trees = {name: etree.fromstring(package.read(name)) for name in names if name.endswith((".xml", ".rels"))}
    assert len(names) == len(set(names))
    typed = {entry.get("Extension") or entry.get("PartName") for entry in trees["[Content_Types].xml"]}
    assert [name for name in names if not {f"/{name}", name.rpartition(".")[2]} & typed] == []
    for name in (name for name in trees if name.endswith(".rels")):
        folder = "/" + posixpath.dirname(posixpath.dirname(name))
        targets = {posixpath.normpath(posixpath.join(folder, link.get("Target")))[1:] for link in trees[name]}
        assert targets <= set(names)


def check_word_tables(content):
    """Each table fits between the margins, each row fills its grid, and no word is wider than its column."""
    document = docx.Document(io.BytesIO(content))
    page = document.sections[0]
    for table in document.tables:
        assert sum(column.width for column in table.columns) <= 1.01 * (
            page.page_width - page.left_margin - page.right_margin
        )
        assert table._tbl.getnext().tag.endswith("}p")
        assert {len(row._tr.tc_lst) for row in table.rows} == {len(table.columns)}
        for column in table.columns:
            longest = max(len(word) for cell in column.cells for word in cell.text.split())
            assert longest * EMU_PER_LETTER + CELL_MARGINS <= column.width
